"""Transformer families: encoder, decoder, and both."""

from explorer_core.ui.screens.families import three_families
from explorer_core.ui.state.site import Page

PAGE = Page("families", "Transformer families", "", (three_families.TAB,))
