"""Gates: units that mean something, every unit at every token, and why a cell has gates."""

from explorer_core.ui import frame, widgets
from explorer_core.ui.screens.gates import named_units, unit_maps, why_gates
from explorer_core.ui.state import findings, view

if gated := frame.current().having("gates", lambda model: model.sites.cell):
    run = gated
    findings.report_damage(run.model)
    sections = {
        "named": ("Named units", lambda: named_units.named(run)),
        "units": ("Every unit", lambda: unit_maps.show(run)),
        "own": ("Find my own", lambda: named_units.own(run)),
        "gradient": ("Why gates exist", lambda: why_gates.show(run)),
    }
    if not findings.of(run.model).units:
        sections = {"own": sections["own"]} | sections
        del sections["named"]
    # A link that picks a cell of the heatmaps, and names no tab, means those.
    picks_a_cell = view.focus().keys() & {"cell", "order", "unit", "token"}
    widgets.tabs(sections, "units" if picks_a_cell else "")
