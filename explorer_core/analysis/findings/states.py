"""A recurrent encoder's states, for many inputs at once. Units of all its cells stand in a row."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from explorer_core.analysis.cases import Ids
from explorer_core.decoding.generation import similar_lengths
from explorer_core.errors import InputError
from explorer_core.models.base import pad
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.trace import Array, Trace


def cells_of(model: Model) -> tuple[str, ...]:
    if not model.sites.cell:
        raise InputError(f"{model.name} has no recurrent units.")
    return model.sites.cells["encoder"]


def is_backward(cell: str) -> bool:
    return cell.startswith("backward")


def count(model: Model) -> int:
    return len(cells_of(model)) * model.sites.units["encoder"]


def reading_cells(cells: Sequence[str]) -> list[int]:
    """Those that read in the same direction as the first."""
    return [index for index, cell in enumerate(cells) if is_backward(cell) == is_backward(cells[0])]


def locate(model: Model, index: int) -> tuple[int, int]:
    """A place in that row -> the cell, and the unit within it."""
    return divmod(index, model.sites.units["encoder"])


def moves(model: Model, trace: Trace, index: int) -> Array:
    """[token]: how far that unit's state moves as it reads each one."""
    cell, unit = locate(model, index)
    state = trace.encoder_gates["state"][cell, :, unit]
    if is_backward(cells_of(model)[cell]):
        return np.abs(np.diff(state, append=0))
    return np.abs(np.diff(state, prepend=0))


@torch.no_grad()
def running(model: Model, sources: Sequence[Ids], name: str = "state") -> list[Tensor]:
    """For each source, one of the cells' sites: [token, cell, unit]."""
    sites = tuple(f"encoder.{cell}.{name}" for cell in cells_of(model))
    found: dict[int, Tensor] = {}
    for batch in similar_lengths(model.network.batch_tokens, list(map(len, sources))):
        probe = Probe(record=True, only=sites)
        model.network.start(pad([sources[index] for index in batch]), probe)
        values = torch.stack([probe.whole(site) for site in sites], dim=2)
        found |= {index: values[row, : len(sources[index])] for row, index in enumerate(batch)}
    return [found[index] for index in range(len(sources))]


def final(model: Model, sources: Sequence[Ids]) -> Tensor:
    """[source, cell * unit]: each cell's state once it has read everything."""
    cells = cells_of(model)
    last = [0 if is_backward(cell) else -1 for cell in cells]
    return torch.stack([one[last, range(len(cells))].flatten() for one in running(model, sources)])
