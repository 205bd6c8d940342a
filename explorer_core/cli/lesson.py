"""The ``lesson`` command."""

from argparse import Namespace
from pathlib import Path

from explorer_core.cli.common import Commands, command, say
from explorer_core.cli.serve import add_model_options, use_models
from explorer_core.course import pages, reader, shelf
from explorer_core.course.lesson import LessonError
from explorer_core.errors import InputError


def register(commands: Commands) -> None:
    parser = command(commands, "lesson", lesson)
    parser.add_argument(
        "file", type=Path, metavar="FILE.md", help=f"or one of ours: {', '.join(shelf.BUNDLED)}"
    )
    parser.add_argument(
        "--export", type=Path, metavar="FILE.html", help="write it as one file that works offline"
    )
    add_model_options(parser)


def lesson(options: Namespace) -> None:
    """Check a lesson by computing all of its pictures, and maybe export it."""
    path, export = options.file, options.export
    if str(path) in shelf.BUNDLED and not path.is_file():
        path = shelf.FOLDER / f"{path}.md"
    if export and export.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Name the export FILE.html, not {export.name}.")
    use_models(options)
    # A lesson may show any figure of the app. Only this command needs its slow imports.
    from explorer_core.ui.lecture import draw

    read, problems = reader.draft(path)
    try:
        handout = pages.handout(read, draw)
    except LessonError as error:
        problems = sorted({*problems, *error.problems})
    if problems:
        say(*(f"{path}:{line}: {problem}" for line, problem in problems))
        raise InputError(f"{path.name} has {len(problems)} problem{'s' if problems[1:] else ''}.")
    print(f"{read.title}: {len(pages.pictures(read))} pictures computed. Its steps, in links:")
    print(*(f"/lesson?lesson={step.name}" for step in read.steps), sep="\n")
    if export:
        size = export.write_bytes(handout.encode())
        say(f"Wrote {export} ({size / 1e6:.1f} MB).")
