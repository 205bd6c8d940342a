"""A recurrent cell's gates: every unit at every token, and one of them worked through."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from explorer_core.analysis import attention, gates
from explorer_core.analysis.findings import states
from explorer_core.figures import unit_maps
from explorer_core.text.numbers import signed
from explorer_core.text.words import visible
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.screens.gates import gated, named_units
from explorer_core.ui.state import findings, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import figures, formulas, worked
from explorer_core.ui.widgets.row import numbered, row

ORDERS = {"variance": "Most varied", "memory": "Longest memory", "similarity": "Alike together"}
CELL = Choice("cell", ("encoder", 0), belongs_to=("model", *named_units.FOUND))
ORDER = Choice("order", "variance")
UNIT = Choice("unit", 0, belongs_to=(CELL,))
TOKEN = Choice("token", 0, belongs_to=("text", CELL))


def _names(run: Run, cell: int) -> dict[int, str]:
    """The named units of one of the encoder's cells."""
    found = findings.of(run.model).units
    places = {one.feature: states.locate(run.model, one.ranking[0]) for one in found}
    return {unit: f": {feature}" for feature, (index, unit) in places.items() if index == cell}


def _pick(cell: Sequence[int]) -> None:
    view.choose(UNIT, cell[0])
    view.choose(TOKEN, cell[1])


def _largest_move(unit: int, state: Array, tokens: Sequence[str], side: str, cell: str) -> str:
    """Say at which of ``tokens`` a unit's ``state`` [token] moves most."""
    if states.is_backward(cell):
        state, tokens = state[::-1], tokens[::-1]
    if side == "encoder":
        name, state = f"Unit {unit}", np.insert(state, 0, 0)
    else:  # a trace does not hold the state that the decoder starts from
        name, tokens = f"After the first step, unit {unit}", tokens[1:]
    moves = np.abs(np.diff(state))
    if not moves.size or moves.max() < 0.005:
        return f"{name} stays at {signed(state[0])}."
    at = int(moves.argmax())
    before, after = signed(state[at]), signed(state[at + 1])
    return f"{name} changes most at “{visible(tokens[at])}”, from {before} to {after}."


def _show(run: Run) -> None:
    kind = run.model.sites.cell
    assert kind
    cells, trace = run.model.sites.cells, run.trace
    titles = {
        (side, index): f"{side.capitalize()} {gates.cell_title(cell) * (len(some) > 1)}".strip()
        for side, some in cells.items()
        for index, cell in enumerate(some)
    }
    found = named_units.found_unit(run)
    found_cell, found_unit = states.locate(run.model, found or 0)
    with row("unit-choices") as line:
        side, index = line.pick("Cell", CELL, titles, ("encoder", found_cell))
        recorded = trace.encoder_gates if side == "encoder" else trace.decoder_gates
        values = {name: gate[index].copy() for name, gate in recorded.items()}
        lasts = gates.memory(kind, values)
        orders = {by: title for by, title in ORDERS.items() if by != "memory" or lasts is not None}
        by = line.pick("Order of the units", ORDER, orders)
        tokens, order = attention.tokens_of(trace, side)[0], gates.unit_order(kind, values, by)
        named = _names(run, index) if side == "encoder" else {}
        units = {unit: f"{unit}{named.get(unit, '')}" for unit in range(len(order))}
        opening = next(iter(named), gates.unit_order(kind, values, "variance")[0])
        if found is not None and (side, index) == ("encoder", found_cell):
            opening = found_unit
        unit = line.pick("Unit", UNIT, units, opening, as_list=True)
        moment = len(tokens) // 2
        if side == "encoder":
            moment = int(states.moves(run.model, trace, index * len(order) + unit).argmax())
        token = line.pick("Token", TOKEN, numbered(tokens), moment, as_list=True)
    cell = cells[side][index]
    markup.caption(
        _largest_move(unit, values["state"][:, unit], tokens, side, cell),
        "A row is a unit. Click a cell to work it through.",
    )
    read = "source tokens" + (", read right to left" if states.is_backward(cell) else "")
    axes = {
        "rows": f"units, {ORDERS[by].lower()}",
        "columns": read if side == "encoder" else "the tokens being written",
    }
    maps = unit_maps.gate_maps(run.model.sites, values, tokens, order, (unit, token), axes)
    figures.show(maps, "gates", changes=run.changes, cell=_pick)
    drawing, equations = st.columns([3, 2])
    with equations:
        keeps = "" if lasts is None else f"It keeps a value for about {lasts[unit]:.1f} tokens."
        markup.caption(f"Unit {unit} at “{visible(tokens[token])}”.", keeps)
        worked.unit(kind, gates.work_unit(kind, trace, f"{side}.{cell}", token, unit))
    with drawing:
        figures.circuit(trace, side, index, token, unit)
    formulas.of_cell(run.model, "$Wx$ includes the bias, and any context that a decoder reads.")


TAB = gated.tab("units", "Every unit", _show, CELL, ORDER, UNIT, TOKEN, *named_units.FOUND)
