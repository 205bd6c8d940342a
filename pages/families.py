"""Transformer families: encoder, decoder, and both."""

from explorer_core.ui import family_view, widgets

widgets.tabs(
    {
        "three": ("One sentence, three families", family_view.side_by_side),
        "choose": ("Which family, and at what cost?", family_view.choosing),
    }
)
