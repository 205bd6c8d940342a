"""The plain recurrent cell, with no gates, in Cho's encoder-decoder.

Elman, 1990, "Networks with memory".

    h' = tanh(W x + U h)
"""

from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.captions import architectures, cells
from explorer_core.models.cells import Cell
from explorer_core.models.cho import Cho
from explorer_core.probe import Probe


class ElmanCell(Cell):
    about = cells.ELMAN
    inner_sites = ("previous", "from_input", "from_state")
    parts = 1

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U = nn.Linear(units, units, bias=False)
        nn.init.orthogonal_(self.U.weight)  # its best start: U alone neither shrinks nor grows h

    def forward(self, Wx: Tensor, h: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` and the previous state, both [row, unit] -> the next state."""
        see = probe.under(self.site, at)
        Uh = self.U(see("previous", h))
        return see("state", torch.tanh(see("from_input", Wx) + see("from_state", Uh)))


class Elman(Cho):
    about = architectures.ELMAN
    cell = ElmanCell
    presets: ClassVar = {"small": {"width": 64, "units": 304}, "base": {"width": 192, "units": 656}}
