"""Long short-term memory, in Cho's encoder-decoder.

Hochreiter and Schmidhuber, 1997, section 4, with the forget gate of Gers et al., 2000.

    i, f, o = σ(W x + U h)             the input, forget and output gates
    g  = tanh(W_g x + U_g h)           the candidate
    m' = f ⊙ m + i ⊙ g                 the memory: c in the papers, but c is the context here
    h' = o ⊙ tanh(m')
"""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.captions import architectures, cells
from explorer_core.models.cells import Cell, spread_of_memories
from explorer_core.models.cho import Cho
from explorer_core.probe import Probe
from explorer_core.trace import Array


class LSTMCell(Cell):
    about = cells.LSTM
    inner_sites = ("previous", "previous_cell", "from_input", "from_state")
    parts = 4
    carried = ("state", "cell")

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U = nn.Linear(units, 4 * units, bias=False)
        self.start_gates(1.0)

    def forward(self, Wx: Tensor, carried: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` [row, 4 * unit] and [h; m] [row, 2 * unit] -> the next [h; m]."""
        see = probe.under(self.site, at)
        h, m = carried.chunk(2, dim=-1)
        h, m = see("previous", h), see("previous_cell", m)
        i, f, g, o = (see("from_input", Wx) + see("from_state", self.U(h))).chunk(4, dim=-1)
        i = see("input", torch.sigmoid(i))
        f = see("forget", torch.sigmoid(f))
        o = see("output", torch.sigmoid(o))
        g = see("candidate", torch.tanh(g))
        m = see("cell", f * m + i * g)
        h = see("state", o * torch.tanh(m))
        return torch.cat([h, m], dim=-1)

    def output(self, carried: Tensor) -> Tensor:
        return carried[..., : self.units]

    @torch.no_grad()
    def start_gates(self, shut: float) -> None:
        write, keep, _, _ = self.W.bias.chunk(4)
        write.copy_(shut * spread_of_memories(self.units))
        keep.copy_(-write)

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array:
        return 1 - gates["forget"]


class ChoLSTM(Cho):
    about = architectures.LSTM
    cell = LSTMCell
    presets: ClassVar = {"small": {"width": 64, "units": 164}, "base": {"width": 192, "units": 344}}
