"""The gated recurrent unit. Cho et al., 2014, section 2.3.

    r  = σ(W_r x + U_r h)              reset: how much of the past the candidate sees
    z  = σ(W_z x + U_z h)              update: how much to overwrite
    h̃  = tanh(W x + U (r ⊙ h))         the candidate
    h' = (1 - z) ⊙ h + z ⊙ h̃

The paper writes z the other way round. ``torch.nn.GRU`` resets after U, which is another function.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from explorer_core.models.captions import cells as captions
from explorer_core.models.cells import Cell, spread_of_memories
from explorer_core.probe import Probe
from explorer_core.trace import Array


class GRUCell(Cell):
    about = captions.GRU
    inner_sites = ("previous", "from_input", "from_state", "from_reset_state")
    parts = 3

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U_rz = nn.Linear(units, 2 * units, bias=False)
        self.U = nn.Linear(units, units, bias=False)
        self.start_gates(1.0)

    def forward(self, Wx: Tensor, h: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` [row, 3 * unit] and the previous state [row, unit] -> the next state."""
        see = probe.under(self.site, at)
        h = see("previous", h)
        W_r, W_z, W_h = see("from_input", Wx).chunk(3, dim=-1)
        U_r, U_z = see("from_state", self.U_rz(h)).chunk(2, dim=-1)
        r = see("reset", torch.sigmoid(W_r + U_r))
        z = see("update", torch.sigmoid(W_z + U_z))
        candidate = see("candidate", torch.tanh(W_h + see("from_reset_state", self.U(r * h))))
        return see("state", (1 - z) * h + z * candidate)

    @torch.no_grad()
    def start_gates(self, shut: float) -> None:
        _, update, _ = self.W.bias.chunk(3)
        update.copy_(shut * spread_of_memories(self.units))

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array:
        return gates["update"]
