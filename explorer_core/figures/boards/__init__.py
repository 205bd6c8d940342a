"""Boards: rows of large labelled cells, for text with numbers painted over it.

A heatmap suits many cells; a board, cells that must be read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from explorer_core.figures import style
from explorer_core.figures.figure import CsvRow, Figure, Spec


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # sets the colour
    note: str = ""  # a small second line
    hint: str = ""  # on hover, and for a screen reader
    send: object = None  # what a click reports
    mark: Literal["", "picked", "held"] = ""
    differs: bool = False  # a bar stands over it


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[Cell]
    limits: tuple[float, float] = (0, 1)
    size: int = 14  # of its text, in pixels
    height: int = 0  # in pixels, where it should be taller than its text needs


@dataclass(frozen=True)
class Block:
    rows: Sequence[Row]
    title: str = ""


def heading(label: str, texts: Sequence[str], size: int = 14) -> Row:
    return Row(label, [Cell(text) for text in texts], size=size)


def _drawn(cell: Cell, limits: tuple[float, float]) -> Spec:
    drawn = {name: part for name, part in vars(cell).items() if part not in ("", None)}
    if not cell.differs:
        del drawn["differs"]
    if drawn.pop("value", None) is not None and cell.value is not None:
        drawn["fill"], drawn["ink"] = style.shade(cell.value, limits)
    return drawn


def _height(block: Block) -> int:
    """About how many pixels ``board.js`` gives a block."""
    notes = (17 if any(cell.note for cell in row.cells) else 3 for row in block.rows)
    texts = (round(1.3 * row.size) + note for row, note in zip(block.rows, notes, strict=True))
    rows = (max(text, row.height) + 2 for text, row in zip(texts, block.rows, strict=True))
    return sum(rows) + (36 if block.title else 8)


def board(blocks: Sequence[Block], widest: int = 90) -> Figure:
    """Draw blocks whose columns share the room, up to ``widest`` pixels each, or else scroll."""

    def drawn(row: Row) -> Spec:
        return vars(row) | {"cells": [_drawn(cell, row.limits) for cell in row.cells]}

    def numbers(_: object) -> Iterator[CsvRow]:
        for block in blocks:
            for row in block.rows:
                for column, cell in enumerate(row.cells):
                    value = None if cell.value is None else round(float(cell.value), 7)
                    place = {"part": block.title, "row": row.label, "column": column}
                    yield place | {"text": cell.text, "value": value}

    data = [{"title": block.title, "rows": list(map(drawn, block.rows))} for block in blocks]
    height = sum(map(_height, blocks))
    about = ", ".join(row.label for row in blocks[0].rows if row.label)
    return Figure("board", {"blocks": data, "widest": widest}, numbers, about, height + 40)
