"""The ``align`` command."""

import re
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from explorer_core.analysis import alignment
from explorer_core.analysis.attention import Head
from explorer_core.analysis.findings import store
from explorer_core.cli import common
from explorer_core.cli.common import Commands, say
from explorer_core.decoding.notices import about_setup
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text import links
from explorer_core.text.tables.files import read_files, read_lines
from explorer_core.text.tables.table import Row, Table
from explorer_core.trace import head_label

MOST_RANKED = 10
MOST_NOTICES = 10


def _head(typed: str) -> Head:
    if not (found := re.fullmatch(r"L?(\d+)(?:[., ]+H?|H)(\d+)", typed.strip(), re.IGNORECASE)):
        raise ArgumentTypeError("give its layer and its number, such as 1.2 for L1 H2")
    return int(found[1]), int(found[2])


def register(commands: Commands) -> None:
    parser = common.command(commands, "align", align)
    common.add_model(parser)
    parser.add_argument(
        "--file", type=Path, nargs="+", required=True, help="a table, or two aligned files"
    )
    common.add_file_options(parser)
    common.add_prefix_option(parser)
    parser.add_argument("--head", type=_head, metavar="LAYER.HEAD", help="by default, the best")
    parser.add_argument(
        "--gold",
        type=Path,
        metavar="FILE",
        help="a line of links for each pair; by default, the table's third column if it has links",
    )
    parser.add_argument(
        "--gold-from", type=int, choices=(0, 1), help="the first word's number, if that is unclear"
    )


def _third_column(table: Table, options: Namespace) -> list[str] | None:
    """Each row's links, if the table has them beside its pair."""
    with suppress(InputError):  # there is no such column
        cells = read_files(options.file, "sources", ["3"], options.encoding).rows
        by_line = {cell.line: cell.source for cell in cells}
        lines = [by_line.get(row.line, "") for row in table.rows]
        if any(map(links.is_links, lines[:2])):
            return lines
    return None


def _gold_lines(table: Table, options: Namespace) -> list[str] | None:
    """Each row's links as they are written."""
    if not options.gold or options.gold in options.file:
        if (found := _third_column(table, options)) or not options.gold:
            return found
        raise InputError(f"The third column of {options.gold.name} does not hold links.")
    lines, count = read_lines(options.gold), len(table.rows)
    if len(lines) >= (last := table.rows[-1].line) and table.empty_lines:
        lines = [*(lines[row.line - 1] for row in table.rows), *lines[last:]]
    if len(lines) < count or any(map(str.strip, lines[count:])):
        raise InputError(f"{options.gold.name} has {len(lines):,} lines, for {count:,} pairs.")
    return lines[:count]


def _gold(table: Table, options: Namespace) -> list[links.Gold] | None:
    if (lines := _gold_lines(table, options)) is None:
        return None
    if not any(map(str.strip, lines)):
        raise InputError(f"{options.gold.name} has no links, so no head can be judged by it.")
    pairs = [(row.source, row.target) for row in table.rows]
    fitting = links.counted_from(lines, pairs)
    if options.gold_from is None and len(fitting) > 1:
        raise InputError("The gold links may count words from 0 or from 1. Give --gold-from.")
    first = next(iter(fitting), 0) if options.gold_from is None else options.gold_from
    gold = [links.parse_gold(line, first) for line in lines]
    for row, one, pair in zip(table.rows, gold, pairs, strict=True):
        if link := links.misfit(one, pair):
            written = links.format_links([(link[0] + first, link[1] + first)])
            raise InputError(
                f"Line {row.line} has the gold link {written}, to a word that its pair lacks if "
                f"words are split at spaces and counted from {first}."
            )
    say(f"The gold links count words from {first}. The links written here count from 0.")
    return gold


def _read_pair(model: Model, row: Row, prefix: str) -> alignment.Pair:
    try:
        return alignment.read_pair(model, row.source, row.target, prefix)
    except InputError as error:
        raise InputError(f"Line {row.line} cannot be aligned. {error}") from None


def _report(found: alignment.Alignment, why: str, stored: Head | None) -> None:
    assert found.head
    if (rates := found.error_rates) is None:
        say(f"The links are those of {head_label(*found.head)}, {why}.")
        return
    say("Heads by alignment error rate:")
    for rank, head in enumerate(found.ranking, 1):
        if rank <= MOST_RANKED or head in (stored, found.head):
            note = "  (the model's stored best)" if head == stored else ""
            say(f"{rank:4}. {head_label(*head)}  {rates[head]:.1f}%{note}")
    say(f"Alignment error rate: {rates[found.head]:.1f}% with {head_label(*found.head)}, {why}.")


def align(options: Namespace) -> None:
    """Link the words of each pair, as in 0-0 1-2. With gold links, also rank the heads."""
    model = common.open_model(options)
    alignment.check_head(model, options.head)
    table = common.read(options.file, "pairs", options)
    # Of several references on one line, the first.
    table.rows = list({row.line: row for row in reversed(table.rows)}.values())[::-1]
    if table.left_out:  # a missing line would shift every later one against its pair
        line, cause = min(table.left_out)
        raise InputError(f"Line {line} cannot be aligned: {cause}. {table.form}")
    prefixed = common.with_task_prefix(table, model, options.task_prefix)
    gold, prefix = _gold(table, options), (options.task_prefix or "").strip()
    if gold and options.gold in (None, *options.file):  # so that column is used after all
        prefixed.notes = [note for note in prefixed.notes if not note.startswith("Not used")]
    common.report_reading(prefixed)
    pairs = [_read_pair(model, row, prefix) for row in table.rows]
    noted = [
        f"Line {row.line}: {x}"
        for row, one in zip(table.rows, pairs, strict=True)
        for x in one.notices
    ]
    say(*noted[:MOST_NOTICES], *about_setup(model))
    if len(noted) > MOST_NOTICES:
        say(f"There are {len(noted) - MOST_NOTICES:,} more notices, which score lists.")

    stored = store.best_head(model)
    if options.head:
        head, why = options.head, "as you asked"
    elif gold:
        head, why = None, "the best on these same gold links"
    elif stored:
        head, why = stored, "the model's stored best"
    else:
        head, why = None, "which agrees most with the other heads on these pairs"
    with common.progress_bar("Aligning") as progress:
        found = alignment.align(model, pairs, head, gold, progress)
    by_line = {row.line: some for row, some in zip(table.rows, found, strict=True)}
    for line in sorted([*by_line, *table.empty_lines]):
        print(links.format_links(by_line.get(line, ())))
    _report(found, why, stored)
