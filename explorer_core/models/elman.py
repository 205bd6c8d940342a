"""Cho's encoder-decoder around a plain recurrent cell, with no gates."""

import math
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.cells import Cell, Gate
from explorer_core.models.cho import Cho
from explorer_core.probe import Probe


class ElmanCell(Cell):
    """h' = tanh(W x + U h)"""

    name = "Elman"
    parts = 1
    gates: ClassVar = {
        "state": Gate(
            "rewritten at every token",
            "h′ = tanh(Wx + Uh)",
            "tanh({from_input} + {from_state})",
            lambda at: math.tanh(at["from_input"] + at["from_state"]),
        )
    }
    equations = r"h_t = \tanh(W x_t + U h_{t-1})"
    explanation = (
        "A plain recurrent cell has no gates. Its whole state goes through $U$ and a tanh at every "
        "token, so no unit can simply hold on to a value."
    )

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U = nn.Linear(units, units, bias=False)
        nn.init.orthogonal_(self.U.weight)  # its best start: U alone neither shrinks nor grows h

    def forward(self, Wx: Tensor, h: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` and the previous state, both [row, unit] -> the next state."""
        Wx = probe(f"{self.site}.from_input", Wx, at)
        Uh = probe(f"{self.site}.from_state", self.U(h), at)
        return probe(f"{self.site}.state", torch.tanh(Wx + Uh), at)


class Elman(Cho):
    title = "Plain RNN encoder–decoder"
    short_title = "Elman"
    paper = "Elman, 1990"
    colour = "#1b93ad"
    cell = ElmanCell
    presets: ClassVar = {"small": {"width": 64, "units": 304}, "base": {"width": 192, "units": 656}}
