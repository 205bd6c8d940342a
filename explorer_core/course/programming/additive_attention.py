"""Exercise 2: the attention of ``models/bahdanau.py``, at every step of ``date-attention``."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from explorer_core.course.programming.exercise import Exercise, Function, Mistakes, random_tensors
from explorer_core.models.bahdanau import Bahdanau
from explorer_core.models.base import State
from explorer_core.probe import Probe

MISTAKES = {
    "softmax over the wrong axis": "Your weights sum to 1 over the batch. They must do so over "
    "the source tokens.",
    "softmax missing": "You use the scores themselves as weights.",
    "tanh missing": "Without tanh, the query adds the same number to every score, and the softmax "
    "takes it out again.",
    "query ignored": "Your scores do not depend on s, so every step looks at the same tokens.",
    "bias missing": "You leave out b.",
    "mean for sum": "Your context is divided by the number of tokens. The weights sum to 1.",
}


def equations(mistakes: Mistakes, s: Tensor, h: Tensor, p: SimpleNamespace) -> tuple[Tensor, ...]:
    """``s`` [batch, query] and ``h`` [batch, source, width] -> the weights and the context."""
    query = torch.zeros_like(s) if "query ignored" in mistakes else s
    total = (query @ p.W.T)[:, None] + h @ p.U.T + (0 if "bias missing" in mistakes else p.b)
    scores = (total if "tanh missing" in mistakes else torch.tanh(total)) @ p.v
    weights = scores.softmax(dim=0 if "softmax over the wrong axis" in mistakes else -1)
    weights = scores if "softmax missing" in mistakes else weights
    weighted = weights[..., None] * h
    return weights, weighted.mean(dim=1) if "mean for sum" in mistakes else weighted.sum(dim=1)


def _examples() -> list[tuple[Any, ...]]:
    s, h, W, U, b, v = random_tensors((2, 3), (2, 4, 6), (5, 3), (5, 6), (5,), (5,))
    return [(s, h, SimpleNamespace(W=W, U=U, b=b, v=v))]


class _StudentBahdanau(Bahdanau):
    function: Function
    weights: SimpleNamespace

    def attend(self, query: Tensor, state: State, probe: Probe, t: int) -> Tensor:
        weights, c = self.function(f"step {t}", query, state["h"][:, 0], self.weights)
        probe("cross.0.weights", weights[:, None, None], t)
        return probe("context.0", c[:, None], t).squeeze(1)


def _install(network: Bahdanau, function: Function) -> Bahdanau:
    W_s, W_y = network.W_s, network.W_y
    W = torch.cat([W_s.weight, W_y.weight], dim=1)
    weights = SimpleNamespace(W=W, U=network.U.weight, b=W_y.bias, v=network.v.data)
    network.__class__ = _StudentBahdanau
    vars(network).update(function=function, weights=weights)
    # The model adds these two up as its query, which so becomes [s; y], not yet projected.
    network.add_module("W_s", nn.ZeroPad1d((0, W_y.in_features)))
    network.add_module("W_y", nn.ZeroPad1d((W_s.in_features, 0)))
    return network


EXERCISE = Exercise(
    "date-attention", ("weights", "context"), equations, MISTAKES, _examples, _install
)
