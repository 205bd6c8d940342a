"""How far back into its input a recurrent encoder's gradient reaches."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from explorer_core.analysis.context import untrained
from explorer_core.models.base import Trainable, pad
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.text.dates import generator
from explorer_core.trace import Array

REACH = 100  # tokens
DIRECTIONS = 16


def long_input(last: str) -> str:
    """``REACH`` characters: generated dates, and then ``last``."""
    return " ".join([*(date.text for date in generator.generate(12, "dev")), last])[-REACH:]


def amplified(model: Model, gain: float) -> Model:
    """Give the untrained model with each cell's recurrent matrix U multiplied by ``gain``."""
    fresh = untrained(model)
    assert isinstance(fresh.network, Trainable)
    for name, weights in fresh.network.named_parameters():
        if name.endswith(".U.weight"):
            weights.mul_(gain)
    return fresh


@dataclass(frozen=True)
class _Nudge:
    zeros: Tensor  # [row, source, width]

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return value + self.zeros if site == "encoder.embedding" else value


@torch.enable_grad()
def by_distance(model: Model, text: str) -> Array:
    """[distance]: the norm of ∂c / ∂(the embedding that many tokens before the end).

    It is the root mean square, over random unit vectors u, of the norm of ∂(u · c) / ∂ embedding.
    Double precision, because a vanishing gradient soon leaves the range of single.
    """
    assert isinstance(model.network, Trainable)
    network = model.network.seeded(model.network.sizes).double().requires_grad_(False)
    network.load_state_dict(model.network.state_dict())
    source = pad([model.tokenizer.source(text).ids] * DIRECTIONS)
    zeros = torch.zeros(*source.shape, network.sizes.width, dtype=torch.double, requires_grad=True)
    probe = Probe([_Nudge(zeros)], record=True, only="encoder.context")
    network.start(source, probe)
    c = probe.seen["encoder.context"][0]
    u = torch.from_numpy(np.random.default_rng(0).normal(size=c.shape))
    (gradient,) = torch.autograd.grad((c * u / u.norm(dim=1, keepdim=True)).sum(), zeros)
    return gradient.square().sum(dim=-1).mean(dim=0).sqrt().flip(0).numpy()
