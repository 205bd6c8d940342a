"""Which columns hold the source, the target and a score, and where the table's body begins."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from explorer_core.errors import InputError
from explorer_core.limits import MAX_COLUMNS
from explorer_core.text.normalize import as_written
from explorer_core.text.tables import headings
from explorer_core.text.tables.cells import ONE_COLUMN, SNIFFED_LINES, TITLE_LINES, Record
from explorer_core.text.tables.sheets import Sheet

# What a reader is after. "any" takes targets if there are some, and "candidates" scores too.
Want = Literal["sources", "any", "pairs", "candidates"]


@dataclass(frozen=True)
class Layout:
    """Columns count from 0."""

    top: Record  # the header, or else the table's first row
    has_header: bool
    filled: tuple[int, ...]  # the columns that hold anything
    source: int | None = None
    targets: tuple[int, ...] = ()  # several are references for one source
    score: int | None = None
    doubt: str = ""  # why the user must choose
    chosen: bool = False  # by the user

    def label(self, column: int) -> str:
        """Its number, and its heading or its first cell."""
        cell = _cell(self.top, column)
        return f"{column + 1} {quoted(cell, 30)}" if cell else str(column + 1)


def quoted(text: str, most: int = 60) -> str:
    return f"“{text[:most]}…”" if len(text) > most else f"“{text}”"


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def find_layout(sheet: Sheet, want: Want, columns: Sequence[str] = ()) -> Layout:
    """``columns`` are the user's source, target and score: headings, or numbers from 1."""
    head = _head(sheet)
    if sheet.is_plain or not head:
        return Layout(Record(1, []), has_header=False, filled=(0,), source=0)
    filled = _filled_columns(sheet, head)
    if not all(column.isdecimal() for column in columns):
        layout = _by_heading(sheet, head, filled, columns)
    else:
        layout = _guess(sheet, head, filled, want)
        if columns:
            layout = _choose(layout, [int(column) - 1 for column in columns], sheet.name)
    targets = layout.targets[: {"sources": 0, "pairs": None}.get(want, 1)]
    return replace(layout, targets=targets, score=layout.score if want == "candidates" else None)


def _cell(record: Record, column: int) -> str:
    return record.cells[column] if column < len(record.cells) else ""


def _used(record: Record) -> list[int]:
    return [column for column, cell in enumerate(record.cells) if cell]


def _head(sheet: Sheet) -> list[Record]:
    """The first records that hold anything, tidied."""
    records = (record for record in sheet.records() if not record.is_empty())
    head = []
    for line, cells, _ in islice(records, SNIFFED_LINES):
        if "".join(cells[MAX_COLUMNS:]).strip():
            raise InputError(f"{sheet.name} is over the limit of {MAX_COLUMNS} columns.")
        head.append(Record(line, [as_written(cell[:100]) for cell in cells[:MAX_COLUMNS]]))
    return [record for record in head if _used(record)]


def _filled_columns(sheet: Sheet, head: list[Record]) -> tuple[int, ...]:
    """In separated text, cells beyond the usual width are a fault of their row, not a column."""
    rows = [used for used in map(_used, head) if len(used) > 1] or list(map(_used, head))
    ends = Counter(used[-1] for used in rows)
    last = max(ends, key=lambda end: (ends[end], -end)) if sheet.separator else max(ends)
    return tuple(sorted({column for used in rows for column in used if column <= last}))


def _headed(header: Record, filled: tuple[int, ...]) -> Layout:
    return Layout(header, has_header=True, filled=tuple(sorted({*filled, *_used(header)})))


def _choose(layout: Layout, columns: Sequence[int], name: str) -> Layout:
    if len(columns) > 3:
        raise InputError("Choose at most three columns: the source, the target and a score.")
    width = max(len(layout.top.cells), layout.filled[-1] + 1)
    if absent := [column + 1 for column in columns if not 0 <= column < width]:
        raise InputError(f"{name} has no column {absent[0]}. Its columns are {listing(layout)}.")
    source, *rest = columns
    score = rest[1] if rest[1:] else None
    return replace(
        layout, source=source, targets=tuple(rest[:1]), score=score, doubt="", chosen=True
    )


def listing(layout: Layout, columns: Sequence[int] = (), most: int = 12) -> str:
    columns = columns or layout.filled
    rest = f" and {len(columns) - most} more" if len(columns) > most else ""
    return ", ".join(map(layout.label, columns[:most])) + rest


def _by_heading(
    sheet: Sheet, head: list[Record], filled: tuple[int, ...], columns: Sequence[str]
) -> Layout:
    wanted = [headings.key(column) or column for column in columns]
    for record in head[:TITLE_LINES]:
        at = {str(column + 1): column for column in filled}
        for column in reversed(_used(record)):
            cell = record.cells[column]
            names = (cell, cell.rpartition(".")[2]) if sheet.has_keys else (cell,)
            at |= {headings.key(name) or name: column for name in names}
        if set(wanted) <= at.keys():
            return _choose(_headed(record, filled), [at[name] for name in wanted], sheet.name)
    raise InputError(
        f"{sheet.name} has no header row with the columns {', '.join(columns)}. "
        f"Its columns are {listing(_guess(sheet, head, filled, 'any'))}."
    )


def _guess(sheet: Sheet, head: list[Record], filled: tuple[int, ...], want: Want) -> Layout:
    if sheet.separator == ONE_COLUMN or (len(filled) == 1 and not sheet.has_keys):
        return _one_column(head, filled)
    first = next(
        index for index, record in enumerate(head) if len(_used(record)) > 1 or sheet.has_keys
    )
    for index in range(first, 1 if sheet.has_keys else min(len(head), TITLE_LINES)):
        if headings.names_a_pair(head[index].cells) and _may_be_header(head, index):
            return _by_roles(_headed(head[index], filled), want)
    top, body = head[first], head[first + 1 :]
    known = [at for at, kind in enumerate(headings.kinds(top.cells)) if kind not in ("", "id")]
    is_over_sentences = any(_mostly(body, column, lambda cell: " " in cell) for column in known)
    if sheet.has_keys or is_over_sentences or _is_over_numbers(top, body):
        return _by_position_under(_headed(top, filled), want)
    layout = Layout(top, has_header=False, filled=filled)
    if known:  # in a list of words, "date" is a word
        return replace(layout, doubt=f"line {top.line} may be a header or a pair")
    return _by_position(layout, head[first:])


def _one_column(head: list[Record], filled: tuple[int, ...]) -> Layout:
    """Further down a list of words, "Date" is a word."""
    for index, record in enumerate(head[:3]):
        is_set_apart = index == 0 or record.line > head[index - 1].line + 1
        if is_set_apart and headings.roles(headings.kinds([_cell(record, filled[0])]))["source"]:
            return Layout(record, has_header=True, filled=filled, source=filled[0])
    return Layout(head[0], has_header=False, filled=filled, source=filled[0])


def _may_be_header(head: list[Record], index: int) -> bool:
    """Below the first row, languages are headings only under a title or an empty line."""
    record, above = head[index], head[:index]
    return (
        all(len(_used(title)) < len(_used(record)) for title in above)
        or record.line > above[-1].line + 1
        or {"source", "target"} <= set(headings.kinds(record.cells))
    )


def _by_roles(layout: Layout, want: Want) -> Layout:
    kinds = headings.kinds(layout.top.cells)
    claims = headings.roles(kinds, candidates=want == "candidates")
    sources, targets = claims["source"], claims["target"]
    if len(sources) > 1:
        return replace(layout, doubt="more than one heading could be the source's")
    are_references = want != "candidates" and {kinds[at] for at in targets} == {"reference"}
    if len(targets) > 1 and want != "sources" and not are_references:
        return replace(layout, doubt="more than one heading could be the target's")
    if not targets and not claims["score"]:
        return _by_position_under(layout, want)
    score = next(iter(claims["score"]), None)
    return replace(layout, source=sources[0], targets=tuple(targets), score=score)


def _by_position_under(layout: Layout, want: Want) -> Layout:
    """Under headings that we do not all know: the source first, if nothing speaks against it."""
    kinds = headings.kinds(layout.top.cells)
    named = [at for at in layout.filled if _cell(layout.top, at) and kinds[at] != "id"]
    scores = [at for at in named if kinds[at] == "score"]
    texts = [at for at in named if at not in scores]
    if (
        not 0 < len(texts) <= 2
        or (texts[0] in headings.roles(kinds)["target"] and kinds[texts[0]] != "language")
        or any(kinds[at] in ("source", "text") for at in texts[1:])
    ):
        return replace(layout, doubt="its headings do not say which are the source and the target")
    return replace(
        layout, source=texts[0], targets=tuple(texts[1:]), score=next(iter(scores), None)
    )


def _by_position(layout: Layout, rows: list[Record]) -> Layout:
    """The first two columns, unless one holds ids or dates, or a later one holds sentences."""
    source, target, *rest = layout.filled
    if rest and (
        _mostly(rows, source, lambda cell: _has_digit(cell) and " " not in cell)
        or _mostly(rows, target, str.isdecimal)
        or any(_mostly(rows, at, lambda cell: " " in cell and not _has_digit(cell)) for at in rest)
    ):
        return replace(layout, doubt="it has no header that tells them apart")
    has_scores = rest and any(number(_cell(row, rest[0])) is not None for row in rows)
    return replace(layout, source=source, targets=(target,), score=rest[0] if has_scores else None)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _mostly(rows: list[Record], column: int, test: Callable[[str], bool]) -> bool:
    return sum(test(_cell(row, column)) for row in rows) > len(rows) / 2


def _is_over_numbers(top: Record, body: list[Record]) -> bool:
    """Whatever it says, a row is a header if it has words where all the others have numbers."""
    full = [row for row in body if len(_used(row)) > 1]
    return len(full) > 3 and any(
        not _has_digit(top.cells[column]) and all(_has_digit(_cell(row, column)) for row in full)
        for column in _used(top)
    )
