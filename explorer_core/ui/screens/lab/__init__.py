"""Training lab: what one example looks like to the loss, and a model trained before your eyes."""

from explorer_core.ui.screens.lab import live_training, teacher_forcing
from explorer_core.ui.state.site import Page

PAGE = Page(
    "lab",
    "Training lab",
    "See how a model learns, and how that goes wrong.",
    (teacher_forcing.TAB, live_training.TAB),
)
