"""Gates: every unit at every token, and why a recurrent cell has them."""

from explorer_core.ui import widgets
from explorer_core.ui.screens.gates import unit_maps, why_gates

widgets.tabs(
    {
        "units": ("Every unit", unit_maps.show),
        "gradient": ("Why gates exist", why_gates.show),
    }
)
