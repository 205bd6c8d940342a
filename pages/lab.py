"""Training lab: what one example looks like to the loss, and a model trained before your eyes."""

from explorer_core.ui import widgets
from explorer_core.ui.screens.lab import live_training, teacher_forcing

widgets.tabs(
    {
        "forcing": ("Teacher forcing", teacher_forcing.show),
        "train": ("Train one live, and break it", live_training.show),
    }
)
