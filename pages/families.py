"""Transformer families: encoder, decoder, and both."""

from explorer_core.ui import widgets
from explorer_core.ui.screens.families import three_families

widgets.tabs(
    {
        "three": ("One sentence, three families", three_families.side_by_side),
        "choose": ("Which family, and at what cost?", three_families.choosing),
    }
)
