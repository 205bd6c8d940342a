"""The ``mark`` command."""

import re
import sys
import zipfile
import zlib
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from io import FileIO
from pathlib import Path
from typing import IO

from tqdm import tqdm

from explorer_core.catalog import loading
from explorer_core.cli.common import Commands, command, say
from explorer_core.course.homework import marking
from explorer_core.course.homework.exercise import Loader
from explorer_core.errors import InputError
from explorer_core.text.tables.spreadsheet import to_csv

MOST_ZIP_BYTES = 500_000_000
MOST_FILES = 10_000
# What Windows, macOS and Office leave in a folder, at any depth.
_STRAY = re.compile(r"(?i)(^|[/\\])(\.[^./\\]|~\$|__MACOSX\b|(eh)?thumbs\.db$|desktop\.ini$)")
_OTHER_MODELS = (
    "Its bottleneck answer was written for earlier sentence models, and does not work on these. "
    "For that mark and the total, mark this file with the release that the student used."
)
File = tuple[str, Callable[[], IO[bytes]]]  # its name, and what opens it


def register(commands: Commands) -> None:
    parser = command(commands, "mark", mark)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="a folder or a zip of the students' files"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write the CSV here, not to stdout"
    )
    parser.add_argument("--answers", metavar="NAME", help="instead, solve this student's homework")


def mark(options: Namespace) -> None:
    """Mark a folder or a zip of homework by running every answer again, and write a CSV."""
    if (options.folder is None) == (options.answers is None):
        raise InputError("Give either a folder or a zip of homework, or --answers NAME.")
    load = cache(loading.load)
    if options.folder is None:
        _print_answers(options.answers, load)
        return
    if options.out and (options.out.suffix.lower() != ".csv" or not options.out.parent.is_dir()):
        raise InputError("--out takes the name of a .csv file, in a folder that exists.")
    with _opened(options.folder, options.out) as found:
        files = [file for file in found if not _STRAY.search(file[0])]
        if not files:
            raise InputError(f"{options.folder} holds no files.")
        if len(files) > MOST_FILES:
            raise InputError(f"{options.folder} is over the limit of {MOST_FILES:,} files.")
        bar = tqdm(files, "Marking", unit=" files", mininterval=1, leave=False)
        rows, seeds = zip(*(_marked(file, load) for file in bar), strict=True)
    counts = Counter(seeds)
    for row, seed in zip(rows, seeds, strict=True):
        if seed and counts[seed] > 1:
            twice = f"{counts[seed]} files have this student's name."
            row["problem"] = f"{twice} {row['problem']}".strip()
        if row["problem"]:
            say(f"{row['file']}: {row['problem']}")
    say(f"Marked {sum(map(bool, seeds))} of {len(rows)} files.")
    # Without a byte-order mark, Excel reads a CSV in the computer's own code page.
    if options.out:
        loading.replace_file(options.out, f"\ufeff{to_csv(rows)}")
    else:
        sys.stdout.write(to_csv(rows) if sys.stdout.isatty() else f"\ufeff{to_csv(rows)}")


@contextmanager
def _opened(source: Path, out: Path | None) -> Iterator[list[File]]:
    """The files of a folder or a zip, at any depth and by name. Nothing is extracted."""
    if source.is_dir():
        paths = (path for path in sorted(source.rglob("*")) if path.is_file())
        paths = (path for path in paths if not (out and path.resolve() == out.resolve()))
        yield [(path.relative_to(source).as_posix(), partial(FileIO, path)) for path in paths]
        return
    if source.stat().st_size > MOST_ZIP_BYTES:
        raise InputError(f"{source} is over the limit of {MOST_ZIP_BYTES // 10**6} MB. Unzip it.")
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise InputError(f"{source} is neither a folder nor a whole zip.") from None
    with archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        yield [(m.filename, partial(_open_member, archive, m)) for m in members if not m.is_dir()]


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    is_locked = member.flag_bits & 1
    # The other methods unpack a whole block at once, however little is read.
    if is_locked or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("It is locked, or packed in an unusual way. Unzip it first.")
    return archive.open(member)


def _marked(file: File, load: Loader) -> tuple[dict[str, object], str]:
    """A file's row of the CSV, and its student's seed if it could be marked."""
    name, open_file = file
    row: dict[str, object] = {"student": "", "file": name.encode(errors="replace").decode()}
    row |= dict.fromkeys([*marking.EXERCISES, "total", "problem"], "")
    try:
        with open_file() as opened:
            handed_in = marking.HandIn.read(opened.read(marking.MOST_BYTES + 1))
    except (InputError, OSError) as error:
        return row | {"problem": str(error)}, ""
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        return row | {"problem": "It is damaged in the zip."}, ""
    marks = {name: int(mark) for name, mark in handed_in.marks(load).items() if mark is not None}
    row |= marks | {"student": handed_in.student}
    if len(marks) < len(marking.EXERCISES):
        return row | {"problem": _OTHER_MODELS}, handed_in.seed
    return row | {"total": sum(marks.values())}, handed_in.seed


def _print_answers(student: str, load: Loader) -> None:
    for number, name in enumerate(marking.EXERCISES, 1):
        exercise = marking.exercise_for(student, name, load)
        assert exercise.solution
        print(f"{number}. {exercise.title}. {exercise.brief}")
        print(f"   {exercise.in_words(exercise.solution)}")
