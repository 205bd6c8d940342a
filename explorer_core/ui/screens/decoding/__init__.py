"""Live decoding: the three outputs side by side, and a player for the chosen model."""

from explorer_core.ui.screens.decoding import outputs
from explorer_core.ui.state.site import Page

PAGE = Page(
    "decoding",
    "Live decoding",
    "Watch three generations of model turn one sequence into another.",
    (outputs.TAB,),
)
