"""The ``sweep``, ``units`` and ``discover`` commands."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from explorer_core import tasks
from explorer_core.analysis import cases, patching
from explorer_core.analysis.findings import discovery, head_labels, states, store, units, wording
from explorer_core.catalog import loading
from explorer_core.cli.common import (
    MODEL_HELP,
    Commands,
    add_file_options,
    add_model,
    add_prefix_option,
    command,
    open_model,
    progress_bar,
    read,
    report_reading,
    say,
    with_task_prefix,
)
from explorer_core.cli.trace_report import print_table
from explorer_core.decoding.notices import about_setup
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent
from explorer_core.text.tables.table import Row, Table
from explorer_core.text.words import visible
from explorer_core.trace import head_label
from explorer_core.training.alignment import best_on_hansards

MOST_ROWS = 10


def register(commands: Commands) -> None:
    sweeping = command(commands, "sweep", sweep)
    listing = command(commands, "units", list_units)
    add_model(sweeping)
    listing.add_argument("model", help=MODEL_HELP)
    sweeping.add_argument("texts", nargs="*", metavar="TEXT", help="the donor, then the receiver")
    sweeping.add_argument(
        "--file", type=Path, nargs="+", help="donors and receivers: a table, or two aligned files"
    )
    add_file_options(sweeping)
    add_prefix_option(sweeping)
    sweeping.add_argument(
        "--contrast", nargs=2, metavar="TOKEN", help="by default, where the outputs first differ"
    )
    sweeping.add_argument("--prefix", default="", help="the output before that choice")
    sweeping.add_argument("--positions", action="store_true", help="add the first pair's positions")
    sweeping.add_argument("--json", action="store_true", help="print every head's share")
    listing.add_argument("texts", nargs="*", metavar="TEXT", help="two inputs to tell apart")
    finder = command(commands, "discover", discover)
    finder.add_argument("models", nargs="*", metavar="MODEL", help="by default, all bundled ones")
    finder.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="the corpora: a pretrained English-French model's best head is chosen on Hansards",
    )


def _cases(model: Model, options: Namespace) -> list[cases.Case]:
    if len(options.texts) != (0 if options.file else 2):
        raise InputError("Give two inputs, the donor and then the receiver, or else --file.")
    if options.file:
        table = read(options.file, "pairs", options)
    else:
        table = Table(rows=[Row(1, *options.texts)])
    table = with_task_prefix(table, model, options.task_prefix, both=True)
    if not options.file:
        pair = table.rows[0].source, table.rows[0].target
        return [cases.prepare(model, pair, options.contrast, options.prefix)]
    with progress_bar("Reading the pairs") as progress:
        found, faults = cases.of_rows(model, table.rows, options.contrast, options.prefix, progress)
    report_reading(table.without(faults))
    return found


def sweep(options: Namespace) -> None:
    """Map the heads that carry the difference between two inputs, by patching each in turn."""
    model = open_model(options)
    patching.check_heads(model)
    found = _cases(model, options)
    with progress_bar("Patching") as progress:
        result = patching.sweep_heads(model, found, progress)
    say(*cases.notices(model, found), *patching.notices(found, result), *about_setup(model))
    positions = patching.sweep_positions(model, found[0]) if options.positions else None
    if options.json:
        maps = result.maps | ({} if positions is None else {"positions": positions})
        print(json.dumps({"gap": result.gap} | {name: one.tolist() for name, one in maps.items()}))
        return
    pooled = f", and {len(found) - 1} more" if len(found) > 1 else ""
    print(f"{cases.describe(model, found[0])}{pooled}: a gap of {result.gap:.2f} in logits.")
    print_table([
        {"kind": kind, "head": head_label(*head), "restores": percent(result.maps[kind][*head])}
        for kind, *head in patching.strongest(result.maps)[:MOST_ROWS]
    ])  # fmt: skip
    if positions is not None:
        names = patching.layer_names(model)
        tokens = model.tokenizer.source(found[0].texts[1]).labels
        print()
        print_table([
            {"token": visible(token)} | {n: percent(x) for n, x in zip(names, shares, strict=True)}
            for token, shares in zip(tokens, positions.T, strict=True)
        ])  # fmt: skip


def list_units(options: Namespace) -> None:
    """List a recurrent model's named units, or rank the units that tell two inputs apart."""
    model = loading.load(options.model)
    states.cells_of(model)
    if len(options.texts) not in (0, 2):
        raise InputError("Give two inputs to tell apart, or none.")
    if not options.texts:
        if not (found := discovery.findings(model)).units:
            raise InputError(f"{model.name} has no named units. Give two inputs to find your own.")
        _print_units(model, found)
        return
    apart = units.separate(model, *options.texts)
    print(wording.separation(apart))
    print_table([
        {
            "unit": wording.unit_name(model, unit),
            "ends the first at": f"{apart.finals[0, unit]:+.2f}",
            "the second at": f"{apart.finals[1, unit]:+.2f}",
        }
        for unit in apart.ranking[:MOST_ROWS]
    ])  # fmt: skip


def _print_units(model: Model, found: store.Findings) -> None:
    for unit in found.units:
        name = wording.unit_name(model, unit.ranking[0])
        print(f"{unit.feature}: {name}. {wording.evidence(unit)} {wording.cause(unit)}")


def discover(options: Namespace) -> None:
    """Find a model's named units, read-outs and head labels, and store them in its folder."""
    for name in options.models or loading.BUNDLED:
        model = loading.load(name)
        with progress_bar(model.name) as progress:
            found = discovery.discover(model, progress)
        if options.data and not tasks.of(model).trained_here:  # ours have it from evaluate
            found = replace(found, best_head=best_on_hansards(model, options.data))
        if store.folder_of(model):
            store.write(model, found)
        else:
            say(f"{model.name} has no folder of ours, so nothing is stored.")
        print(f"== {model.name}")
        _print_units(model, found)
        for line in (wording.read_outs(found.read_outs), wording.recall(found.recall)):
            if line:
                print(line)
        for head in found.heads:
            name = head_label(head.layer, head.head)
            print(f"{head.kind} {name}: {head_labels.title(head)}, {percent(head.share)}")
        if found.best_head:
            print(f"cross {head_label(*found.best_head)} aligns best")
        sys.stdout.flush()
