"""The errors that users are meant to see."""

from pathlib import Path
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message is fit to show as it is."""


class FileError(InputError):
    """A file that cannot be used. ``problem`` goes on from its name, as in "is missing."."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(path, problem)
        self.path, self.problem = path, problem

    def __str__(self) -> str:
        return f"{self.path} {self.problem}"


def expect(value: Any, kind: Any, rule: str) -> Any:
    """Give ``value`` back if it is of that ``kind``, and otherwise raise with the ``rule``."""
    if not isinstance(value, kind):
        raise InputError(f"{rule}, not {type(value).__name__}.")
    return value


def for_visitors(error: InputError) -> str:
    """The message, without saying where on the server a file lies."""
    if isinstance(error, FileError):
        return f"{error.path.parent.name}/{error.path.name} {error.problem}"
    return str(error)
