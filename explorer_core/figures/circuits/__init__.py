"""Each recurrent cell as a circuit: where its parts stand, and the value on each of its wires."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import numpy as np

from explorer_core.figures.common import fixed_point
from explorer_core.figures.figure import Figure
from explorer_core.text.tokenizer import START_LABEL
from explorer_core.trace import Array, Trace, recorded_under

Values = Mapping[str, Array]  # name -> [time, unit]
DIGITS = 3


class Part(NamedTuple):
    """A "layer" has weights, an "operation" has none, and the rest show the wire ``name``."""

    kind: Literal["token", "layer", "operation", "value", "gate"]
    x: int
    y: int
    symbol: str = ""
    name: str = ""


@dataclass(frozen=True)
class Circuit:
    """On a sheet of 700 × 176."""

    gates: tuple[str, ...]  # the values that lie between 0 and 1, and open or shut a path
    parts: tuple[Part, ...]
    wires: Mapping[str, str]  # value -> its paths, as "x,y x,y; x,y x,y"
    products: Callable[[Values], Values]  # the wires that a trace does not hold
    story: tuple[str, ...]  # with one unit's numbers in the braces


GRU = Circuit(
    gates=("reset", "update"),
    parts=(
        Part("token", 56, 164),
        Part("value", 53, 13, "old h", "previous"),
        Part("layer", 140, 120, "σ", "update"),
        Part("gate", 140, 77, "z", "update"),
        Part("value", 140, 44, "1 − z", "keeping"),
        Part("operation", 140, 13, "×"),
        Part("value", 320, 13, "kept", "kept"),
        Part("layer", 220, 120, "σ", "reset"),
        Part("gate", 332, 120, "r", "reset"),
        Part("operation", 424, 120, "×"),
        Part("value", 500, 120, "r × h", "seen"),
        Part("layer", 598, 120, "tanh", "candidate"),
        Part("value", 598, 77, "h̃", "candidate"),
        Part("operation", 490, 77, "×"),
        Part("value", 490, 44, "written", "written"),
        Part("operation", 490, 13, "+"),
        Part("value", 646, 13, "new h", "state"),
    ),
    wires={
        "x": "56,164 598,164 598,120; 154,164 154,120; 234,164 234,120",
        "previous": "53,13 140,13; 53,13 53,148 424,148 424,120; 126,148 126,120; 206,148 206,120",
        "update": "140,120 140,44; 140,77 490,77",
        "keeping": "140,44 140,13",
        "kept": "140,13 490,13",
        "reset": "220,120 424,120",
        "seen": "424,120 598,120",
        "candidate": "598,120 598,77 490,77",
        "written": "490,77 490,13",
        "state": "490,13 646,13",
    },
    products=lambda v: {
        "keeping": 1 - v["update"],
        "kept": (1 - v["update"]) * v["previous"],
        "seen": v["reset"] * v["previous"],
        "written": v["update"] * v["candidate"],
    },
    story=(
        "The reset gate lets {reset} of the old state into the candidate, which is {candidate}.",
        "The update gate writes {update} of the candidate, and keeps {keeping} of the old state.",
        "Kept, {kept}, and written, {written}, add up to about {state}, the new state.",
    ),
)

# torch.nn.GRU: z = 1 keeps, and the reset gate acts after U.
PYTORCH_GRU = Circuit(
    gates=("reset", "update"),
    parts=(
        Part("token", 56, 164),
        Part("value", 53, 13, "old h", "previous"),
        Part("layer", 140, 120, "σ", "update"),
        Part("gate", 140, 77, "z", "update"),
        Part("operation", 140, 13, "×"),
        Part("value", 320, 13, "kept", "kept"),
        Part("value", 320, 77, "1 − z", "writing"),
        Part("layer", 220, 120, "σ", "reset"),
        Part("gate", 332, 120, "r", "reset"),
        Part("operation", 510, 120, "×"),
        Part("layer", 446, 144, "U", "weights"),
        Part("layer", 598, 120, "tanh", "candidate"),
        Part("value", 598, 77, "h̃", "candidate"),
        Part("operation", 490, 77, "×"),
        Part("value", 490, 44, "written", "written"),
        Part("operation", 490, 13, "+"),
        Part("value", 646, 13, "new h", "state"),
    ),
    wires={
        "x": "56,164 598,164 598,120; 154,164 154,120; 234,164 234,120",
        "previous": "53,13 140,13; 53,13 53,144 446,144; 126,144 126,120; 206,144 206,120",
        "update": "140,120 140,13; 140,77 320,77",
        "kept": "140,13 490,13",
        "writing": "320,77 490,77",
        "reset": "220,120 510,120",
        "from_state": "446,144 510,144 510,120",
        "seen": "510,120 598,120",
        "candidate": "598,120 598,77 490,77",
        "written": "490,77 490,13",
        "state": "490,13 646,13",
    },
    products=lambda v: {
        "writing": 1 - v["update"],
        "kept": v["update"] * v["previous"],
        "written": (1 - v["update"]) * v["candidate"],
    },
    story=(
        "The reset gate lets {reset} of U h into the candidate, which is {candidate}.",
        "In PyTorch z keeps: {update} of the old state stays, and {writing} of h̃ is written.",
        "Kept, {kept}, and written, {written}, add up to about {state}, the new state.",
    ),
)

LSTM = Circuit(
    gates=("input", "forget", "output"),
    parts=(
        Part("token", 56, 164),
        Part("value", 53, 120, "old h", "previous"),
        Part("value", 53, 13, "old m", "previous_cell"),
        Part("layer", 142, 120, "σ", "forget"),
        Part("gate", 126, 77, "f", "forget"),
        Part("operation", 142, 13, "×"),
        Part("value", 250, 13, "kept", "kept"),
        Part("layer", 272, 120, "σ", "input"),
        Part("gate", 272, 77, "i", "input"),
        Part("layer", 438, 120, "tanh", "candidate"),
        Part("value", 438, 77, "g", "candidate"),
        Part("operation", 362, 77, "×"),
        Part("value", 362, 44, "written", "written"),
        Part("operation", 362, 13, "+"),
        Part("value", 646, 13, "new m", "cell"),
        Part("layer", 546, 120, "σ", "output"),
        Part("gate", 562, 77, "o", "output"),
        Part("value", 646, 44, "tanh m", "squashed"),
        Part("operation", 654, 77, "×"),
        Part("value", 646, 120, "new h", "state"),
    ),
    wires={
        "x": "56,164 560,164 560,120; 156,164 156,120; 286,164 286,120; 452,164 452,120",
        "previous": "53,120 53,148 532,148 532,120; 128,148 128,120; 258,148 258,120; "
        "424,148 424,120",
        "previous_cell": "53,13 142,13",
        "forget": "142,120 142,13",
        "kept": "142,13 362,13",
        "input": "272,120 272,77 362,77",
        "candidate": "438,120 438,77 362,77",
        "written": "362,77 362,13",
        "cell": "362,13 646,13; 654,13 654,44",
        "squashed": "654,44 654,77",
        "output": "546,120 546,77 654,77",
        "state": "654,77 654,120",
    },
    products=lambda v: {
        "kept": v["forget"] * v["previous_cell"],
        "written": v["input"] * v["candidate"],
        "squashed": np.tanh(v["cell"]),
    },
    story=(
        "The forget gate keeps {forget} of the memory m, and the input gate adds {input} of g.",
        "Kept, {kept}, and written, {written}, add up to about {cell}, the new memory.",
        "The output gate lets out {output} of its tanh, as the new state, {state}.",
    ),
)

PLAIN = Circuit(
    gates=(),
    parts=(
        Part("token", 56, 131),
        Part("value", 53, 45, "old h", "previous"),
        Part("layer", 165, 45, "U", "weights"),
        Part("value", 272, 45, "U h", "from_state"),
        Part("layer", 165, 131, "W", "weights"),
        Part("value", 272, 131, "W x", "from_input"),
        Part("operation", 350, 88, "+"),
        Part("value", 430, 88, "sum", "sum"),
        Part("layer", 538, 88, "tanh", "squashes"),
        Part("value", 646, 88, "new h", "state"),
    ),
    wires={
        "x": "56,131 165,131",
        "previous": "53,45 165,45",
        "from_state": "165,45 350,45 350,88",
        "from_input": "165,131 350,131 350,88",
        "sum": "350,88 538,88",
        "state": "538,88 646,88",
    },
    products=lambda v: {"sum": v["from_input"] + v["from_state"]} if "from_input" in v else {},
    story=(
        "There are no gates, and no path goes round U and the tanh.",
        "So the state is rewritten at every token, here from {previous} to {state}.",
    ),
)

CIRCUITS = {"GRU": GRU, "PyTorch GRU": PYTORCH_GRU, "LSTM": LSTM, "Elman": PLAIN}


def drawing(cell: str) -> dict[str, Any] | None:
    """Pack a cell's circuit. One of a new kind has none until it is added to ``CIRCUITS``."""
    if (circuit := CIRCUITS.get(cell)) is None:
        return None
    wires = [
        {"name": name, "points": [list(map(int, point.split(","))) for point in path.split()]}
        for name, paths in circuit.wires.items()
        for path in paths.split(";")
    ]
    parts = [part._asdict() for part in circuit.parts]
    return {"gates": circuit.gates, "parts": parts, "wires": wires, "story": circuit.story}


def layer_of(cell: str) -> int | None:
    """Read the layer from a cell's name, such as "backward1". None where there are no layers."""
    number = cell.lstrip(ascii_lowercase)
    return int(number) if number else None


def input_label(trace: Trace, side: str, index: int) -> str:
    """Name what a cell reads. Braces stand for the token."""
    if layer := layer_of(trace.wiring.cells[side][index]):
        return f"layer {layer - 1}'s h"
    if trace.observed:  # what else the user's code put in with the token is not known
        return "x at “{}”"
    return "“{}”, c" if side == "decoder" and trace.wiring.context != "first step" else "“{}”"


def on_wires(trace: Trace, side: str, index: int, units: Sequence[int], terms: bool) -> Values:
    """Compute one cell's wires [time, unit]. A saved trace lacks a plain cell's two ``terms``."""
    name, circuit = trace.wiring.cells[side][index], CIRCUITS.get(trace.wiring.cell)
    gates = trace.encoder_gates if side == "encoder" else trace.decoder_gates
    values = {gate: every[index][:, units] for gate, every in gates.items()}
    if circuit is None:
        return {"state": values["state"]}
    starts = trace.first_state
    if side == "encoder":
        starts = trace.observed.encoder_first_state if trace.observed else {}
    for carried, before in (("state", "previous"), ("cell", "previous_cell")):
        if carried in values:
            # The oldest saved traces lack the decoder's first state.
            first = np.full((1, len(units)), 0.0 if side == "encoder" else np.nan)
            if carried in starts:
                first = starts[carried][index][None, units]
            after, backward = values[carried], name.startswith("backward")
            values[before] = np.concatenate([after[1:], first] if backward else [first, after[:-1]])
    if terms:
        sites = recorded_under(trace, f"{side}.{name}")
        values |= {
            site: sites[site][:, units] for site in circuit.wires.keys() & sites.keys() - {*values}
        }
    return values | dict(circuit.products(values))


def one_unit(trace: Trace, side: str, index: int, token: int, unit: int) -> Figure:
    """Draw the circuit of a side's cell ``index``, with one unit's numbers at one token."""
    cell = trace.wiring.cells[side][index]
    read = trace.source_tokens if side == "encoder" else [START_LABEL, *trace.output_tokens]
    wires = on_wires(trace, side, index, [unit], terms=True)
    data = {
        "circuit": drawing(trace.wiring.cell),
        "wires": {name: fixed_point(values[token], DIGITS) for name, values in wires.items()},
        "picked": 0,
        "digits": DIGITS,
        "input": input_label(trace, side, index),
        "token": read[token],
        "held": held_gates(trace, side, cell, token, unit),
    }
    records = [{"wire": name, "value": round(on[token].item(), 7)} for name, on in wires.items()]
    about = f"Inside the {side}'s {trace.wiring.cell} cell: unit {unit}, at token {token}"
    return Figure("circuit", data, lambda _: records, about, 300)


def held_gates(trace: Trace, side: str, cell: str, token: int, unit: int) -> list[str]:
    """List the gates of one unit that an edit clamps at ``token``."""
    return [
        place.gate
        for place in trace.edit_places
        if (place.part, place.cell or cell) == (side, cell)
        and (place.tokens is None or token in place.tokens)
        and (place.units is None or unit in place.units)
    ]
