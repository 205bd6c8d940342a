"""What the probes saw along one hypothesis, gathered into a trace's arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch

from explorer_core.models.base import Network, pad, shifted_right
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.trace import Array

_ALONG_THE_SOURCE = {"encoder": ("time", "query", "key"), "cross": ("key",)}


def _frozen(values: Array) -> Array:
    values.flags.writeable = False  # traces are cached and shared between visitors
    return values


@torch.inference_mode()
def forced_pass(
    network: Network, source: Sequence[int], target: Sequence[int], probe: Probe
) -> None:
    """Take ``probe`` along one output, with all of its steps at once."""
    network.step(network.start(pad([source]), probe), shifted_right(pad([target])), probe)


def arrays(probe: Probe) -> dict[str, Array]:
    """Site -> all that ``probe`` saw there, [row, ...]."""
    return {
        site: (next(iter(seen.values())) if len(seen) == 1 else probe.whole(site)).numpy()
        for site, seen in probe.seen.items()
    }


def gather(probes: Sequence[Probe]) -> dict[str, Array]:
    """Join each site along time, for the first row."""
    return of_rows(list(map(arrays, probes)), [0] * len(probes))


def of_rows(passes: Sequence[Mapping[str, Array]], rows: Sequence[int]) -> dict[str, Array]:
    """Join each site along time, for the hypothesis that stands in those rows, pass by pass."""
    pieces: dict[str, list[Array]] = defaultdict(list)
    for seen, row in zip(passes, rows, strict=False):
        for site, values in seen.items():
            pieces[site].append(values[row])
    return {site: _frozen(_along_time(values)) for site, values in pieces.items()}


def without_padding(found: Mapping[str, Array], sites: Sites, length: int) -> dict[str, Array]:
    """Cut every axis that runs along the source to its own ``length``."""
    cut = {}
    for site, values in found.items():
        axes = sites.all[site].axes[1:]
        axes = ("time", "unit") if axes == ("unit",) else axes  # gathered token by token
        padded = _ALONG_THE_SOURCE.get(site.partition(".")[0], ())
        kept = values[tuple(slice(length if axis in padded else None) for axis in axes)]
        cut[site] = values if kept.shape == values.shape else _frozen(kept.copy())
    return cut


def _along_time(values: list[Array]) -> Array:
    first, last = values[0], values[-1]
    if first.ndim == 1:
        return np.array(values)
    if len(values) == 1:
        # A view would keep a batch's other rows alive. With none, a copy only doubles the memory.
        is_only_row = isinstance(first.base, np.ndarray) and first.base.size == first.size
        return first if is_only_row else first.copy()
    if first.shape == last.shape:
        return np.concatenate(values, axis=-2)
    # Masked self-attention sees one more key at each step. The keys to come get zero.
    square = np.zeros((len(last), len(values), len(values)), last.dtype)
    for step, row in enumerate(values):
        square[:, step, : step + 1] = row[:, 0]
    return square


def log_probs(values: Iterable[float]) -> Array:
    return _frozen(np.fromiter(values, np.float32))


def chances(steps: Iterable[torch.Tensor]) -> Array:
    return _frozen(torch.stack(list(steps)).float().numpy())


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


def first_state(found: Mapping[str, Array], sites: Sites) -> dict[str, Array]:
    """What a recurrent decoder carries -> [cell, unit], before its first step."""
    entering = {"state": "previous", "cell": "previous_cell"}
    first = {}
    for name in sites.cell.carried if sites.cell else ():
        cells = [f"decoder.{cell}.{entering[name]}" for cell in sites.cells["decoder"]]
        if all(site in found for site in cells):
            first[name] = _frozen(np.stack([found[site][0] for site in cells]))
    return first


def contexts(found: Mapping[str, Array]) -> Array:
    """[..., step, dim], with the layers joined"""
    layers = [values for site, values in found.items() if site.startswith("context.")]
    return _frozen(np.concatenate(layers, axis=-1))
