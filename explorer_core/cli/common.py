"""What several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from tqdm import tqdm

from explorer_core.analysis.progress import Progress
from explorer_core.catalog import devices, loading
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.tasks import task_prefix
from explorer_core.text.tables.columns import Want
from explorer_core.text.tables.files import read_files
from explorer_core.text.tables.table import Table

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
MODEL_HELP = "a name (see the models command), a model's folder or a hub id"
LARGE_FILE_BYTES = 5_000_000


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=lambda text: [column.strip() for column in text.split(",")],
        default=(),
        metavar="SOURCE,TARGET",
        help="which columns to read, by heading or by number from 1",
    )
    parser.add_argument(
        "--encoding",
        default="",
        metavar="NAME",
        help="such as cp1251 or gbk; default: utf-8, utf-16 or windows-1252, whichever fits",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    """The model's name, and the options that ``open_model`` reads."""
    parser.add_argument("model", help=MODEL_HELP)
    parser.add_argument("--device", default="cpu", help="such as cuda; default: cpu")
    for side in ("source", "target"):
        parser.add_argument(
            f"--{side}-language", metavar="CODE", help="for mBART, M2M100 and NLLB; or its name"
        )


def open_model(options: argparse.Namespace) -> Model:
    model = loading.load(options.model, devices.usable(options.device))
    return loading.in_languages(model, options.source_language, options.target_language)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    look = "{desc} {percentage:3.0f}% {bar}"
    with tqdm(desc=label, total=1.0, delay=1, leave=False, disable=None, bar_format=look) as bar:
        yield lambda share: bar.update(share - bar.n)


def add_prefix_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task-prefix",
        metavar="TEXT",
        help='put before each input of a file, such as T5\'s "translate English to French:"',
    )


def say(*sentences: str) -> None:
    """On stderr, clear of any progress bar."""
    for sentence in sentences:
        tqdm.write(sentence, sys.stderr)


def read(paths: list[Path], want: Want, options: argparse.Namespace) -> Table:
    for path in paths:
        if path.is_file() and (size := path.stat().st_size) > LARGE_FILE_BYTES:
            say(f"Reading {path.name} ({size / 1e6:,.0f} MB).")
    return read_files(paths, want, options.columns, options.encoding)


def with_task_prefix(table: Table, model: Model, prefix: str | None, both: bool = False) -> Table:
    """Stops to ask where the model needs one. With ``both``, the targets are inputs too."""
    if prefix is None and (question := task_prefix.question(model, table, both)):
        offered = ", ".join(f'"{one.strip()}"' for one in model.task_prefixes)
        raise InputError(
            f"{question} Give --task-prefix with one such as {offered}, or --task-prefix= to "
            "read the rows as they are."
        )
    return task_prefix.added(table, prefix or "", both)


def report_reading(table: Table) -> None:
    say(*table.account("name another encoding with --encoding"), *table.problems)
