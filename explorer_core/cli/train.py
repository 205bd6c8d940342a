"""The ``train`` command."""

import math
import shlex
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

import torch

from explorer_core.catalog import loading, origin
from explorer_core.cli.common import Commands, add_file_options, command, read, report_reading, say
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.tasks import BUNDLED
from explorer_core.text.tables.table import Table
from explorer_core.text.tokenizer import Tokenizer
from explorer_core.training import own_data, run, tasks
from explorer_core.training.recipe import SIZES, Budget, Data, Recipe, Stage
from explorer_core.training.sentences.stages import sentence_recipe, sentence_stages


def register(commands: Commands) -> None:
    parser = command(commands, "train", train)
    parser.add_argument("--arch", choices=list(loading.ARCHITECTURES), required=True)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--pairs", type=Path, nargs="+", metavar="FILE", help="a table, or two aligned files"
    )
    add_file_options(parser)
    parser.add_argument(
        "--keep-samples", action="store_true", help="store 600 of the pairs in the folder"
    )
    parser.add_argument("--task", choices=list(BUNDLED), help="a bundled recipe instead")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the corpora, for --task en-fr")
    parser.add_argument("--start", metavar="MODEL", help="carry on from this model's weights")
    parser.add_argument("--unit", choices=("character", "piece"), help="default: by the data")
    parser.add_argument("--size", choices=list(SIZES), help="about 0.5 M or 3 M parameters")
    parser.add_argument("--minutes", type=float, help="a time budget; default for --pairs: 3")
    parser.add_argument("--steps", type=int, help="a budget of updates")
    parser.add_argument("--tokens", type=int, help="a budget of target tokens")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu", help="cpu, cuda, cuda:1, mps...")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")


def train(options: Namespace) -> None:
    """Train a tokenizer and a model. Run the same command again to resume."""
    _check(options)
    start = _start(options)
    stages, command_line = _stages(options, start), _command_line(options)
    run.train(stages, options.out, command_line, options.device, options.overwrite, start)
    print(options.out)


def _check(options: Namespace) -> None:
    if bool(options.pairs) == bool(options.task):
        raise InputError("Give either --pairs FILE or --task.")
    if options.task and BUNDLED[options.task].needs_corpora and not options.data:
        raise InputError(
            f"--task {options.task} needs the corpora: --data DIR (see docs/training.md)."
        )
    for name in ("minutes", "steps", "tokens"):
        if (amount := getattr(options, name)) is not None and not 0 < amount < math.inf:
            raise InputError(f"--{name} must be more than 0.")
    if not 0 <= options.seed < 2**32:
        raise InputError(f"--seed lies between 0 and {2**32 - 1}.")
    try:
        torch.zeros(1, device=options.device).item()
    except Exception:  # each backend fails in its own way
        raise InputError(f"PyTorch has no device '{options.device}' on this computer.") from None
    run.check_destination(options.out, options.overwrite)


def _start(options: Namespace) -> Model | None:
    """The model to carry on from. It decides the size."""
    if not options.start:
        return None
    start, architecture = loading.load(options.start), loading.ARCHITECTURES[options.arch]
    if type(start.network) is architecture:
        for size, preset in architecture.presets.items():
            fits = start.network.sizes == architecture.Sizes(len(start.tokenizer), **preset)
            if fits and options.size in (None, size):
                options.size = size
                return start
    raise InputError(f"--start needs a model of this --arch and --size, and {start.name} is not.")


def _as_asked(recipe: Recipe, options: Namespace) -> Recipe:
    budget = Budget(options.tokens, options.steps, options.minutes)
    return replace(
        recipe,
        size=options.size or recipe.size,
        budget=recipe.budget if budget == Budget() else budget,
        seed=options.seed,
    )


def _stages(options: Namespace, start: Model | None) -> list[Stage]:
    task = BUNDLED.get(options.task)
    if task and not task.needs_corpora:
        recipe = _as_asked(tasks.generated_recipe(options.arch), options)
        return [(tasks.generated_data(task), recipe)]
    if task:
        recipe = _as_asked(sentence_recipe(options.arch), options)
        work = options.out.resolve().with_name("teacher.checkpoint")
        pieces = start.tokenizer if start and isinstance(start.tokenizer, Tokenizer) else None
        return sentence_stages(options.data, recipe, work, pieces)
    table = read(options.pairs, "pairs", options)
    try:
        data = own_data.own_data(table, options.pairs[0].name, options.unit)
    finally:
        report_reading(table)
    say(data.description)
    data = _with_samples(data, table, options)
    return [(data, _as_asked(own_data.own_recipe(options.arch), options))]


def _with_samples(data: Data, table: Table, options: Namespace) -> Data:
    """The folder notes where its sample rows lie. Only if asked does it hold the rows."""
    rows = own_data.sample_rows(table, data)
    if options.keep_samples:
        return replace(data, samples=[(row.source, row.target) for row in rows])
    say(
        "The folder will hold none of these rows. The app reads its examples from your file, if "
        f"that is up to {origin.LIMITS.unpacked_bytes // 10**6} MB; --keep-samples stores some."
    )
    found = origin.Origin.of(rows, options.pairs, options.out, options.columns, options.encoding)
    return replace(data, origin=asdict(found))


def _command_line(options: Namespace) -> str:
    """For the model's card. Folders lose their paths, which mean nothing on another computer."""
    words = ["seq2seq-explorer", "train"]
    words += (
        ["--task", options.task] if options.task else ["--pairs", *(p.name for p in options.pairs)]
    )
    settings = {name: getattr(options, name) for name in ("arch", "unit", "size", "seed")}
    settings |= {name: getattr(options, name) for name in ("minutes", "steps", "tokens")}
    settings |= {"columns": ",".join(options.columns), "data": options.data and "data"}
    settings |= {"encoding": options.encoding}
    settings |= {"start": options.start and Path(options.start).name}
    for name, value in (settings | {"out": options.out.resolve().name}).items():
        if value:
            words += [f"--{name}", str(value)]
    return shlex.join(words)
