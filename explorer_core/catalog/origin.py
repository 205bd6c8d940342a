"""``origin.json``: where a user's model finds its sample pairs, so that its folder holds none."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS
from explorer_core.tasks.base import Pair
from explorer_core.text.normalize import as_written
from explorer_core.text.tables.files import read_files
from explorer_core.text.tables.table import Row

LIMITS = FILE_LIMITS._replace(unpacked_bytes=100_000_000)  # a page waits while the file is read


@dataclass(frozen=True)
class Origin:
    files: tuple[str, ...]  # from the model's folder
    columns: tuple[str, ...]
    encoding: str
    lines: tuple[int, ...]
    sha256: str  # of all those lines' sources together, so that no other file's rows are shown

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        files: Sequence[Path],
        folder: Path,
        columns: Sequence[str],
        encoding: str,
    ) -> "Origin":
        paths = tuple(_seen_from(folder, path) for path in files)
        lines = tuple(dict.fromkeys(row.line for row in rows))
        return cls(paths, tuple(columns), encoding, lines, _digest(rows))

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Origin":
        files, columns = (tuple(map(str, content[name])) for name in ("files", "columns"))
        lines = tuple(map(int, content["lines"]))
        return cls(files, columns, str(content["encoding"]), lines, str(content["sha256"]))

    def pairs(self, folder: Path) -> tuple[Pair, ...]:
        """From the files where they were, or else beside the folder. Empty if they are gone."""
        named = tuple((folder / name).resolve() for name in self.files)
        for paths in (named, tuple(folder.parent / path.name for path in named)):
            with suppress(InputError, OSError):
                if paths and all(path.is_file() for path in paths):
                    return _read(self, paths)
        return ()


@lru_cache(8)  # models that were trained on the same pairs share one reading
def _read(origin: Origin, paths: tuple[Path, ...]) -> tuple[Pair, ...]:
    table = read_files(paths, "pairs", origin.columns, origin.encoding, LIMITS)
    place = {line: index for index, line in enumerate(origin.lines)}
    rows = sorted((row for row in table.rows if row.line in place), key=lambda row: place[row.line])
    if _digest(rows) != origin.sha256:
        raise InputError("These are not the rows that the model was trained on.")
    return tuple((as_written(row.source), as_written(row.target)) for row in rows)


def _digest(rows: Sequence[Row]) -> str:
    sources = {row.line: as_written(row.source) for row in rows}
    return hashlib.sha256(json.dumps(list(sources.values())).encode()).hexdigest()


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another of Windows's drives
        return path.resolve().as_posix()
