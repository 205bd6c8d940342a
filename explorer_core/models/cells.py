"""What every recurrent cell has, the GRU's, and the layers that recurrent models share."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from explorer_core.probe import Probe
from explorer_core.trace import Array


@dataclass(frozen=True)
class Gate:
    """A value that a cell lets the pages show and clamp, and its equation for one unit.

    ``terms`` and ``value`` take that unit's number at each of the cell's sites, or a tuple of
    numbers where a site holds several gates' terms.
    """

    meaning: str
    formula: str  # an underscore makes a subscript
    terms: str  # the formula's right side, as a format string
    value: Callable[[Mapping[str, Any]], float]
    bounds: tuple[float, float] = (-1.0, 1.0)


def sigmoid_gate(meaning: str, formula: str, part: int) -> Gate:
    def value(at: Mapping[str, Any]) -> float:
        return (1 + math.tanh((at["from_input"][part] + at["from_state"][part]) / 2)) / 2

    terms = f"σ({{from_input[{part}]}} + {{from_state[{part}]}})"
    return Gate(meaning, formula, terms, value, (0.0, 1.0))


class Cell(nn.Module):
    """Callers apply ``W``, which holds the biases, to all tokens at once."""

    name: ClassVar[str]
    gates: ClassVar[Mapping[str, Gate]]  # "state" is among them
    equations: ClassVar[str]  # LaTeX
    explanation: ClassVar[str]  # Markdown
    parts: ClassVar[int]  # W x holds this many numbers a unit
    carried: ClassVar[int] = 1  # and the cell carries this many from token to token

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__()
        self.site = site
        self.units = units
        self.W = nn.Linear(inputs, self.parts * units)

    def output(self, carried: Tensor) -> Tensor:
        """[..., carried * unit] -> h [..., unit]"""
        return carried

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array | None:
        """[time, unit]: the share of its memory that each unit lets go, if a gate sets that."""
        return None

    def read(self, x: Tensor, real: Tensor, probe: Probe, backward: bool = False) -> list[Tensor]:
        """What is carried [row, carried * unit] at each token of ``x`` [row, time, input].

        The list is in source order. Padding (``real`` [row, time] is False) changes nothing.
        """
        h = x.new_zeros(len(x), self.carried * self.units)
        tokens = list(enumerate(self.W(x).unbind(1)))
        unpadded = real.all(dim=0).tolist()
        states = []
        for at, Wx in reversed(tokens) if backward else tokens:
            following = self(Wx, h, probe, at)
            h = following if unpadded[at] else torch.where(real[:, at, None], following, h)
            states.append(h)
        return states[::-1] if backward else states


class GRUCell(Cell):
    """r = σ(W_r x + U_r h)        candidate = tanh(W x + U (r ⊙ h))
    z = σ(W_z x + U_z h)        h' = (1 - z) ⊙ h + z ⊙ candidate

    So z = 1 overwrites. ``torch.nn.GRU`` resets after U, which is another function.
    """

    name = "GRU"
    parts = 3
    gates: ClassVar = {
        "reset": sigmoid_gate("ignore ↔ use the past", "r = σ(W_r x + U_r h)", 0),
        "update": sigmoid_gate("keep ↔ overwrite", "z = σ(W_z x + U_z h)", 1),
        "candidate": Gate(
            "what is on offer",
            "h̃ = tanh(Wx + U(r ⊙ h))",
            "tanh({from_input[2]} + {from_reset_state})",
            lambda at: math.tanh(at["from_input"][2] + at["from_reset_state"]),
        ),
        "state": Gate(
            "what is kept",
            "h′ = (1 − z) h + z h̃",
            "(1 − {update}) × {previous} + {update} × {candidate}",
            lambda at: (1 - at["update"]) * at["previous"] + at["update"] * at["candidate"],
        ),
    }
    equations = (
        r"\begin{gathered}\tilde h_t = \tanh\big(W x_t + U (r_t \odot h_{t-1})\big) \\"
        r"h_t = (1 - z_t) \odot h_{t-1} + z_t \odot \tilde h_t\end{gathered}"
    )
    explanation = (
        "At each token, every unit mixes its old state with a new candidate. The update gate $z$ "
        "sets the mix, from keep (0, dark) to overwrite (1, bright), and the reset gate $r$ sets "
        "how much of the past the candidate sees. Cho's paper and `torch.nn.GRU` write $z$ the "
        "other way round."
    )

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__(site, inputs, units)
        self.U_rz = nn.Linear(units, 2 * units, bias=False)
        self.U = nn.Linear(units, units, bias=False)
        with torch.no_grad():
            # Start with memories of many lengths, from one token to about twenty.
            self.W.bias[units : 2 * units] = torch.linspace(-3.0, 1.0, units)

    def forward(self, Wx: Tensor, h: Tensor, probe: Probe, at: int) -> Tensor:
        """``Wx`` [row, 3 * unit] and the previous state [row, unit] -> the next state."""
        site = self.site
        h = probe(f"{site}.previous", h, at)
        W_r, W_z, W_h = probe(f"{site}.from_input", Wx, at).chunk(3, dim=-1)
        U_r, U_z = probe(f"{site}.from_state", self.U_rz(h), at).chunk(2, dim=-1)
        r = probe(f"{site}.reset", torch.sigmoid(W_r + U_r), at)
        z = probe(f"{site}.update", torch.sigmoid(W_z + U_z), at)
        U_h = probe(f"{site}.from_reset_state", self.U(r * h), at)
        candidate = probe(f"{site}.candidate", torch.tanh(W_h + U_h), at)
        return probe(f"{site}.state", torch.lerp(h, candidate, z), at)

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array:
        return gates["update"]


class Maxout(nn.Module):
    """The output layer g(s, y, c) of both 2014 papers: the larger of two linear maps."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 2 * outputs)

    def forward(self, *parts: Tensor) -> Tensor:
        """Parts [row, time, *], joined -> [row, time, output]"""
        return torch.maximum(*self.linear(torch.cat(parts, dim=-1)).chunk(2, dim=-1))
