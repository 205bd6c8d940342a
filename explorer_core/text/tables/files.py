"""Users' files as rows: TSV or CSV as spreadsheets save them, plain lines, or two aligned files.

One reader serves training, evaluation, scoring and uploads.
"""

import gzip
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bs4.dammit import UnicodeDammit

from explorer_core.errors import InputError
from explorer_core.limits import MAX_CHARACTERS
from explorer_core.text.normalize import normalize
from explorer_core.text.tables.cells import find_delimiter, records
from explorer_core.text.tables.columns import find_layout, number


@dataclass(frozen=True)
class Row:
    line: int
    source: str
    target: str = ""
    score: float | None = None  # from another system


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # one for each row that was left out

    def add(self, row: Row, need_target: bool) -> None:
        if not row.source:
            self.leave_out(row.line, "it has no source")
        elif need_target and not row.target:
            self.leave_out(row.line, "it has no target")
        elif max(len(row.source), len(row.target)) > MAX_CHARACTERS:
            self.leave_out(row.line, f"it is over the limit of {MAX_CHARACTERS:,} characters")
        else:
            self.rows.append(row)

    def leave_out(self, line: int, cause: str) -> None:
        self.problems.append(f"Line {line} is left out: {cause.rstrip('.')}.")


def split_lines(content: bytes, name: str) -> list[str]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{name} is a workbook or an archive. Save it as CSV or TSV.")
    # A byte-order mark decides, then the first that fits. Statistical guesses garble short files.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as CSV or TSV, in UTF-8.")
    return re.split(r"\r*\n|\r", text)


def read_lines(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
        return split_lines(gzip.decompress(content) if path.suffix == ".gz" else content, path.name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', '') or error}."
        ) from None


def read_aligned(source_file: Path, target_file: Path) -> Table:
    sides = [list(map(normalize, read_lines(path))) for path in (source_file, target_file)]
    for lines in sides:
        while lines and not lines[-1]:
            lines.pop()
    if len(sides[0]) != len(sides[1]):
        raise InputError(
            f"{source_file.name} has {len(sides[0]):,} lines and {target_file.name} has "
            f"{len(sides[1]):,}. Line-aligned files need the same number."
        )
    table = Table()
    for line, (source, target) in enumerate(zip(*sides, strict=True), 1):
        if source or target:
            table.add(Row(line, source, target), need_target=True)
    return _not_empty(table, source_file.name)


def read_files(paths: Sequence[Path], need_target: bool, columns: Sequence[str] = ()) -> Table:
    """One table, or two line-aligned files."""
    if len(paths) > 2:
        raise InputError("Give one TSV or CSV file, or two line-aligned files.")
    if len(paths) == 2:
        return read_aligned(*paths)
    return read_table(read_lines(paths[0]), paths[0].name, need_target, columns)


def read_table(
    lines: list[str], name: str, need_target: bool, columns: Sequence[str] = ()
) -> Table:
    """Rows of source, target and score. ``columns`` picks them by heading or by number, from 1."""
    delimiter = find_delimiter(lines, name, need_target)
    filled = [
        (line, cells)
        for line, cells in records(lines, delimiter)
        if cells is None or (any(cells) and not (line == 1 and cells[0].startswith("sep=")))
    ]
    layout, table = find_layout(filled, name, columns), Table()
    for line, cells in filled[: max(layout.header, 0)]:
        if cells and sum(map(bool, cells)) > 1:  # more than a title
            table.leave_out(line, "it stands above the header")
    for line, cells in filled[layout.header + 1 :]:
        if cells is None:
            table.leave_out(line, "a quotation mark is out of place, or a cell is far too long")
        elif any(cells[layout.width :]) and delimiter != "\t":
            table.leave_out(line, f"it has too many cells. Put text with “{delimiter}” in quotes")
        else:
            found = {role: cells[at] for role, at in layout.columns.items() if at < len(cells)}
            score = number(found.get("score", ""))
            if found.get("score") and score is None:
                table.leave_out(line, f"its score, “{found['score'][:20]}”, is not a number")
            else:
                table.add(
                    Row(line, found.get("source", ""), found.get("target", ""), score), need_target
                )
    return _not_empty(table, name)


def _not_empty(table: Table, name: str) -> Table:
    if not table.rows:
        raise InputError(f"{name} has no usable rows. {' '.join(table.problems[:1])}".strip())
    return table
