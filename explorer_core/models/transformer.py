"""The pre-norm Transformer: attention in place of recurrence."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from explorer_core.models.base import Sites, State, Trainable
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD


@dataclass(frozen=True)
class TransformerSizes:
    vocabulary: int
    width: int
    heads: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int


def with_positions(x: Tensor, first: int) -> Tensor:
    """Add sinusoids to ``x`` [row, time, width]. There is no table, so any length works."""
    _, count, width = x.shape
    rates = 1000.0 ** (-torch.arange(0, width, 2) / width)
    angles = torch.arange(first, first + count)[:, None] * rates
    return x + torch.cat([angles.sin(), angles.cos()], dim=-1).to(x)


class MultiHeadAttention(nn.Module):
    """head_i = softmax(Q_i K_iᵀ / √d) V_i        output = [head_1; ...; head_n] W_O"""

    def __init__(self, site: str, sizes: TransformerSizes) -> None:
        super().__init__()
        self.site = site
        self.heads = sizes.heads
        self.W_Q, self.W_K, self.W_V, self.W_O = (
            nn.Linear(sizes.width, sizes.width, bias=False) for _ in range(4)
        )

    def keys_and_values(self, x: Tensor, probe: Probe, at: int = 0) -> tuple[Tensor, Tensor]:
        """[row, time, width] -> two of [row, head, time, d]"""
        K = probe(f"{self.site}.key", self._split(self.W_K(x)), at)
        return K, probe(f"{self.site}.value", self._split(self.W_V(x)), at)

    def forward(
        self, x: Tensor, K: Tensor, V: Tensor, mask: Tensor, probe: Probe, at: int = 0
    ) -> Tensor:
        """``x`` [row, query, width] -> the same shape. ``mask`` is -inf at keys out of sight."""
        Q = probe(f"{self.site}.query", self._split(self.W_Q(x)), at)
        scores = probe(f"{self.site}.scores", Q @ K.mT * Q.size(-1) ** -0.5, at)
        weights = probe(f"{self.site}.weights", (scores + mask).softmax(dim=-1), at)
        heads = probe(f"{self.site}.output", weights @ V, at)
        return self.W_O(heads.transpose(1, 2).flatten(2))

    def _split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2).contiguous()


def feed_forward(sizes: TransformerSizes) -> nn.Module:
    return nn.Sequential(
        nn.Linear(sizes.width, sizes.feed_forward),
        nn.GELU(),
        nn.Linear(sizes.feed_forward, sizes.width),
    )


class EncoderLayer(nn.Module):
    def __init__(self, index: int, sizes: TransformerSizes) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(f"encoder.{index}", sizes)
        self.feed_forward = feed_forward(sizes)
        self.norm_1, self.norm_2 = (nn.LayerNorm(sizes.width) for _ in range(2))

    def forward(self, x: Tensor, padding: Tensor, probe: Probe) -> Tensor:
        """[row, source, width] -> the same shape"""
        normed = self.norm_1(x)
        K, V = self.self_attention.keys_and_values(normed, probe)
        x = x + self.self_attention(normed, K, V, padding, probe)
        return x + self.feed_forward(self.norm_2(x))


class DecoderLayer(nn.Module):
    def __init__(self, index: int, sizes: TransformerSizes) -> None:
        super().__init__()
        self.index = index
        self.self_attention = MultiHeadAttention(f"decoder.{index}", sizes)
        self.cross_attention = MultiHeadAttention(f"cross.{index}", sizes)
        self.feed_forward = feed_forward(sizes)
        self.norm_1, self.norm_2, self.norm_3 = (nn.LayerNorm(sizes.width) for _ in range(3))

    def start(self, memory: Tensor, probe: Probe) -> dict[str, Tensor]:
        """This layer's share of the state: the source's keys and values, and none of its own."""
        K, V = self.cross_attention.keys_and_values(memory, probe)
        i = self.index
        return {f"source_K{i}": K, f"source_V{i}": V, f"K{i}": K[:, :, :0], f"V{i}": V[:, :, :0]}

    def forward(
        self, y: Tensor, state: State, causal: Tensor, probe: Probe
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """[row, time, width] -> the same shape, and the keys and values of all tokens so far."""
        i, at = self.index, state.position
        normed = self.norm_1(y)
        K, V = self.self_attention.keys_and_values(normed, probe, at)
        K, V = torch.cat([state[f"K{i}"], K], dim=2), torch.cat([state[f"V{i}"], V], dim=2)
        y = y + self.self_attention(normed, K, V, causal, probe, at)
        source = state[f"source_K{i}"], state[f"source_V{i}"], state["padding"]
        y = y + probe(f"context.{i}", self.cross_attention(self.norm_2(y), *source, probe, at), at)
        return y + self.feed_forward(self.norm_3(y)), {f"K{i}": K, f"V{i}": V}


class Transformer(Trainable):
    title = short_title = "Transformer"
    paper = "Vaswani et al., 2017"
    colour = "#2b83d1"
    Sizes = TransformerSizes
    presets: ClassVar = {
        "small": {
            "width": 96, "heads": 4, "feed_forward": 256, "encoder_layers": 2, "decoder_layers": 2,
        },
        "base": {
            "width": 192, "heads": 4, "feed_forward": 512, "encoder_layers": 4, "decoder_layers": 2,
        },
    }  # fmt: skip

    def __init__(self, sizes: TransformerSizes) -> None:
        super().__init__(sizes)
        self.encoder = nn.ModuleList(EncoderLayer(i, sizes) for i in range(sizes.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(i, sizes) for i in range(sizes.decoder_layers))
        self.encoder_norm, self.decoder_norm = (nn.LayerNorm(sizes.width) for _ in range(2))
        decoder_heads = (sizes.decoder_layers, sizes.heads)
        self.sites = Sites(
            attention={
                "cross": decoder_heads,
                "encoder": (sizes.encoder_layers, sizes.heads),
                "decoder": decoder_heads,
            },
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        x = with_positions(probe("encoder.embedding", self.embed(source)), 0)
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None].to(x)
        for layer in self.encoder:
            x = layer(x, padding, probe)
        memory = self.encoder_norm(x)
        tensors = {"padding": padding}
        for layer in self.decoder:
            tensors |= cast(DecoderLayer, layer).start(memory, probe)
        return State(tensors)

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        steps, at = tokens.size(1), state.position
        y = with_positions(self.embed(tokens), at)
        causal = self.causal_mask(steps, at).to(y)
        changed: dict[str, Tensor] = {}
        for layer in self.decoder:
            y, keys_and_values = layer(y, state, causal, probe)
            changed |= keys_and_values
        return self.decoder_norm(y), state.advanced(steps, changed)

    def causal_mask(self, steps: int, at: int) -> Tensor:
        """[step, key]: -inf at the tokens that come after each step's own."""
        return torch.full((steps, at + steps), -torch.inf).triu(at + 1)

    def diagram(self) -> list[tuple[str, str]]:
        return stack_diagram(self.sites)


def stack_diagram(sites: Sites) -> list[tuple[str, str]]:
    layers, heads = sites.attention["encoder"]
    encoder = f"encoder × {layers}\nself-attention, {heads} heads\nfeed-forward"
    layers, heads = sites.attention["decoder"]
    decoder = (
        f"decoder × {layers}\nmasked self-attention, {heads} heads\n"
        f"cross-attention, {heads} heads\nfeed-forward"
    )
    path = pairwise(["source", encoder, decoder, "softmax", "next token"])
    return [*path, ("output so far", decoder)]
