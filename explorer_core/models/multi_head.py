"""Multi-head attention. Vaswani et al., 2017, section 3.2.

    head_i = softmax(Q_i K_iᵀ / √d) V_i
    output = [head_1; ...; head_n] W_O

In self-attention, Q, K and V all come from the same tokens. In cross-attention, Q comes from the
decoder, and K and V from the encoder.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from explorer_core.probe import Probe


@dataclass(frozen=True)
class Pass:
    """One pass through a stack of layers."""

    probe: Probe
    at: int  # the position of its first token
    cache: dict[str, Tensor]  # every attention's keys and values so far, which the pass adds to


class MultiHeadAttention(nn.Module):
    def __init__(self, kind: str, layer: int, width: int, heads: int) -> None:
        super().__init__()
        self.site, self.layer, self.heads = f"{kind}.{layer}", layer, heads
        self.W_Q, self.W_K, self.W_V, self.W_O = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )

    def attend(self, x: Tensor, mask: Tensor, run: Pass) -> Tensor:
        """``x`` [row, query, width] -> the same shape. ``mask`` is -inf at keys out of sight."""
        see = run.probe.under(self.site, run.at)
        Q = see("query", self._split(self.W_Q(x)))
        K, V = run.cache[f"{self.site}.key"], run.cache[f"{self.site}.value"]
        scores = see("scores", Q @ K.mT * Q.size(-1) ** -0.5)
        weights = see("weights", (scores + mask).softmax(dim=-1))
        heads = see("output", weights @ V)
        return self.W_O(heads.transpose(1, 2).flatten(2))

    def remember(self, x: Tensor, run: Pass) -> None:
        """Add the keys and values of ``x`` [row, time, width] to those of the tokens before."""
        for site, W in ((f"{self.site}.key", self.W_K), (f"{self.site}.value", self.W_V)):
            new = run.probe(site, self._split(W(x)), run.at)
            run.cache[site] = torch.cat([run.cache[site], new], dim=2) if run.at else new

    def _split(self, x: Tensor) -> Tensor:
        """[row, time, width] -> [row, head, time, d]"""
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2).contiguous()


class SelfAttention(MultiHeadAttention):
    def forward(self, x: Tensor, mask: Tensor, run: Pass) -> Tensor:
        self.remember(x, run)
        return self.attend(x, mask, run)


class CrossAttention(MultiHeadAttention):
    """It remembers the encoder's output once, before decoding starts."""

    def forward(self, y: Tensor, mask: Tensor, run: Pass) -> Tensor:
        return run.probe(f"context.{self.layer}", self.attend(y, mask, run), run.at)
