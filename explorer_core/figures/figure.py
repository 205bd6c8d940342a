"""A figure together with the numbers that it draws."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer_core.trace import Array

CsvRow = Mapping[str, object]
Spec = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    figure: Any  # Plotly's, a Vega-Lite specification, or Graphviz source
    numbers: Callable[[], Iterable[CsvRow]]  # worked out only if someone downloads them


def cell_records(
    rows: Sequence[str], columns: Sequence[str], quantities: Mapping[str, Array]
) -> Iterator[CsvRow]:
    """A record for each cell of arrays [row, column]. Labels repeat, so positions come too."""
    values = {name: array.astype(float).round(7).tolist() for name, array in quantities.items()}
    for row, column in np.ndindex(len(rows), len(columns)):
        place = {"row": row, "row label": rows[row], "column": column}
        numbers = {name: table[row][column] for name, table in values.items()}
        yield place | {"column label": columns[column]} | numbers
