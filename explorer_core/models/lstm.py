"""Cho's encoder-decoder around an LSTM cell."""

import math
from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.cells import Cell, Gate, sigmoid_gate
from explorer_core.models.cho import Cho
from explorer_core.probe import Probe
from explorer_core.trace import Array


class LSTMCell(Cell):
    """i, f, o = σ(W x + U h)        g = tanh(W_g x + U_g h)
    m' = f ⊙ m + i ⊙ g        h' = o ⊙ tanh(m')

    The cell's memory is m here, since c is the context vector. It carries [h; m].
    """

    name = "LSTM"
    parts = 4
    carried = 2
    gates: ClassVar = {
        "input": sigmoid_gate("block ↔ write", "i = σ(W_i x + U_i h)", 0),
        "forget": sigmoid_gate("erase ↔ keep", "f = σ(W_f x + U_f h)", 1),
        "output": sigmoid_gate("hide ↔ show", "o = σ(W_o x + U_o h)", 3),
        "candidate": Gate(
            "on offer",
            "g = tanh(W_g x + U_g h)",
            "tanh({from_input[2]} + {from_state[2]})",
            lambda at: math.tanh(at["from_input"][2] + at["from_state"][2]),
        ),
        "cell": Gate(
            "the memory",
            "m′ = f m + i g",
            "{forget} × {previous_cell} + {input} × {candidate}",
            lambda at: at["forget"] * at["previous_cell"] + at["input"] * at["candidate"],
            (-100.0, 100.0),
        ),
        "state": Gate(
            "what is shown",
            "h′ = o tanh(m′)",
            "{output} × tanh({cell})",
            lambda at: at["output"] * math.tanh(at["cell"]),
        ),
    }
    equations = (
        r"\begin{gathered}m_t = f_t \odot m_{t-1} + i_t \odot g_t \\"
        r"h_t = o_t \odot \tanh(m_t)\end{gathered}"
    )
    explanation = (
        "An LSTM keeps a memory cell $m$ beside its state. The forget gate $f$ sets how much of "
        "it survives, the input gate $i$ how much of the candidate $g$ is added, and the output "
        "gate $o$ how much shows in $h$. Papers call the cell $c$; here $c$ is the context vector."
    )

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U = nn.Linear(units, 4 * units, bias=False)
        with torch.no_grad():
            # The same spread of memory lengths as the GRU starts with.
            self.W.bias[:units] = torch.linspace(-3.0, 1.0, units)
            self.W.bias[units : 2 * units] = -self.W.bias[:units]

    def forward(self, Wx: Tensor, carried: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` [row, 4 * unit] and [h; m] [row, 2 * unit] -> the next [h; m]."""
        site = self.site
        h, m = carried.chunk(2, dim=-1)
        sums = probe(f"{site}.from_input", Wx, at) + probe(f"{site}.from_state", self.U(h), at)
        i, f, g, o = sums.chunk(4, dim=-1)
        i = probe(f"{site}.input", torch.sigmoid(i), at)
        f = probe(f"{site}.forget", torch.sigmoid(f), at)
        o = probe(f"{site}.output", torch.sigmoid(o), at)
        g = probe(f"{site}.candidate", torch.tanh(g), at)
        m = probe(f"{site}.cell", f * probe(f"{site}.previous_cell", m, at) + i * g, at)
        return torch.cat([probe(f"{site}.state", o * torch.tanh(m), at), m], dim=-1)

    def output(self, carried: Tensor) -> Tensor:
        return carried[..., : self.units]

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array:
        return 1 - gates["forget"]


class ChoLSTM(Cho):
    title = "LSTM encoder–decoder"
    short_title = "LSTM"
    paper = "Hochreiter and Schmidhuber, 1997"
    colour = "#c4609a"
    cell = LSTMCell
    presets: ClassVar = {"small": {"width": 64, "units": 164}, "base": {"width": 192, "units": 344}}
