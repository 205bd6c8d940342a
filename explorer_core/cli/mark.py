"""The ``mark`` command."""

import sys
from argparse import Namespace
from collections import Counter
from functools import cache
from pathlib import Path

from tqdm import tqdm

from explorer_core.catalog import loading
from explorer_core.cli.common import Commands, command, say
from explorer_core.errors import InputError
from explorer_core.homework import marking
from explorer_core.homework.exercise import Loader
from explorer_core.text.tables.spreadsheet import to_csv


def register(commands: Commands) -> None:
    parser = command(commands, "mark", mark)
    parser.add_argument("folder", type=Path, nargs="?", help="the students' files, at any depth")
    parser.add_argument("--answers", metavar="NAME", help="instead, solve this student's homework")


def mark(options: Namespace) -> None:
    """Mark a folder of homework by running every answer again, and print a CSV."""
    if (options.folder is None) == (options.answers is None):
        raise InputError("Give either a folder of homework or --answers NAME.")
    load = cache(loading.load)
    if options.folder is None:
        _print_answers(options.answers, load)
        return
    files = _files(options.folder)
    rows = [_row(path, options.folder, load) for path in tqdm(files, "marking", disable=None)]
    seeds = [row["student"] and marking.seed_of(str(row["student"])) for row in rows]
    counts = Counter(seeds)
    for row, seed in zip(rows, seeds, strict=True):
        if seed and counts[seed] > 1:
            row["problem"] = f"{counts[seed]} files have this student's name."
        if row["problem"]:
            say(f"{row['file']}: {row['problem']}")
    say(f"Marked {sum(map(bool, seeds))} of {len(rows)} files.")
    sys.stdout.write(to_csv(rows))


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    if not files:
        raise InputError(f"{folder} holds no files.")
    return files


def _row(path: Path, folder: Path, load: Loader) -> dict[str, object]:
    name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
    row: dict[str, object] = {"student": "", "file": name}
    row |= dict.fromkeys([*marking.EXERCISES, "total", "problem"], "")
    try:
        with path.open("rb") as file:
            handed_in = marking.HandIn.read(file.read(marking.MOST_BYTES + 1))
    except (InputError, OSError) as error:
        return row | {"problem": str(error)}
    marks = {name: int(solved) for name, solved in handed_in.marks(load).items()}
    return row | marks | {"student": handed_in.student, "total": sum(marks.values())}


def _print_answers(student: str, load: Loader) -> None:
    for number, name in enumerate(marking.EXERCISES, 1):
        exercise = marking.exercise_for(student, name, load)
        assert exercise.solution
        print(f"{number}. {exercise.title}. {exercise.brief}")
        print(f"   {exercise.in_words(exercise.solution)}")
