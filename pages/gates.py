"""Gates: every unit at every token, and why a recurrent cell has them."""

from explorer_core.ui import gate_view, gradient_view, widgets

widgets.tabs(
    {
        "units": ("Every unit", gate_view.show),
        "gradient": ("Why gates exist", gradient_view.show),
    }
)
