"""A recurrent cell's units: in what order to show them, and one update worked through."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer_core.imports import imported
from explorer_core.models.cells import Cell
from explorer_core.trace import Array, Trace, recorded_under


def memory(cell: type[Cell], gates: Mapping[str, Array]) -> Array | None:
    """Gates [time, unit] -> [unit]: the tokens that a value lasts, where a gate decides that."""
    replaced = cell.replaced(gates)
    return None if replaced is None else 1 / np.maximum(replaced.mean(axis=0), 1e-3)


def unit_order(cell: type[Cell], gates: Mapping[str, Array], by: str) -> list[int]:
    """Most "variance" first, longest "memory" first, or side by side by "similarity"."""
    if by == "similarity":
        hierarchy = imported("scipy.cluster.hierarchy")
        order = hierarchy.leaves_list(hierarchy.linkage(gates["state"].T, "average"))
    else:
        lasts = memory(cell, gates) if by == "memory" else None
        order = np.argsort(-(gates["state"].var(axis=0) if lasts is None else lasts), stable=True)
    return [int(unit) for unit in order]


@dataclass(frozen=True)
class WorkedUnit:
    """One unit at one token."""

    recorded: Mapping[str, Any]  # site -> its number, or a tuple of one for each gate
    by_formula: Mapping[str, float]  # gate -> what its equation gives; an edit may overrule that


def work_unit(kind: type[Cell], trace: Trace, cell: str, token: int, unit: int) -> WorkedUnit:
    """``cell`` is a site such as "encoder.backward"."""
    sites = recorded_under(trace, cell)
    units = sites["state"].shape[-1]
    found = {name: values[token, unit::units].tolist() for name, values in sites.items()}
    numbers = {name: tuple(some) if len(some) > 1 else some[0] for name, some in found.items()}
    return WorkedUnit(
        numbers, {name: gate.value(numbers) for name, gate in kind.about.gates.items()}
    )


def cell_title(cell: str) -> str:
    """ "backward1" -> "← layer 1" """
    arrow, layer = "←" if cell.startswith("backward") else "→", cell.partition("ward")[2]
    return f"{arrow} layer {layer}" if layer else arrow
