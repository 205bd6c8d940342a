"""Each recurrent cell's gates and equations, as the pages print them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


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


@dataclass(frozen=True)
class AboutCell:
    name: str
    gates: Mapping[str, Gate]  # "state" is among them
    equations: str  # LaTeX
    explanation: str  # Markdown
    departures: Mapping[str, str]  # the part -> how it differs from the paper's


def _sigmoid_gate(meaning: str, formula: str, part: int) -> Gate:
    def value(at: Mapping[str, Any]) -> float:
        return (1 + math.tanh((at["from_input"][part] + at["from_state"][part]) / 2)) / 2

    terms = f"σ({{from_input[{part}]}} + {{from_state[{part}]}})"
    return Gate(meaning, formula, terms, value, (0.0, 1.0))


_PARTLY_SHUT = "The gates start partly shut, with memories from one token to about twenty."

ELMAN = AboutCell(
    "Elman",
    {
        "state": Gate(
            "rewritten at every token",
            "h′ = tanh(Wx + Uh)",
            "tanh({from_input} + {from_state})",
            lambda at: math.tanh(at["from_input"] + at["from_state"]),
        )
    },
    r"h_t = \tanh(W x_t + U h_{t-1})",
    "A plain recurrent cell has no gates. Its whole state goes through $U$ and a tanh at every "
    "token, so no unit can simply hold on to a value.",
    {
        "cell": "The cell uses tanh and is trained through time. Elman's uses the logistic "
        "function and learns from one step back.",
        "start": "U starts orthogonal.",
    },
)

GRU = AboutCell(
    "GRU",
    {
        "reset": _sigmoid_gate("ignore ↔ use the past", "r = σ(W_r x + U_r h)", 0),
        "update": _sigmoid_gate("keep ↔ overwrite", "z = σ(W_z x + U_z h)", 1),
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
    },
    r"\begin{gathered}\tilde h_t = \tanh\big(W x_t + U (r_t \odot h_{t-1})\big) \\"
    r"h_t = (1 - z_t) \odot h_{t-1} + z_t \odot \tilde h_t\end{gathered}",
    "At each token, every unit mixes its old state with a new candidate. The update gate $z$ sets "
    "the mix, from keep (0) to overwrite (1), and the reset gate $r$ sets how much of the past "
    "the candidate sees.",
    {
        "cell": "Here z = 1 overwrites. In Cho's paper and in PyTorch's GRU it keeps, and "
        "PyTorch's also resets after U.",
        "start": _PARTLY_SHUT,
    },
)

LSTM = AboutCell(
    "LSTM",
    {
        "input": _sigmoid_gate("block ↔ write", "i = σ(W_i x + U_i h)", 0),
        "forget": _sigmoid_gate("erase ↔ keep", "f = σ(W_f x + U_f h)", 1),
        "output": _sigmoid_gate("hide ↔ show", "o = σ(W_o x + U_o h)", 3),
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
    },
    r"\begin{gathered}m_t = f_t \odot m_{t-1} + i_t \odot g_t \\"
    r"h_t = o_t \odot \tanh(m_t)\end{gathered}",
    "An LSTM keeps a memory cell $m$ beside its state. The forget gate $f$ sets how much of it "
    "survives, the input gate $i$ how much of the candidate $g$ is added, and the output gate $o$ "
    "how much shows in $h$. Papers call the cell $c$; here $c$ is the context vector.",
    {
        "cell": "The LSTM of 1997 has no forget gate: that is from Gers et al., 2000. There are "
        "no peepholes from the memory to the gates.",
        "start": _PARTLY_SHUT,
    },
)
