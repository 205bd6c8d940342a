"""Models: a card for each, from the files in its folder."""

from explorer_core.ui.screens.models import model_card
from explorer_core.ui.state.site import Page

PAGE = Page(
    "models", "Models", "See how each model was built, trained and measured.", (model_card.TAB,)
)
