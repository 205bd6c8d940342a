"""What the probes saw along one hypothesis, gathered into a trace's arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch

from explorer_core.models.base import Sites
from explorer_core.probe import Probe
from explorer_core.trace import Array


def _frozen(values: Array) -> Array:
    values.flags.writeable = False  # traces are cached and shared between visitors
    return values


def gather(probes: Sequence[tuple[Probe, int]]) -> dict[str, Array]:
    """Join each site along time, taking from every probe the row given with it."""
    pieces: dict[str, list[Array]] = defaultdict(list)
    for probe, row in probes:
        for site, by_position in probe.seen.items():
            if len(by_position) == 1:
                (value,) = by_position.values()
                pieces[site].append(value.numpy()[row])
            else:  # a cell reading the source: one conversion is far quicker than one a token
                in_order = [by_position[at] for at in sorted(by_position)]
                pieces[site].append(torch.stack(in_order, dim=1).numpy()[row])
    return {site: _frozen(_along_time(values)) for site, values in pieces.items()}


def _along_time(values: list[Array]) -> Array:
    first, last = values[0], values[-1]
    if first.ndim == 1:
        return np.array(values)
    if len(values) == 1:
        return first.copy()
    if first.shape == last.shape:
        return np.concatenate(values, axis=-2)
    # Masked self-attention sees one more key at each step. The keys to come get zero.
    square = np.zeros((len(last), len(values), len(values)), last.dtype)
    for step, row in enumerate(values):
        square[:, step, : step + 1] = row[:, 0]
    return square


def log_probs(values: Iterable[float]) -> Array:
    return _frozen(np.fromiter(values, np.float32))


def _stacked(found: dict[str, Array], names: Sequence[str]) -> Array:
    """The sites become views of the stack, so that a trace holds each number once."""
    stack = _frozen(np.stack([found[name] for name in names]))
    found.update(zip(names, stack, strict=True))
    return stack


def weights(found: dict[str, Array], sites: Sites, kind: str) -> Array | None:
    """[layer, head, query, key]"""
    if kind not in sites.attention:
        return None
    layers = range(sites.attention[kind][0])
    return _stacked(found, [f"{kind}.{layer}.weights" for layer in layers])


def gates(found: dict[str, Array], sites: Sites, side: str) -> dict[str, Array]:
    """Name -> [cell, time, unit]"""
    return {
        gate: _stacked(found, [f"{side}.{cell}.{gate}" for cell in sites.cells[side]])
        for gate in sites.gates
    }


def contexts(found: Mapping[str, Array]) -> Array:
    """[..., step, dim], with the layers joined"""
    layers = [values for site, values in found.items() if site.startswith("context.")]
    return _frozen(np.concatenate(layers, axis=-1))
