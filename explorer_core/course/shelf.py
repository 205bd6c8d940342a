"""The lessons on offer: ours, and those in the host's folder."""

import os
from functools import lru_cache
from pathlib import Path

from explorer_core.course import reader
from explorer_core.course.lesson import Lesson, Step
from explorer_core.errors import InputError

LESSONS_VARIABLE = "SEQ2SEQ_EXPLORER_LESSONS"
FOLDER = Path(__file__).with_name("lessons")
BUNDLED = ("vector", "gates", "attention", "transformers")  # in the order of teaching


@lru_cache(256)
def _read(path: Path, name: str, stamp: object) -> Lesson | str:
    """Read a lesson or say what is wrong with it, once for each ``stamp`` of its file."""
    try:
        return reader.read(path, name)
    except InputError as error:
        return f"{path.name} was left out. {str(error).replace(str(path), 'it')}"


def _own_files() -> list[Path]:
    folder = os.environ.get(LESSONS_VARIABLE)
    files = sorted(Path(folder).glob("[!.~]*.[mM][dD]")) if folder else []
    return [path for path in files if path.is_file() and path.stem.lower() != "readme"]


def offered() -> tuple[list[Lesson], list[str]]:
    """Give the lessons, and a message for each file that is none. A changed file is read again."""
    files = {name: FOLDER / f"{name}.md" for name in BUNDLED}
    for path in _own_files():
        name = reader.slug(path.stem) or "lesson"
        while name in files:
            name = f"own-{name}"
        files[name] = path
    read = [_read(path, name, path.stat().st_mtime_ns) for name, path in files.items()]
    lessons = [one for one in read if isinstance(one, Lesson)]
    return lessons, [one for one in read if isinstance(one, str)]


def places(lessons: list[Lesson]) -> dict[str, tuple[Lesson, Step]]:
    """Map each name that a link may hold to its step. A lesson's own name opens its first."""
    return {
        name: (lesson, step)
        for lesson in lessons
        for name, step in ((lesson.name, lesson.steps[0]), *((s.name, s) for s in lesson.steps))
    }
