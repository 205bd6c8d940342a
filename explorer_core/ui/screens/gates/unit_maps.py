"""A recurrent cell's gates: every unit at every token, and one of them worked through."""

import streamlit as st

from explorer_core.analysis import attention, gates
from explorer_core.analysis.findings import states
from explorer_core.charts import gates as charts
from explorer_core.text.words import visible
from explorer_core.ui import markup, widgets
from explorer_core.ui.state import findings
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import circuit, figures, formulas, worked

ORDERS = {"variance": "Most varied", "memory": "Longest memory", "similarity": "Alike together"}


def _names(run: Run, cell: int) -> dict[int, str]:
    """The named units of one of the encoder's cells."""
    found = findings.of(run.model).units
    places = {one.feature: states.locate(run.model, one.ranking[0]) for one in found}
    return {unit: f": {feature}" for feature, (index, unit) in places.items() if index == cell}


def show(run: Run) -> None:
    controls, kind = (
        st.container(horizontal=True, vertical_alignment="center"),
        run.model.sites.cell,
    )
    assert kind
    cells, trace = run.model.sites.cells, run.trace
    titles = {
        (side, index): f"{side.capitalize()} {gates.cell_title(cell) * (len(some) > 1)}".strip()
        for side, some in cells.items()
        for index, cell in enumerate(some)
    }
    with controls:
        side, index = widgets.pick("Cell", titles, "cell")
        recorded = trace.encoder_gates if side == "encoder" else trace.decoder_gates
        values = {name: gate[index] for name, gate in recorded.items()}
        lasts = gates.memory(kind, values)
        orders = {by: title for by, title in ORDERS.items() if by != "memory" or lasts is not None}
        by = widgets.pick("Order of the units", orders, "order")
        tokens, order = attention.tokens_of(trace, side)[0], gates.unit_order(kind, values, by)
        named = _names(run, index) if side == "encoder" else {}
        units = [f"unit {unit}{named.get(unit, '')}" for unit in range(len(order))]
        opening = next(iter(named), gates.unit_order(kind, values, "variance")[0])
        unit = widgets.pick_index("Unit", units, "unit", opening, 190)
        numbered = widgets.numbered("token", tokens)
        token = widgets.pick_index("Token", numbered, "token", len(tokens) // 2, 150)
        with st.container():
            markup.caption("", "A row is a unit. Click a cell to work it through.")

    def pick_cell(row: int, column: int) -> None:
        widgets.remember("unit", row)
        widgets.remember("token", column)

    cell = cells[side][index]
    read = "source token" + ", read right to left" * cell.startswith("backward")
    axes = f"units, {ORDERS[by].lower()}", read if side == "encoder" else "token being written"
    chart = charts.gate_maps(values, kind.about.gates, tokens, order, (unit, token), axes)
    figures.show(
        chart, "gates", "Heatmaps of each gate, by unit and token", pick_cell, changes=run.changes
    )

    curves, equations = st.columns(2)
    with curves:
        own = {name: gate[:, unit] for name, gate in values.items()}
        chart = charts.unit_curves(own, tokens, token, f"unit {unit}")
        figures.show(chart, "unit", "The chosen unit's gates along the tokens", changes=run.changes)
    with equations:
        keeps = "" if lasts is None else f" It keeps a value for about {lasts[unit]:.1f} tokens."
        markup.caption(
            f"Unit {unit} at “{visible(tokens[token])}”.",
            f"Left: its values along the tokens.{keeps}",
        )
        worked.unit(kind, gates.work_unit(kind, trace, f"{side}.{cell}", token, unit))
    circuit.show(trace, side, index, token, unit)
    formulas.of_cell(run.model, "$Wx$ includes the bias, and any context that a decoder reads.")
