"""The Transformer: attention in place of recurrence. Vaswani et al., 2017, sections 3.1 to 3.5.

    x = embedding + position
    each encoder layer:   x = x + self_attention(norm(x))
                          x = x + feed_forward(norm(x))

    y = embedding + position
    each decoder layer:   y = y + masked self_attention(norm(y))
                          y = y + cross_attention(norm(y), to the encoder's norm(x))
                          y = y + feed_forward(norm(y))
    p(next token) = softmax(E norm(y))

The running sums x and y are the residual stream. The paper normalises after each sum instead.
"""

from dataclasses import dataclass
from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from explorer_core.models.base import State, Trainable
from explorer_core.models.captions import architectures
from explorer_core.models.multi_head import CrossAttention, Pass, SelfAttention
from explorer_core.models.sites import Sites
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


class EncoderLayer(nn.Module):
    def __init__(self, index: int, sizes: TransformerSizes) -> None:
        super().__init__()
        self.site = f"residual.encoder.{index}"
        self.self_attention = SelfAttention("encoder", index, sizes.width, sizes.heads)
        self.feed_forward = FeedForward("encoder", index, sizes)
        self.norm_1, self.norm_2 = (nn.LayerNorm(sizes.width) for _ in range(2))

    def forward(self, x: Tensor, padding: Tensor, run: Pass) -> Tensor:
        """[row, source, width] -> the same shape"""
        after = run.probe.under(self.site, run.at)
        x = after("self_attention", x + self.self_attention(self.norm_1(x), padding, run))
        x = after("feed_forward", x + self.feed_forward(self.norm_2(x), run))
        return x


class DecoderLayer(nn.Module):
    def __init__(self, index: int, sizes: TransformerSizes) -> None:
        super().__init__()
        self.site = f"residual.decoder.{index}"
        self.self_attention = SelfAttention("decoder", index, sizes.width, sizes.heads)
        self.cross_attention = CrossAttention("cross", index, sizes.width, sizes.heads)
        self.feed_forward = FeedForward("decoder", index, sizes)
        self.norm_1, self.norm_2, self.norm_3 = (nn.LayerNorm(sizes.width) for _ in range(3))

    def forward(self, y: Tensor, causal: Tensor, padding: Tensor, run: Pass) -> Tensor:
        """[row, time, width] -> the same shape"""
        after = run.probe.under(self.site, run.at)
        y = after("self_attention", y + self.self_attention(self.norm_1(y), causal, run))
        y = after("cross_attention", y + self.cross_attention(self.norm_2(y), padding, run))
        y = after("feed_forward", y + self.feed_forward(self.norm_3(y), run))
        return y


class FeedForward(nn.Sequential):
    """Section 3.3, with GELU for the paper's ReLU."""

    def __init__(self, side: str, index: int, sizes: TransformerSizes) -> None:
        W_1 = nn.Linear(sizes.width, sizes.feed_forward)
        W_2 = nn.Linear(sizes.feed_forward, sizes.width)
        super().__init__(W_1, nn.GELU(), W_2)
        self.site = f"{side}.{index}"

    def forward(self, x: Tensor, run: Pass) -> Tensor:  # type: ignore[override]
        """[row, time, width] -> the same shape"""
        see = run.probe.under(self.site, run.at)
        W_1, gelu, W_2 = self
        neurons = see("neurons", gelu(W_1(x)))
        return see("feed_forward", W_2(neurons))


def sinusoids(first: int, count: int, width: int) -> Tensor:
    """[count, width]: section 3.5's positions. There is no table, so any length works.

    The paper's base is 10000, and it interleaves the sines and cosines.
    """
    rates = 1000.0 ** (-torch.arange(0, width, 2) / width)
    angles = torch.arange(first, first + count)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


class Transformer(Trainable):
    about = architectures.TRANSFORMER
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
        encoder, decoder = (sizes.encoder_layers, sizes.heads), (sizes.decoder_layers, sizes.heads)
        self.sites = Sites(
            context="attention",
            attention={"cross": decoder, "encoder": encoder, "decoder": decoder},
            score="scaled",
            norm="pre",
            positions="sinusoids",
            probes_positions=True,
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        encoding = Pass(probe, 0, {})
        x = self.read("encoder", source, encoding)
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None].to(x)
        for layer in self.encoder:
            x = layer(x, padding, encoding)
        memory = probe("encoder.output", self.encoder_norm(x))
        handed_over = Pass(probe, 0, {"padding": padding})
        for layer in self.decoder:
            cast(DecoderLayer, layer).cross_attention.remember(memory, handed_over)
        return State(handed_over.cache)

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        steps, run = tokens.size(1), Pass(probe, state.position, dict(state.tensors))
        y = self.read("decoder", tokens, run)
        causal = self.causal_mask(steps, run.at).to(y)
        for layer in self.decoder:
            y = layer(y, causal, state["padding"], run)
        return self.decoder_norm(y), state.advanced(steps, run.cache)

    def read(self, side: str, tokens: Tensor, run: Pass) -> Tensor:
        """[row, time] -> embedding + position, [row, time, width]"""
        see = run.probe.under(side, run.at)
        x = see("embedding", self.embed(tokens))
        position = see("positions", sinusoids(run.at, *x.shape[1:]).to(x).expand_as(x))
        return run.probe(f"residual.{side}.input", x + position, run.at)

    def causal_mask(self, steps: int, at: int) -> Tensor:
        """[step, key]: -inf at the tokens that come after each step's own."""
        return torch.full((steps, at + steps), -torch.inf).triu(at + 1)

    def read_out(self, residual: Tensor) -> Tensor:
        return self.logits(self.decoder_norm(residual))
