"""Trace a fact: the heads, positions and layers that carry it from the input to the output."""

from explorer_core.ui.screens.trace import carriers, layers, why
from explorer_core.ui.state.site import Page

PAGE = Page(
    "trace",
    "Trace a fact",
    "See which heads carry one fact from the input to the output.",
    (carriers.TAB, layers.TAB, why.TAB),
)
