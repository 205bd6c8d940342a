"""The ``translate``, ``trace`` and ``score`` commands."""

import re
import sys
from argparse import BooleanOptionalAction, Namespace
from collections import deque
from functools import partial
from pathlib import Path

from tqdm import tqdm

from explorer_core.analysis import attribution, ranking
from explorer_core.cli import trace_report
from explorer_core.cli.common import (
    Commands,
    add_file_options,
    add_model,
    add_prefix_option,
    command,
    open_model,
    read,
    report_reading,
    say,
    with_task_prefix,
)
from explorer_core.decoding import generation, notices, scoring
from explorer_core.decoding.edit_syntax import parse_edit, usage
from explorer_core.decoding.edits import EDITS
from explorer_core.decoding.inputs import read_source, read_target
from explorer_core.decoding.search import count_repeats
from explorer_core.decoding.strategy import Strategy, read_sampling
from explorer_core.errors import InputError
from explorer_core.figures.player import saving
from explorer_core.limits import FILE_LIMITS
from explorer_core.models.model import Model
from explorer_core.text.tables import files
from explorer_core.text.tables.columns import Want
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.text.tables.table import Row, Table
from explorer_core.text.words import visible

LINES_A_BATCH = 200
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # all that str.splitlines knows
_EDIT_HELP = f"repeatable, such as 'ablate layer=1 head=2': {'; '.join(map(usage, EDITS.values()))}"


def register(commands: Commands) -> None:
    translating = command(commands, "translate", translate)
    tracing = command(commands, "trace", trace)
    scorer = command(commands, "score", score)
    for parser in (translating, tracing, scorer):
        add_model(parser)
        parser.add_argument("--edit", action="append", default=[], help=_EDIT_HELP)
    translating.add_argument("text", nargs="?", help="without it or --file, standard input is read")
    tracing.add_argument("text")
    scorer.add_argument("text", nargs="?", help="a source, followed by its candidates")
    scorer.add_argument("candidates", nargs="*")
    for parser in (translating, tracing):
        parser.add_argument("--beam", type=int, default=1)
        parser.add_argument("--length-penalty", type=float, default=1.0)
        parser.add_argument("--max-tokens", type=int, metavar="N", help="the most in an output")
        sampling = parser.add_argument_group("sampling, which any of the first three turns on")
        sampling.add_argument("--temperature", type=float, metavar="T")
        sampling.add_argument("--top-k", type=int, metavar="K")
        sampling.add_argument("--top-p", type=float, metavar="P")
        sampling.add_argument("--seed", type=int, metavar="N", help="by default, a fresh one")
    translating.add_argument("--file", type=Path, nargs=1, help="lines, or a table")
    scorer.add_argument("--file", type=Path, nargs="+", help="a table, or two aligned files")
    for parser in (translating, scorer):
        add_file_options(parser)
        add_prefix_option(parser)
    translating.add_argument(
        "--keep-empty",
        action=BooleanOptionalAction,
        default=True,
        help="write an empty line for each empty one (the default)",
    )
    tracing.add_argument("--prefix", default="", help="force the start of the output")
    tracing.add_argument("--target", help="force the whole output")
    tracing.add_argument("--json", action="store_true", help="print every array instead of a table")
    tracing.add_argument("--save", type=Path, metavar="FILE", help="as .json, or .html that plays")
    tracing.add_argument(
        "--attribution", action="store_true", help="add what each token depends on"
    )
    tracing.add_argument(
        "--heads", action="store_true", help="add each cross-attention head's report"
    )
    tracing.add_argument(
        "--contrast", nargs=2, metavar="TOKEN", help="attribute why the first and not the second"
    )
    tracing.add_argument("--lens", action="store_true", help="add each sub-layer's likeliest token")
    tracing.add_argument("--read-outs", action="store_true", help="add what each state knows")
    scorer.add_argument("--weight", type=float, default=0.0, help="of the score column, 0 to 1")


def _table(options: Namespace, model: Model, want: Want) -> Table:
    if options.file:
        table = read(options.file, want, options)
    elif sys.stdin.isatty():
        raise InputError("Give a text, or a file with --file.")
    else:
        content = sys.stdin.buffer.read(FILE_LIMITS.unpacked_bytes + 1)
        table = files.read_table(content, "standard input", want, options.columns, options.encoding)
    return ranking.usable_rows(with_task_prefix(table, model, options.task_prefix), [model])


def _load(options: Namespace) -> Model:
    if options.text is not None and getattr(options, "file", None):
        raise InputError("Give a text or --file, not both.")
    if options.text is not None and getattr(options, "task_prefix", None):
        raise InputError("--task-prefix is for a file. Type it at the start of the text.")
    options.edits = [parse_edit(edit) for edit in options.edit]
    return open_model(options)


def _strategy(options: Namespace) -> Strategy:
    sampling = read_sampling(options.temperature, options.top_k, options.top_p, options.seed)
    strategy = Strategy(options.beam, options.length_penalty, sampling, options.max_tokens)
    if sampling and options.seed is None:
        say(f"To draw the same again, add --seed {sampling.seed}.")
    return strategy


def translate(options: Namespace) -> None:
    """Translate a text, or each row of a file."""
    strategy, model = _strategy(options), _load(options)
    if options.text is None:
        _translate_file(model, strategy, options)
        return
    outputs = generation.translate_with_notices(model, [options.text], strategy, options.edits)
    for output, found in outputs:
        say(*dict.fromkeys([*found, *notices.about_model(model)]))
        print(output)


def _on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _translate_file(model: Model, strategy: Strategy, options: Namespace) -> None:
    table = _table(options, model, "sources")
    if table.left_out:  # a missing line would shift every later output against its input
        line, cause = min(table.left_out)
        raise InputError(f"Line {line} cannot be translated: {cause}. {table.form}")
    report_reading(table)
    say(*notices.about_model(model))
    empty = deque(table.empty_lines if options.keep_empty else ())
    sources = (read_source(model, row.source).ids for row in table.rows)
    repeats = count_repeats(sources) if strategy.sampling else []
    for first in tqdm(range(0, len(table.rows), LINES_A_BATCH), delay=1, leave=False, disable=None):
        rows = table.rows[first : first + LINES_A_BATCH]
        texts, drawn = [row.source for row in rows], repeats[first : first + LINES_A_BATCH]
        outputs = generation.translate_with_notices(model, texts, strategy, options.edits, drawn)
        for row, (output, found) in zip(rows, outputs, strict=True):
            while empty and empty[0] < row.line:
                empty.popleft()
                print()
            say(*(f"Line {row.line}: {notice}" for notice in found))
            if (escaped := _on_one_line(output)) != output:
                say(f"Line {row.line}: The output's line breaks are written as escapes, like \\n.")
            print(escaped)
    print("\n" * len(empty), end="")


def trace(options: Namespace) -> None:
    """Show a decode step by step; with edits, beside the untouched run."""
    strategy, model = _strategy(options), _load(options)
    decode = partial(generation.watched_decode, None, model, options.text, strategy)
    result = decode(options.prefix, options.target, options.edits)
    say(*result.notices)
    if options.save:
        saving.save_trace(result, options.save)
    attributed = options.attribution or options.contrast
    maps = attribution.attribute(model, result, options.contrast) if attributed else {}
    if attributed and options.edits:
        say(attribution.UNEDITED)
    if options.json:
        print(saving.as_json(result, maps))
        return
    print(result.text)
    trace_report.print_steps(result, maps)
    if options.heads:
        trace_report.print_heads(model, result, options.edits)
    if options.lens:
        trace_report.print_lens(model, result, options.edits)
    if options.read_outs:
        trace_report.print_read_outs(model, result)
    if options.edits or options.prefix:
        plain = decode(target=options.target)
        trace_report.print_untouched(model, plain, result, options.edits)


def score(options: Namespace) -> None:
    """Score pairs with log p(target | source), and rank each source's candidates. Prints TSV."""
    model = _load(options)
    if options.text is None:
        table = _table(options, model, "candidates")
        report_reading(table)
        rows = table.rows
    else:
        candidates = enumerate(options.candidates, 1)
        rows = [Row(line, options.text, y) for line, y in candidates]
    if not rows:
        raise InputError("There is no candidate to score.")
    for row in rows:
        found = notices.about_pair(model, row.source, row.target, options.edits)
        say(*(f"{'Line' if options.text is None else 'Candidate'} {row.line}: {x}" for x in found))
    say(*notices.about_setup(model))
    ranking.check_weight(rows, options.weight)
    scores = scoring.score(model, [(row.source, row.target) for row in rows], edits=options.edits)
    sources = [model.tokenizer.normalize(row.source) for row in rows]
    by_source: dict[str, list[dict[str, object]]] = {source: [] for source in sources}
    totals = [
        ranking.combined(float(log_probs.sum()), row.score, options.weight)
        for row, log_probs in zip(rows, scores, strict=True)
    ]
    for index in sorted(range(len(rows)), key=lambda index: -totals[index]):
        row, log_probs, ranked = rows[index], scores[index], by_source[sources[index]]
        by_token = zip(read_target(model, row.target).labels, log_probs, strict=True)
        ranked.append({
            "source": row.source,
            "target": row.target,
            "rank": len(ranked) + 1,
            "log_prob": round(float(log_probs.sum()), 4),
            "other_score": row.score,
            "combined": round(totals[index], 4),
            "by_token": " ".join(f"{visible(token)}:{value:.3f}" for token, value in by_token),
        })  # fmt: skip
    print(to_csv([row for ranked in by_source.values() for row in ranked], "\t"), end="")
