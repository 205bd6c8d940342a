"""Training lab: what one example looks like to the loss, and a model trained before your eyes."""

from explorer_core.ui import forcing_view, lab_view, widgets

widgets.tabs(
    {
        "forcing": ("Teacher forcing", forcing_view.show),
        "train": ("Train one live, and break it", lab_view.show),
    }
)
