"""Which source tokens each output token depends on, asked of the model itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from explorer_core.decoding.scoring import forced_log_probs, pair_of, replay
from explorer_core.models.base import pad
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.trace import Array, Trace

Progress = Callable[[float], object]


def attribute(model: Model, trace: Trace) -> dict[str, Array]:
    """Two [step, source] maps of ``trace``'s output under the unedited model."""
    return {
        "gradient_times_input": gradient_times_input(model, trace),
        "leave_one_out": leave_one_out(model, trace),
    }


@dataclass(frozen=True)
class _ScaleEmbeddings:
    """The gradient with respect to ``scale`` [row, source], at 1, is gradient × input."""

    scale: Tensor

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return value * self.scale[..., None] if site == "encoder.embedding" else value


def _chunks(model: Model, count: int, tokens_each: int, progress: Progress) -> Iterable[range]:
    size = max(model.network.batch_tokens // 2 // tokens_each, 1)
    for first in range(0, count, size):
        progress(first / count)
        yield range(first, min(first + size, count))


@torch.enable_grad()
def gradient_times_input(model: Model, trace: Trace, progress: Progress = float) -> Array:
    """[step, source]: ∂ log p(output token) / ∂ embedding · embedding."""
    source, target = pair_of(model, trace)
    rows = []
    # One copy of the source for each step, so that one backward pass gives all their gradients.
    for steps in _chunks(model, len(target), len(source) + len(target), progress):
        scale = torch.ones(len(steps), len(source), requires_grad=True)
        batch = pad([source] * len(steps)), pad([target[: steps.stop]] * len(steps))
        log_probs = forced_log_probs(model.network, *batch, Probe([_ScaleEmbeddings(scale)]))
        rows.append(torch.autograd.grad(log_probs.diagonal(steps.start).sum(), scale)[0])
    return torch.cat(rows).numpy()


def leave_one_out(model: Model, trace: Trace, progress: Progress = float) -> Array:
    """[step, source]: how far log p falls when that token is deleted. The end token stays: 0."""
    source, target = pair_of(model, trace)
    (whole,) = replay(model.network, [(source, target)])
    drops = np.zeros((len(target), len(source)), np.float32)
    for positions in _chunks(model, len(source) - 1, len(source) + len(target), progress):
        pairs = [([*source[:at], *source[at + 1 :]], target) for at in positions]
        for at, result in zip(positions, replay(model.network, pairs), strict=True):
            drops[:, at] = whole.log_probs - result.log_probs
    return drops
