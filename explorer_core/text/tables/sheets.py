"""Each form of file as numbered rows of cells: lines, separated text, JSON, Parquet, a workbook."""

import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import Any

from explorer_core.errors import InputError
from explorer_core.imports import SLOW_IMPORT
from explorer_core.limits import MAX_LINE_CHARACTERS, FileLimits
from explorer_core.text.normalize import as_written
from explorer_core.text.tables import cells
from explorer_core.text.tables.cells import Record, numbered
from explorer_core.text.tables.lines import Sheet, check, read_text, unpack

FORMS = (
    "The forms that are read are text separated by tabs, commas, semicolons or “|”, JSON Lines, "
    "Parquet, an .xlsx workbook and, in a command, two line-aligned files."
)


def open_sheet(
    content: bytes, name: str, expect_table: bool, encoding: str, limits: FileLimits
) -> Sheet:
    """Unless a table is expected, or the name or the content shows one, the file is plain lines."""
    content = unpack(content, name, limits)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, name, limits)
    if content.startswith(b"PAR1\x15"):
        return _parquet(content, name, limits)
    text = read_text(content, name, encoding, limits)
    lines, suffix = text.lines, PurePath(name.lower().removesuffix(".gz")).suffix
    first = next(filter(str.strip, lines), "").lstrip()
    if not first:
        raise InputError(f"{name} has no usable rows: it is empty.")
    if suffix in (".jsonl", ".ndjson", ".json") or (expect_table and first.startswith('{"')):
        return _json_lines(text)
    if re.match(r"<(\?xml|!DOCTYPE|tmx|xliff)\b", first) or suffix in (".xml", ".tmx", ".xliff"):
        raise InputError(f"{name} is XML, which is not read. {FORMS}")
    if not (expect_table or suffix in (".csv", ".tsv") or cells.is_plainly_a_table(lines)):
        return text
    stated = re.fullmatch(r'"?sep=(.)"?\1*', lines[0], re.IGNORECASE)
    separator = stated[1] if stated else cells.find_separator(lines)
    form = f"{cells.SEPARATORS.get(separator, f'“{separator}”')}-separated text"
    form = "a table of one column" if separator == cells.ONE_COLUMN else form
    # Only CSV insists on its quoting: elsewhere a sentence may well begin with a quotation mark.
    is_csv = suffix == ".csv" or separator != cells.ONE_COLUMN
    quoted = cells.is_quoted(lines, separator if is_csv else "\t")
    records = partial(cells.records, lines, separator, quoted, 1 if stated else 0)
    return replace(text, form=form, records=records, separator=separator)


def aligned(x: Sheet, y: Sheet) -> Sheet:
    """Two files' lines as two columns. Empty lines at the end of either do not count."""
    for lines in (x.lines, y.lines):
        while lines and not as_written(lines[-1]):
            lines.pop()
    notes, pairs = [*x.notes, *y.notes], partial(zip, x.lines, y.lines)
    if len(x.lines) != len(y.lines):
        raise InputError(
            f"{x.name} has {len(x.lines):,} lines and {y.name} has {len(y.lines):,}. "
            f"Line-aligned files need the same number. {' '.join(notes)}"
        )
    form, guessed = f"the sources of {y.name}", x.guessed or y.guessed
    encoding = " and ".join(dict.fromkeys([x.encoding, y.encoding]))
    return Sheet(x.name, form, lambda: numbered(pairs()), notes, x.lines, encoding, guessed)


def _fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Nested values, named by their path: "translation.en", "references.2"."""
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _fields(inner, f"{path}.{name}" if path else str(name))
    else:
        yield path, _cell_text(value)


def _keys(objects: Iterable[dict[str, str]]) -> list[str]:
    fullest = sorted(objects, key=len, reverse=True)  # one that lacks a field sets no order
    return list(dict.fromkeys(key for fields in fullest for key in fields))


def _json_object(line: str) -> dict[str, str] | None:
    try:
        value = json.loads(line, parse_float=str, parse_int=str)  # numbers stay as written
        return dict(_fields(value)) if isinstance(value, dict) else None
    except (ValueError, RecursionError):
        return None


def _json_lines(text: Sheet) -> Sheet:
    short = (line for line in text.lines if 0 < len(line) <= MAX_LINE_CHARACTERS)
    objects = filter(None, map(_json_object, islice(short, cells.SNIFFED_LINES)))
    if not (keys := _keys(objects)):
        raise InputError(
            f"{text.name} is not JSON Lines, which has one whole object on each line, of up to "
            f"{MAX_LINE_CHARACTERS:,} characters."
        )

    def records() -> Iterator[Record]:
        yield Record(0, keys)
        for number, line in enumerate(text.lines, 1):
            if not line.strip():
                yield Record(number, [])
            elif len(line) > MAX_LINE_CHARACTERS:
                yield Record(number, [], cells.TOO_LONG)
            elif fields := _json_object(line):
                yield Record(number, [fields.get(key, "") for key in keys])
            else:
                yield Record(number, [], "it is not a JSON object with fields")

    return replace(text, form="JSON Lines", records=records, has_keys=True)


def _parquet(content: bytes, name: str, limits: FileLimits) -> Sheet:
    with SLOW_IMPORT:
        from pyarrow import ArrowException, parquet

    rows, size = list[dict[str, str]](), 0
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check(name, limits, sum(group.total_byte_size for group in groups), file.metadata.num_rows)
        for batch in file.iter_batches(64):  # a value that repeats is stored only once
            check(name, limits, size := size + batch.nbytes)
            rows += [dict(_fields(row)) for row in batch.to_pylist()]
    except (ArrowException, OSError, UnicodeError, OverflowError):
        raise InputError(f"{name} is a damaged Parquet file.") from None
    keys = _keys(rows[: cells.SNIFFED_LINES])
    table = [keys, *([row.get(key, "") for key in keys] for row in rows)]
    return Sheet(name, "Parquet", lambda: numbered(table, 0), has_keys=True)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet keeps
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def _workbook(content: bytes, name: str, limits: FileLimits) -> Sheet:
    """The first visible sheet that holds anything."""
    with SLOW_IMPORT:
        import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check(name, limits, sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some programs state too few rows
                rows = list(islice(sheet.values, limits.lines + 1))
                if any(value is not None for row in rows for value in row):
                    break
        check(name, limits, lines=len(rows))
    except InputError:
        raise
    except Exception:  # each damaged part fails in its own way
        raise InputError(
            f"{name} is an archive, or a workbook that is damaged, locked or not .xlsx. "
            "Save it as .xlsx, CSV or TSV."
        ) from None
    notes = []
    if others := [f"“{other.title}”" for other in visible if other is not sheet]:
        notes.append(
            f"Only the first sheet is read. To read {' or '.join(others)}, move it to the front."
        )
    if any(not isinstance(value, str | None) for row in rows for value in row):
        notes.append(
            "Numbers and dates are read by their value, as 7 or 2026-12-25, however the sheet "
            "shows them. Format their cells as text to keep another spelling."
        )
    # A workbook spells the first half of a Windows line break as _x000D_.
    table = [[_cell_text(value).replace("_x000D_", "") for value in row] for row in rows]
    return Sheet(name, f"the sheet “{sheet.title}” of a workbook", lambda: numbered(table), notes)
