"""Which columns hold the source, the target and a score, and where the table's body begins."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from explorer_core.errors import InputError
from explorer_core.limits import MAX_COLUMNS
from explorer_core.text.normalize import as_written
from explorer_core.text.tables import headings
from explorer_core.text.tables.cells import SNIFFED_LINES, TITLE_LINES, Record
from explorer_core.text.tables.lines import PLAIN, Sheet
from explorer_core.text.tables.table import number, quoted

# What a reader is after. "any" takes targets if there are some, and "candidates" scores too.
Want = Literal["sources", "any", "pairs", "candidates"]
_LABEL = re.compile(r"|[^\W\d][\w /()#-]*:?")  # what could be a heading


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

    def label(self, column: int, most: int = 30) -> str:
        """Its number, and its heading or its first cell."""
        cell = self.top.cell(column)
        return f"{column + 1} {quoted(cell, most)}" if cell else str(column + 1)

    def listing(self, columns: Sequence[int] = (), most: int = 12) -> str:
        columns = columns or self.filled
        rest = f" and {len(columns) - most} more" if len(columns) > most else ""
        return ", ".join(map(self.label, columns[:most])) + rest


def find_layout(sheet: Sheet, want: Want, columns: Sequence[str] = ()) -> Layout:
    """``columns`` are the user's source, target and score: headings, or numbers from 1."""
    head = _head(sheet)
    if sheet.form == PLAIN or not head:
        return Layout(Record(1, []), has_header=False, filled=(0,), source=0)
    layout = _guess(sheet, head, want)
    if columns:
        layout = _choose(sheet, head, layout, columns)
    targets = layout.targets[: {"sources": 0, "pairs": None}.get(want, 1)]
    return replace(layout, targets=targets, score=layout.score if want == "candidates" else None)


def _head(sheet: Sheet) -> list[Record]:
    """The first records that hold anything, tidied."""
    records = (record for record in sheet.records() if not record.is_empty())
    head = []
    for line, cells, _ in islice(records, SNIFFED_LINES):
        if "".join(cells[MAX_COLUMNS:]).strip():
            raise InputError(f"{sheet.name} is over the limit of {MAX_COLUMNS} columns.")
        head.append(Record(line, [as_written(cell[:100]) for cell in cells[:MAX_COLUMNS]]))
    return [record for record in head if record.used()]


def _choose(sheet: Sheet, head: list[Record], layout: Layout, columns: Sequence[str]) -> Layout:
    """A heading among ``columns`` makes its row the header."""
    if len(columns) > 3:
        raise InputError("Choose at most three columns: the source, the target and a score.")
    wanted = [headings.key(column) or column for column in columns]
    for record in head[:TITLE_LINES]:
        at: dict[str, int] = {}
        for column, cell in reversed(list(enumerate(record.cells))):
            names = (cell, cell.rpartition(".")[2]) if sheet.has_keys else (cell,)
            at |= {headings.key(name) or name: column for name in names}
        at |= {str(column + 1): column for column in (*layout.filled, *record.used())}
        if set(wanted) <= at.keys():
            if not all(map(str.isdecimal, wanted)):
                layout = _headed(record, layout.filled)
            source, *rest = (at[name] for name in wanted)
            layout = replace(layout, source=source, targets=tuple(rest[:1]), doubt="", chosen=True)
            return replace(layout, score=rest[1] if rest[1:] else None)
    raise InputError(f"{sheet.name} has no columns {','.join(columns)}, but {layout.listing()}.")


def _headed(header: Record, filled: tuple[int, ...]) -> Layout:
    return Layout(header, has_header=True, filled=tuple(sorted({*filled, *header.used()})))


def _guess(sheet: Sheet, head: list[Record], want: Want) -> Layout:
    rows = head if sheet.has_keys else [row for row in head if len(row.used()) > 1] or head
    # In separated text, cells beyond the usual width are a fault of their row, not a column.
    ends = Counter(row.used()[-1] for row in rows)
    last = max(ends, key=lambda end: (ends[end], -end)) if sheet.separator else max(ends)
    filled = tuple(sorted({at for row in rows for at in row.used() if at <= last}))
    top, *body = rows
    if header := top if sheet.has_keys else _known_header(head, len(filled)):
        return _by_headings(_headed(header, filled), want)
    is_known = any(kind not in ("", "id") for kind in headings.kinds(top.cells))
    is_over_numbers = len(body) > 3 and _stands_out(top, body, r"\d", 0.95)
    is_odd = all(map(_LABEL.fullmatch, top.cells)) and any(
        _stands_out(top, body, trait, 0.5) for trait in (" ", "[.?!。]$", r"\d")
    )
    if len(filled) > 1 and (is_over_numbers or (is_known and is_odd)):
        return _by_headings(_headed(top, filled), want)
    layout = Layout(top, has_header=False, filled=filled)
    if len(filled) > 1 and (is_known or is_odd or _is_spelt_apart(top, body)):  # "date" is a word
        return replace(layout, doubt=f"line {top.line} may be a header or a pair")
    return _by_position(layout, rows)


def _known_header(head: list[Record], width: int) -> Record | None:
    """Below the first row, known words are headings only under a title or an empty line."""
    for index, record in enumerate(head[: TITLE_LINES if width > 1 else 3]):
        kinds = headings.kinds(record.cells)
        if (headings.names_a_pair(record.cells) if width > 1 else headings.roles(kinds)[0]) and (
            all(len(title.used()) < len(record.used()) for title in head[:index])
            or record.line > head[index - 1].line + 1
            or {"source", "target"} <= set(kinds)
        ):
            return record
    return None


def _share(rows: list[Record], column: int, pattern: str) -> float:
    return sum(bool(re.search(pattern, row.cell(column))) for row in rows) / max(len(rows), 1)


def _stands_out(top: Record, body: list[Record], trait: str, share: float) -> bool:
    """Whether ``top`` lacks a pattern in a column where more than that share of the body has it."""
    return any(
        not _share([top], at, trait) and _share(body, at, trait) > share for at in top.used()
    )


def _is_spelt_apart(top: Record, body: list[Record]) -> bool:
    """Whether each cell differs from those below in its case or an underscore, or is a digit."""
    traits = ("^[A-Z]", "^[a-z]", "^[^_]*$", r"\D")
    if len(body) < 3 or not all(_LABEL.fullmatch(cell) or cell in ("0", "1") for cell in top.cells):
        return False
    return all(
        any(not _share([top], at, trait) and _share(body, at, trait) > 0.9 for trait in traits)
        for at in top.used()
    )


def _by_headings(layout: Layout, want: Want) -> Layout:
    kinds = headings.kinds(layout.top.cells)
    sources, targets, scores = headings.roles(kinds, candidates=want == "candidates")
    texts = [at for at in layout.top.used() if kinds[at] not in ("id", "score")]
    claimed = [at for at in sources if kinds[at] != "item"]  # "number, words" is left to right
    if len(texts) <= 2 and claimed in ([], texts[:1]) and targets in ([], texts[1:]):
        sources, targets = texts[:1], texts[1:]
    are_references = want != "candidates" and {kinds[at] for at in targets} == {"reference"}
    has_target = len(targets) == 1 or are_references or len(texts) == 1
    if len(sources) != 1 or not (has_target or (want == "sources" and targets)):
        return replace(layout, doubt="its headings do not say which are the source and the target")
    return replace(layout, source=sources[0], targets=(*targets,), score=next(iter(scores), None))


def _by_position(layout: Layout, rows: list[Record]) -> Layout:
    """The first two columns, unless one holds ids or dates, or a later one holds sentences."""
    source, targets, rest = layout.filled[0], layout.filled[1:2], layout.filled[2:]
    signs = [(source, r"^\S*\d\S*$"), *((at, r"^\d+$") for at in targets)]
    signs += [(at, r"^\D* \D*$") for at in rest]
    if rest and any(_share(rows, *sign) > 0.5 for sign in signs):
        return replace(layout, doubt="it has no header that tells them apart")
    has_scores = rest and any(number(row.cell(rest[0])) is not None for row in rows)
    return replace(layout, source=source, targets=targets, score=rest[0] if has_scores else None)
