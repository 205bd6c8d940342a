"""Additive attention over a bidirectional GRU: a fresh context c_t at every step.

Bahdanau et al., 2015, section 3 and appendix A.1.2.

    h_j  = [forward GRU at j; backward GRU at j]
    e_tj = vᵀ tanh(W_s s_{t-1} + W_y y_{t-1} + U h_j)
    α_t  = softmax(e_t)
    c_t  = Σ_j α_tj h_j
    s_t  = GRU([y_{t-1}; c_t], s_{t-1})
    p(y_t) = softmax(g(s_t, y_{t-1}, c_t))

The paper's score has no W_y y_{t-1}. Without it, the query has not read the token just written.
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.base import State, Trainable
from explorer_core.models.captions import architectures
from explorer_core.models.cells import Maxout
from explorer_core.models.gru import GRUCell
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD

# Source tokens scored at once. A long source's whole sum, made and freed at every step between
# the small tensors that a probe keeps, leaves hundreds of megabytes of holes in the heap.
BLOCK = 64


@dataclass(frozen=True)
class BahdanauSizes:
    vocabulary: int
    width: int
    encoder_units: int  # in each direction
    decoder_units: int
    attention: int


class Bahdanau(Trainable):
    about = architectures.BAHDANAU
    Sizes = BahdanauSizes
    presets: ClassVar = {
        "small": {"width": 64, "encoder_units": 96, "decoder_units": 144, "attention": 96},
        "base": {"width": 192, "encoder_units": 256, "decoder_units": 320, "attention": 192},
    }

    def __init__(self, sizes: BahdanauSizes) -> None:
        super().__init__(sizes)
        annotation = 2 * sizes.encoder_units
        self.forward_encoder = GRUCell("encoder.forward", sizes.width, sizes.encoder_units)
        self.backward_encoder = GRUCell("encoder.backward", sizes.width, sizes.encoder_units)
        self.decoder = GRUCell("decoder.forward", sizes.width, sizes.decoder_units)
        self.V = nn.Linear(annotation, sizes.decoder_units)
        self.C = nn.Linear(annotation, 3 * sizes.decoder_units, bias=False)
        self.W_s = nn.Linear(sizes.decoder_units, sizes.attention, bias=False)
        self.W_y = nn.Linear(sizes.width, sizes.attention)
        self.U = nn.Linear(annotation, sizes.attention, bias=False)
        self.v = nn.Parameter(torch.randn(sizes.attention) * sizes.attention**-0.5)
        self.g = Maxout(sizes.decoder_units + sizes.width + annotation, sizes.width)
        self.sites = Sites(
            context="attention",
            attention={"cross": (1, 1)},
            score="additive",
            cell=GRUCell,
            cells={"encoder": ("forward", "backward"), "decoder": ("forward",)},
            units={"encoder": sizes.encoder_units, "decoder": sizes.decoder_units},
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        x, real = probe("encoder.embedding", self.embed(source)), source != PAD
        forward = self.forward_encoder.read(x, real, probe)
        backward = self.backward_encoder.read(x, real, probe, backward=True)
        h = torch.cat([torch.stack(forward, dim=1), torch.stack(backward, dim=1)], dim=-1)
        h = probe("encoder.output", h)
        rightwards, leftwards = h.chunk(2, dim=-1)
        summary = torch.cat([rightwards[:, -1], leftwards[:, 0]], dim=-1)
        # Shaped as one head of one layer, so that every attention is probed and drawn alike.
        return State(
            {
                "h": probe("cross.0.value", h[:, None]),
                "Uh": probe("cross.0.key", self.U(h)[:, None]),
                "padding": ~real[:, None, None],
                "s": torch.tanh(self.V(summary)),
            }
        )

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        y, s = probe("decoder.embedding", self.embed(tokens), state.position), state["s"]
        inputs = zip(self.decoder.W(y).unbind(1), self.W_y(y).unbind(1), strict=True)
        states, contexts = [], []
        for t, (Wy, query_y) in enumerate(inputs, state.position):
            c = self.attend(self.W_s(s) + query_y, state, probe, t)
            s = self.decoder(Wy + self.C(c), s, probe, t)
            states.append(s)
            contexts.append(c)
        features = self.g(torch.stack(states, dim=1), y, torch.stack(contexts, dim=1))
        return features, state.advanced(len(states), {"s": s})

    def attend(self, query: Tensor, state: State, probe: Probe, t: int) -> Tensor:
        """``query`` [row, attention] -> c_t [row, 2 * encoder unit]"""
        see = probe.under("cross.0", t)
        query = see("query", query[:, None, None])
        blocks = [torch.tanh_(query + Uh) @ self.v for Uh in state["Uh"].split(BLOCK, dim=2)]
        e = see("scores", torch.cat(blocks, dim=2)[:, None])
        alpha = see("weights", e.masked_fill(state["padding"], -torch.inf).softmax(dim=-1))
        c = see("output", alpha @ state["h"])
        return probe("context.0", c.squeeze(1), t).squeeze(1)

    def score_terms(self, query: Tensor, key: Tensor) -> Tensor:
        return self.v * torch.tanh(query + key)
