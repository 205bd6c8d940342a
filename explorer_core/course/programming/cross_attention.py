"""Exercise 3: the cross-attention of ``models/multi_head.py``, in ``date-transformer``."""

from types import SimpleNamespace
from typing import Any, cast

from torch import Tensor

from explorer_core.course.programming.exercise import Exercise, Function, Mistakes, random_tensors
from explorer_core.models.multi_head import CrossAttention, Pass
from explorer_core.models.transformer import DecoderLayer, Transformer

MISTAKES = {
    "√d missing": "Your scores are not divided by √d, so the softmax is too sharp.",
    "√width for √d": "You divide by the root of the whole width. d is the size of one head.",
    "d for √d": "You divide the scores by d, and not by its root.",
    "softmax over the wrong axis": "Your weights sum to 1 over the queries. They must do so over "
    "the keys.",
    "softmax over the heads": "Your weights sum to 1 over the heads, and not over the keys.",
    "keys taken from the decoder": "K comes from the decoder. K and V must come from the encoder.",
    "values taken from the decoder": "V comes from the decoder. It must come from the encoder.",
    "queries taken from the encoder": "Q comes from the encoder, so the decoder asks nothing.",
    "heads split without a transpose": "Reshaping straight to [batch, head, time, d] mixes the "
    "tokens. Reshape to [batch, time, head, d], and then swap the two axes.",
    "heads joined without a transpose": "Swap head and time back before you join the heads.",
    "W_O missing": "The joined heads never go through W_O.",
    "weights transposed": "For a batch of rows, W y is y @ W.T. You compute y @ W.",
}
_NAMES = ("W_Q", "W_K", "W_V", "W_O")


def equations(
    mistakes: Mistakes, y: Tensor, memory: Tensor, p: SimpleNamespace, heads: int
) -> tuple[Tensor, ...]:
    """``y`` [batch, step, width] and ``memory`` [batch, source, width] -> weights and output."""
    batch, _, width = y.shape
    d = width // heads

    def project(x: Tensor, W: Tensor) -> Tensor:
        return x @ (W if "weights transposed" in mistakes else W.T)

    def split(x: Tensor) -> Tensor:
        if "heads split without a transpose" in mistakes:
            return x.reshape(batch, heads, -1, d)
        return x.reshape(batch, -1, heads, d).transpose(1, 2)

    Q = split(project(memory if "queries taken from the encoder" in mistakes else y, p.W_Q))
    K = split(project(y if "keys taken from the decoder" in mistakes else memory, p.W_K))
    V = split(project(y if "values taken from the decoder" in mistakes else memory, p.W_V))
    divisors = {"√d missing": 1, "√width for √d": width**0.5, "d for √d": d}
    axes = {"softmax over the wrong axis": 2, "softmax over the heads": 1}
    divisor = next((value for name, value in divisors.items() if name in mistakes), d**0.5)
    axis = next((value for name, value in axes.items() if name in mistakes), 3)
    weights = (Q @ K.mT / divisor).softmax(dim=axis)
    each = weights @ V
    each = each if "heads joined without a transpose" in mistakes else each.transpose(1, 2)
    joined = each.reshape(batch, -1, width)
    return weights, joined if "W_O missing" in mistakes else project(joined, p.W_O)


def _examples() -> list[tuple[Any, ...]]:
    y, memory, *matrices = random_tensors((2, 5, 12), (2, 7, 12), *[(12, 12)] * 4)
    weights = SimpleNamespace(**{name: W / 2 for name, W in zip(_NAMES, matrices, strict=True)})
    # With as many source tokens as steps, code that mixes the two sides up still runs.
    return [(y, memory[:, :5].contiguous(), weights, 3), (y, memory, weights, 3)]


class _StudentCrossAttention(CrossAttention):
    function: Function

    def remember(self, x: Tensor, run: Pass) -> None:
        run.cache["memory"] = x

    def attend(self, x: Tensor, mask: Tensor, run: Pass) -> Tensor:
        matrices = SimpleNamespace(**{name: getattr(self, name).weight for name in _NAMES})
        place = f"layer {self.layer}, at step {run.at}"
        weights, output = self.function(place, x, run.cache["memory"], matrices, self.heads)
        run.probe(f"{self.site}.weights", weights, run.at)
        return output


def _install(network: Transformer, function: Function) -> Transformer:
    for layer in cast(list[DecoderLayer], network.decoder):
        layer.cross_attention.__class__ = _StudentCrossAttention
        vars(layer.cross_attention).update(function=function)
    return network


EXERCISE = Exercise(
    "date-transformer", ("weights", "output"), equations, MISTAKES, _examples, _install
)
