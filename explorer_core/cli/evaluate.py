"""The ``evaluate`` command."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from explorer_core import tasks
from explorer_core.analysis.ranking import usable_rows
from explorer_core.catalog import loading
from explorer_core.cli.common import (
    MODEL_HELP,
    Commands,
    add_file_options,
    add_prefix_option,
    command,
    read,
    report_reading,
    say,
    with_task_prefix,
)
from explorer_core.decoding.strategy import check_search
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.tables.table import Table
from explorer_core.training import evaluation
from explorer_core.training.measures import Metrics


def register(commands: Commands) -> None:
    parser = command(commands, "evaluate", evaluate)
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help=f"{MODEL_HELP}; default: all bundled"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="the corpora (docs/training.md)")
    parser.add_argument("--pairs", type=Path, nargs="+", metavar="FILE", help="a test set of yours")
    add_file_options(parser)
    add_prefix_option(parser)
    parser.add_argument("--beam", type=int, help="default: 4, but 1 for dates")
    parser.add_argument("--split", choices=("test", "dev"), default="test")


def evaluate(options: Namespace) -> None:
    """Measure models, print the figures as JSON, and write each model's metrics.json."""
    models = [loading.load(name) for name in options.models or loading.BUNDLED]
    if not options.pairs:
        for model in models:
            if tasks.of(model).needs_corpora and not options.data:
                raise InputError(f"Give the corpora to evaluate {model.name} on, with --data DIR.")
            if not tasks.of(model).bundled:
                raise InputError(f"Give the pairs to evaluate {model.name} on, with --pairs FILE.")
    tables = _tables(models, options) if options.pairs else {}
    results = {}
    for model in models:
        results[model.name] = metrics = _measure(model, tables.get(model), options)
        # A bundled task's card holds its standard test set and nothing else.
        standard = options.split == "test" and not options.pairs and options.beam is None
        if model.folder and (standard or not tasks.of(model).bundled):
            loading.write_json(model.folder / "metrics.json", metrics)
            print(f"Wrote {model.folder / 'metrics.json'}", file=sys.stderr)
    print(json.dumps(results, indent=1, ensure_ascii=False))


def _tables(models: list[Model], options: Namespace) -> dict[Model, Table]:
    """Each model's test set. Beside T5, the other models read it without the task's prefix."""
    table = read(options.pairs, "pairs", options)
    prefixed = [model for model in models if tasks.of(model).instruction] or models
    return dict.fromkeys(models, table) | {
        model: with_task_prefix(table, model, options.task_prefix) for model in prefixed
    }


def _measure(model: Model, pairs: Table | None, options: Namespace) -> Metrics:
    task = tasks.of(model)
    beam = task.test_beam if options.beam is None else options.beam
    check_search(beam, 1.0)
    say(*model.notices)
    if pairs:
        table = usable_rows(pairs, [model])
        report_reading(table)
        if not table.rows:
            raise InputError("There is no pair to evaluate on.")
        if several := sum(len(targets) > 1 for targets in table.references().values()):
            say(f"Sources with several references, each scored against all of them: {several:,}.")
        tests = [(row.source, row.target) for row in table.rows]
        return evaluation.evaluate_pairs(model, tests, options.pairs[0].name, beam)
    if not task.needs_corpora:
        return evaluation.evaluate_generated(model, options.split, beam)
    return evaluation.evaluate_sentences(model, options.data, options.split, beam)
