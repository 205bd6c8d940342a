"""What several commands share."""

import argparse
import sys
from collections.abc import Callable
from typing import TypeAlias

from explorer_core.text.tables.files import Table

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
MODEL_HELP = "a name (see the models command), a model's folder or a hub id"


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=lambda text: [column.strip() for column in text.split(",")],
        default=(),
        metavar="SOURCE,TARGET",
        help="which columns to read, by heading or by number from 1",
    )


def report_problems(table: Table) -> None:
    for problem in table.problems:
        print(problem, file=sys.stderr)
