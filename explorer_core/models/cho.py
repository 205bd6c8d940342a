"""The RNN encoder-decoder: the whole source squeezed into one vector c.

Cho et al., 2014, section 2.2.

    h_j = GRU(x_j, h_{j-1})            the encoder reads
    c   = h_T                          its last state is all that the decoder gets
    s_0 = tanh(V c)
    s_t = GRU([y_{t-1}; c], s_{t-1})   the decoder writes
    p(y_t) = softmax(g(s_t, y_{t-1}, c))
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.base import State, Trainable
from explorer_core.models.captions import architectures
from explorer_core.models.cells import Cell, Maxout
from explorer_core.models.gru import GRUCell
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD


@dataclass(frozen=True)
class ChoSizes:
    vocabulary: int
    width: int
    units: int


class Cho(Trainable):
    about = architectures.CHO
    cell: ClassVar[type[Cell]] = GRUCell
    Sizes = ChoSizes
    presets: ClassVar = {"small": {"width": 64, "units": 192}, "base": {"width": 192, "units": 416}}

    def __init__(self, sizes: ChoSizes) -> None:
        super().__init__(sizes)
        cell = self.cell
        self.encoder = cell("encoder.forward", sizes.width, sizes.units)
        self.decoder = cell("decoder.forward", sizes.width, sizes.units)
        self.V = nn.Linear(sizes.units, len(cell.carried) * sizes.units)
        self.C = nn.Linear(sizes.units, cell.parts * sizes.units, bias=False)
        self.g = Maxout(2 * sizes.units + sizes.width, sizes.width)
        self.sites = Sites(
            context="every step",
            cell=cell,
            cells={"encoder": ("forward",), "decoder": ("forward",)},
            units={"encoder": sizes.units, "decoder": sizes.units},
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        x = probe("encoder.embedding", self.embed(source))
        h = self.encoder.read(x, source != PAD, probe)
        probe.read_only("encoder.output", self.encoder.output(torch.stack(h, dim=1)), 0)
        c = probe("encoder.context", self.encoder.output(h[-1]))
        return State({"c": c, "Cc": self.C(c), "s": torch.tanh(self.V(c))})

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        y = probe("decoder.embedding", self.embed(tokens), state.position)
        c = probe("context.0", state["c"][:, None].expand(-1, y.size(1), -1), state.position)
        s, states = state["s"], []
        for t, y_and_c in enumerate(self._joined(y, c, state, probe), state.position):
            s = self.decoder(y_and_c, s, probe, t)
            states.append(self.decoder.output(s))
        return self.g(torch.stack(states, dim=1), y, c), state.advanced(len(states), {"s": s})

    def _joined(self, y: Tensor, c: Tensor, state: State, probe: Probe) -> list[Tensor]:
        """The cell's weights times [y; c] at each step, which is W y + C c: [row, part * unit]."""
        # Only an edit can make c differ between steps, so otherwise C c is computed once.
        Cc = self.C(c).unbind(1) if probe.edits else [state["Cc"]] * y.size(1)
        return list(map(torch.add, self.decoder.W(y).unbind(1), Cc))
