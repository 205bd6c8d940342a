"""Attention heads: all of them, one of them worked through, and which of them matter."""

from explorer_core.ui.screens.attention import costs, head_maps
from explorer_core.ui.state.site import Page

PAGE = Page(
    "attention",
    "Attention heads",
    "See where each head looks, and whether it matters.",
    (head_maps.TAB, costs.TAB),
    examples="attention",
)
