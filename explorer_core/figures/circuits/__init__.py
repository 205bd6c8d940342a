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
    """A "layer" has weights, an "operation" has none, and a "value" shows the wire ``name``."""

    kind: Literal["token", "layer", "operation", "value"]
    x: int
    y: int
    symbol: str = ""
    name: str = ""


@dataclass(frozen=True)
class Circuit:
    """On a sheet of 830 × 224."""

    gates: tuple[str, ...]  # the values that lie between 0 and 1, and open or shut a path
    parts: tuple[Part, ...]
    wires: Mapping[str, str]  # value -> its paths, as "x,y x,y; x,y x,y"
    products: Callable[[Values], Values]  # the wires that a trace does not hold
    story: tuple[str, ...]  # with one unit's numbers in the braces


GRU = Circuit(
    gates=("reset", "update"),
    parts=(
        Part("token", 69, 208),
        Part("value", 44, 24, "old h", "previous"),
        Part("layer", 180, 148, "σ", "update"),
        Part("value", 180, 102, "z", "update"),
        Part("value", 180, 63, "1 − z", "keeping"),
        Part("operation", 180, 24, "×"),
        Part("value", 435, 24, "kept", "kept"),
        Part("layer", 290, 148, "σ", "reset"),
        Part("value", 378, 148, "r", "reset"),
        Part("operation", 443, 148, "×"),
        Part("value", 506, 148, "r × h", "seen"),
        Part("layer", 598, 148, "tanh", "candidate"),
        Part("value", 690, 148, "h̃", "candidate"),
        Part("operation", 690, 102, "×"),
        Part("value", 690, 63, "written", "written"),
        Part("operation", 690, 24, "+"),
        Part("value", 786, 24, "new h", "state"),
    ),
    wires={
        "x": "44,208 598,208 598,148; 194,208 194,148; 304,208 304,148",
        "previous": "44,24 180,24; 110,24 110,186 443,186 443,148; 166,186 166,148;276,186 276,148",
        "update": "180,148 180,63; 180,102 690,102",
        "keeping": "180,63 180,24",
        "kept": "180,24 690,24",
        "reset": "290,148 443,148",
        "seen": "443,148 598,148",
        "candidate": "598,148 690,148 690,102",
        "written": "690,102 690,24",
        "state": "690,24 786,24",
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
        "Kept, {kept}, and written, {written}, add up to the new state, {state}.",
    ),
)

# torch.nn.GRU: z = 1 keeps, and the reset gate acts after U.
PYTORCH_GRU = Circuit(
    gates=("reset", "update"),
    parts=(
        Part("token", 69, 208),
        Part("value", 44, 24, "old h", "previous"),
        Part("layer", 180, 148, "σ", "update"),
        Part("value", 180, 84, "z", "update"),
        Part("operation", 180, 24, "×"),
        Part("value", 435, 24, "kept", "kept"),
        Part("value", 435, 84, "1 − z", "writing"),
        Part("layer", 280, 148, "σ", "reset"),
        Part("value", 366, 148, "r", "reset"),
        Part("operation", 520, 148, "×"),
        Part("layer", 450, 182, "U", "weights"),
        Part("layer", 598, 148, "tanh", "candidate"),
        Part("value", 690, 148, "h̃", "candidate"),
        Part("operation", 690, 102, "×"),
        Part("value", 690, 63, "written", "written"),
        Part("operation", 690, 24, "+"),
        Part("value", 786, 24, "new h", "state"),
    ),
    wires={
        "x": "44,208 598,208 598,148; 194,208 194,148; 294,208 294,148",
        "previous": "44,24 180,24; 110,24 110,182 450,182; 166,182 166,148; 266,182 266,148",
        "update": "180,148 180,24; 180,84 435,84",
        "kept": "180,24 690,24",
        "writing": "435,84 600,84 600,102 690,102",
        "reset": "280,148 520,148",
        "from_state": "450,182 520,182 520,148",
        "seen": "520,148 598,148",
        "candidate": "598,148 690,148 690,102",
        "written": "690,102 690,24",
        "state": "690,24 786,24",
    },
    products=lambda v: {
        "writing": 1 - v["update"],
        "kept": v["update"] * v["previous"],
        "written": (1 - v["update"]) * v["candidate"],
    },
    story=(
        "The reset gate lets {reset} of U h into the candidate, which is {candidate}.",
        "In PyTorch z keeps: {update} of the old state stays, and {writing} of h̃ is written.",
        "Kept, {kept}, and written, {written}, add up to the new state, {state}.",
    ),
)

LSTM = Circuit(
    gates=("input", "forget", "output"),
    parts=(
        Part("token", 69, 210),
        Part("value", 44, 176, "old h", "previous"),
        Part("value", 44, 24, "old m", "previous_cell"),
        Part("layer", 165, 146, "σ", "forget"),
        Part("value", 165, 100, "f", "forget"),
        Part("operation", 165, 24, "×"),
        Part("value", 280, 24, "kept", "kept"),
        Part("layer", 290, 146, "σ", "input"),
        Part("value", 290, 100, "i", "input"),
        Part("layer", 490, 146, "tanh", "candidate"),
        Part("value", 490, 100, "g", "candidate"),
        Part("operation", 390, 100, "×"),
        Part("value", 390, 62, "written", "written"),
        Part("operation", 390, 24, "+"),
        Part("value", 786, 24, "new m", "cell"),
        Part("layer", 610, 146, "σ", "output"),
        Part("value", 610, 100, "o", "output"),
        Part("value", 695, 62, "tanh m", "squashed"),
        Part("operation", 695, 100, "×"),
        Part("value", 786, 100, "new h", "state"),
    ),
    wires={
        "x": "44,210 624,210 624,146; 179,210 179,146; 304,210 304,146; 504,210 504,146",
        "previous": "44,184 596,184 596,146; 151,184 151,146; 276,184 276,146; 476,184 476,146",
        "previous_cell": "44,24 165,24",
        "forget": "165,146 165,24",
        "kept": "165,24 390,24",
        "input": "290,146 290,100 390,100",
        "candidate": "490,146 490,100 390,100",
        "written": "390,100 390,24",
        "cell": "390,24 786,24; 695,24 695,62",
        "squashed": "695,62 695,100",
        "output": "610,146 610,100 695,100",
        "state": "695,100 786,100",
    },
    products=lambda v: {
        "kept": v["forget"] * v["previous_cell"],
        "written": v["input"] * v["candidate"],
        "squashed": np.tanh(v["cell"]),
    },
    story=(
        "The forget gate keeps {forget} of the memory m, and the input gate adds {input} of g.",
        "Kept, {kept}, and written, {written}, add up to the new memory, {cell}.",
        "The output gate lets out {output} of its tanh, as the new state, {state}.",
    ),
)

PLAIN = Circuit(
    gates=(),
    parts=(
        Part("token", 69, 170),
        Part("value", 44, 54, "old h", "previous"),
        Part("layer", 190, 54, "U", "weights"),
        Part("value", 310, 54, "U h", "from_state"),
        Part("layer", 190, 170, "W", "weights"),
        Part("value", 310, 170, "W x", "from_input"),
        Part("operation", 430, 112, "+"),
        Part("value", 530, 112, "sum", "sum"),
        Part("layer", 650, 112, "tanh", "squashes"),
        Part("value", 786, 112, "new h", "state"),
    ),
    wires={
        "x": "44,170 190,170",
        "previous": "44,54 190,54",
        "from_state": "190,54 430,54 430,112",
        "from_input": "190,170 430,170 430,112",
        "sum": "430,112 650,112",
        "state": "650,112 786,112",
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
        "held": held_gates(trace, side, cell, token),
    }
    records = [{"wire": name, "value": round(on[token].item(), 7)} for name, on in wires.items()]
    about = f"Inside the {side}'s {trace.wiring.cell} cell: unit {unit}, at token {token}"
    return Figure("circuit", data, lambda _: records, about, 300)


def held_gates(trace: Trace, side: str, cell: str, token: int) -> list[str]:
    """List the gates of a cell that an edit clamps at ``token``."""
    return [
        place.gate
        for place in trace.edit_places
        if (place.part, place.cell or cell) == (side, cell)
        and (place.tokens is None or token in place.tokens)
    ]
