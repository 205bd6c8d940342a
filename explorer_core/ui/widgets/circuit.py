"""A recurrent cell's circuit, with one unit's numbers on its wires."""

from explorer_core.figures import circuits
from explorer_core.figures.player import packing, wording
from explorer_core.text.tokenizer import START_LABEL
from explorer_core.trace import Trace
from explorer_core.ui.glue import components

DIGITS = 3


def show(trace: Trace, side: str, index: int, token: int, unit: int) -> None:
    """``index`` counts the side's cells. A kind of cell that has no circuit shows nothing."""
    if (drawing := circuits.drawing(trace.wiring.cell)) is None:
        return
    cell = trace.wiring.cells[side][index]
    read = trace.source_tokens if side == "encoder" else [START_LABEL, *trace.output_tokens]
    wires = circuits.on_wires(trace, side, index, [unit], terms=True)
    data = {
        "circuit": drawing,
        "title": f"Inside the {side}'s {trace.wiring.cell} cell: unit {unit}, at token {token}",
        "wires": {name: circuits.whole_numbers(on[token], DIGITS) for name, on in wires.items()},
        "picked": 0,
        "digits": DIGITS,
        "input": circuits.input_label(trace, side, index),
        "token": read[token],
        "held": [
            place.gate
            for place in trace.edit_places
            if (place.part, place.cell or cell) == (side, cell)
            and (place.tokens is None or token in place.tokens)
        ],
        "name": "circuit",
        "changes": wording.changes(trace),
        "scales": packing.SCALES,
    }
    components.mount("circuit", "circuit", data)
