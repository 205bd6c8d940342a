"""Stacked LSTMs that read the source backwards, and hand over their last state once.

Sutskever et al., 2014, sections 2 and 3.3.

    c   = every encoder layer's last [h; m]
    s_0 = c                            the decoder never sees c again
    s_t = LSTM(y_{t-1}, s_{t-1})
    p(y_t) = softmax(W s_t), from the top layer

Read backwards, the source's first token comes last, right before the output's first.
"""

from dataclasses import dataclass
from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from explorer_core.models.base import State, Trainable
from explorer_core.models.captions import architectures
from explorer_core.models.lstm import LSTMCell
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD


@dataclass(frozen=True)
class SutskeverSizes:
    vocabulary: int
    width: int
    units: int
    layers: int


class Sutskever(Trainable):
    about = architectures.SUTSKEVER
    Sizes = SutskeverSizes
    presets: ClassVar = {
        "small": {"width": 64, "units": 132, "layers": 2},
        "base": {"width": 192, "units": 288, "layers": 2},
    }

    def __init__(self, sizes: SutskeverSizes) -> None:
        super().__init__(sizes)
        cells = {
            side: tuple(f"{direction}{layer}" for layer in range(sizes.layers))
            for side, direction in (("encoder", "backward"), ("decoder", "forward"))
        }
        self.encoder, self.decoder = (
            nn.ModuleList(
                LSTMCell(f"{side}.{name}", sizes.units if layer else sizes.width, sizes.units)
                for layer, name in enumerate(names)
            )
            for side, names in cells.items()
        )
        self.W = nn.Linear(sizes.units, sizes.width)
        self.sites = Sites(
            context="first step",
            cell=LSTMCell,
            cells=cells,
            units=dict.fromkeys(cells, sizes.units),
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        x, last = probe("encoder.embedding", self.embed(source)), []
        for cell in cast(list[LSTMCell], self.encoder):
            carried = cell.read(x, source != PAD, probe, backward=True)
            x = cell.output(torch.stack(carried, dim=1))
            last.append(carried[0])
        probe.read_only("encoder.output", x, 0)
        return State({"s": probe("encoder.context", torch.cat(last, dim=-1))})

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        y = probe("decoder.embedding", self.embed(tokens), state.position)
        steps, last = tokens.size(1), []
        # What each step reads from the source: c at step 0, and nothing after.
        first = torch.arange(state.position, state.position + steps, device=y.device) == 0
        probe.read_only("context.0", state["s"][:, None] * first[:, None], state.position)
        layers = cast(list[LSTMCell], self.decoder)
        for cell, s in zip(layers, state["s"].chunk(len(layers), dim=-1), strict=True):
            states = []
            for t, Wy in enumerate(cell.W(y).unbind(1), state.position):
                s = cell(Wy, s, probe, t)
                states.append(s)
            y = cell.output(torch.stack(states, dim=1))
            last.append(s)
        return self.W(y), state.advanced(steps, {"s": torch.cat(last, dim=-1)})
