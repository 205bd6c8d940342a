"""Choosing a model: those that are compared stand side by side, and the rest are in a menu."""

from collections.abc import Iterable

from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library
from explorer_core.ui.state.library import Offer
from explorer_core.ui.widgets import controls

MOST_SHOWN = 4


def beside(chosen: Offer) -> list[Offer]:
    """The models in plain view, ``chosen`` among them."""
    shown = library.of_task(chosen.task.name)
    if chosen.model:
        family = {model.name for model in library.family(chosen.model)}
        shown = [offer for offer in shown if offer.name in family]
    others = [offer for offer in shown if offer.name != chosen.name][: MOST_SHOWN - 1]
    return [offer for offer in shown if offer.name == chosen.name or offer in others]


def row(chosen: Offer, buttons: Iterable[Html], classes: str) -> Html:
    """``buttons`` stand for ``beside(chosen)``."""
    shown = beside(chosen)
    rest = [
        controls.button(offer.title, send="model", value=offer.name)
        for offer in library.of_task(chosen.task.name)
        if offer not in shown
    ]
    more = [controls.menu("More", *rest, classes="more")] if rest else []
    group = tag("div", *buttons, classes=classes, data_one_of=True)
    return tag("div", group, *more, classes="models", role="group", aria_label="Model")


def names(chosen: Offer) -> Html:
    buttons = (
        controls.button(
            offer.title,
            send="model",
            value=offer.name,
            style=f"--accent: {offer.model.network.colour}" if offer.model else "",
            **controls.pressed(offer.name == chosen.name),
        )
        for offer in beside(chosen)
    )
    return row(chosen, buttons, "one-of")
