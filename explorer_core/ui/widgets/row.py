"""A row of labelled controls, each of which shows the state's value and sends an action."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from explorer_core.text.words import visible
from explorer_core.ui.glue import components
from explorer_core.ui.markup import sentences, tag
from explorer_core.ui.state import view
from explorer_core.ui.state.site import Choice, spelled
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import controls

T = TypeVar("T")
MOST_BUTTON_LETTERS = 60  # longer titles go in a list


class Row:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.handlers: dict[str, Handler] = {}

    def add(self, html: str, **handlers: Handler) -> None:
        self.parts.append(html)
        self.handlers |= handlers

    def caption(self, title: str, reading: str = "") -> None:
        self.add(tag("span", sentences(title, reading), classes="caption grows"))

    def button(self, label: str, on_click: Callable[[], object], **attributes: Any) -> None:
        self.add(controls.button(label, send=label, **attributes), **{label: lambda _: on_click()})

    def select(
        self, label: str, titles: Mapping[T, str], value: T, on_change: Callable[[T], object]
    ) -> None:
        options = {spelled(option): option for option in titles}
        shown = dict(zip(options, titles.values(), strict=True))
        html = controls.select(label, label, shown, spelled(value), data_send=label)
        self.add(html, **{label: lambda sent: sent[1] in options and on_change(options[sent[1]])})

    def checkbox(self, label: str, value: bool, on_change: Callable[[bool], object]) -> None:
        box = tag("input", type="checkbox", checked=value, data_send=label)
        self.add(tag("label", box, label), **{label: lambda sent: on_change(bool(sent[1]))})

    def slider(
        self,
        label: str,
        value: float,
        scale: tuple[float, float, float],
        on_change: Callable[[float], object],
    ) -> None:
        """``scale`` is the lowest value, the highest and the step."""
        html = controls.slider(label, value, *scale, data_send=label)
        self.add(html, **{label: lambda sent: on_change(float(sent[1]))})

    def text(
        self, label: str, value: str, on_change: Callable[[str], object], **attributes: Any
    ) -> None:
        html = tag("label", label, controls.text(value, label, **attributes), classes="grows")
        self.add(html, **{label: lambda sent: on_change(sent[1])})

    def pick(
        self,
        label: str,
        choice: Choice[T],
        titles: Mapping[T, str] | None = None,
        default: T | None = None,
        as_list: bool = False,
    ) -> T:
        """Offer a choice, as buttons if its titles are few and short, and give its value."""
        titles = titles or choice.titles
        value, choose = view.chosen(choice, titles, default), partial(view.choose, choice)
        value = value if value in titles else next(iter(titles))
        if as_list or len("".join(titles.values())) > MOST_BUTTON_LETTERS:
            self.select(label, titles, value, choose)
        else:
            shown = {spelled(option): title for option, title in titles.items()}
            self.add(controls.one_of(label, shown, spelled(value), label), **{label: choose})
        return value

    def toggle(self, label: str, choice: Choice[bool]) -> bool:
        value = view.chosen(choice)
        self.checkbox(label, value, partial(view.choose, choice))
        return value

    def line(self, label: str, choice: Choice[str], default: str | None = None) -> str:
        value = view.typed(choice, default)
        self.text(label, value, partial(view.choose, choice))
        return value


def numbered(tokens: Sequence[str]) -> dict[int, str]:
    """Title each token with its position, since tokens repeat."""
    return {index: f"{index}: {visible(token)}" for index, token in enumerate(tokens)}


@contextmanager
def row(key: str, classes: str = "") -> Iterator[Row]:
    """Collect controls and draw them, even if the page then finds a fault that they can mend."""
    collected = Row()
    try:
        yield collected
    finally:
        html = tag("div", *collected.parts, classes=f"line controls {classes}")
        components.live(key, html, **collected.handlers)
