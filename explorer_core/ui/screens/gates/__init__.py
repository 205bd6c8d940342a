"""Gates: units that mean something, every unit at every token, and why a cell has gates."""

from explorer_core.ui.screens.gates import named_units, unit_maps, why_gates
from explorer_core.ui.state.site import Page

PAGE = Page(
    "gates",
    "Gates",
    "See what a recurrent cell keeps, and what it overwrites.",
    (named_units.TAB, unit_maps.TAB, why_gates.TAB),
    examples="gates",
)
