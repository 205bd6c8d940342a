"""Controls as HTML, for ``components.live``. ``send`` names the event that each one sends."""

import json
from collections.abc import Mapping
from typing import Any

from explorer_core.ui.markup import Html, tag


def button(*label: str, send: str, value: object = None, **attributes: Any) -> Html:
    sent = {"data_send": send, "data_value": json.dumps(value)}
    return tag("button", *label, type="button", **sent, **attributes)


def pressed(is_pressed: bool) -> dict[str, Any]:
    return {"aria_pressed": str(is_pressed).lower()}


def one_of(label: str, titles: Mapping[str, str], chosen: str, send: str) -> Html:
    buttons = (
        button(title, send=send, value=name, **pressed(name == chosen))
        for name, title in titles.items()
    )
    return tag("div", *buttons, classes="one-of", role="group", aria_label=label, data_one_of=True)


def menu(title: str, *items: str, classes: str = "") -> Html:
    parts = tag("summary", title), tag("div", *items)
    return tag("details", *parts, classes=f"menu {classes}", data_key=classes or title)


def text(value: str, send: str, about: object = None, **attributes: Any) -> Html:
    """It sends ``[about, its text]``."""
    sent = {"data_send": send, "data_value": json.dumps(about)}
    return tag("input", value=value, autocomplete="off", spellcheck="false", **sent, **attributes)


def text_file(label: str, send: str, most_bytes: int) -> Html:
    """It sends the file's text, cut one byte past ``most_bytes``."""
    field = tag("input", type="file", data_send=send, data_bytes=most_bytes + 1)
    return tag("label", label, field, classes="file")


def text_with_breaks(value: str, send: str, **attributes: Any) -> Html:
    """As ``text``, but Shift+Enter or a paste puts a line break in it."""
    sent = {"data_send": send, "data_value": "null", "title": "Shift+Enter starts a new line"}
    shape: dict[str, Any] = {"rows": min(value.count("\n") + 1, 4), "spellcheck": "false"}
    # HTML drops a newline that opens a textarea.
    return tag("textarea", "\n", value, classes="with-breaks", **sent, **shape, **attributes)


def slider(label: str, value: float, low: float, high: float, step: float, **more: Any) -> Html:
    track = tag("input", type="range", min=low, max=high, step=step, value=f"{value:g}", **more)
    return tag("label", label, track, tag("output", f"{value:g}"))


def form(send: str, *fields: str, submit: str) -> Html:
    return tag("form", *fields, tag("button", submit, classes="primary"), data_send=send)


def field(label: str, name: str, value: str = "", **attributes: Any) -> Html:
    box = tag("input", name=name, value=value, autocomplete="off", **attributes)
    return tag("label", label, box)


def select(
    label: str, name: str, titles: Mapping[Any, str], chosen: object = None, **attributes: Any
) -> Html:
    options = (
        tag("option", title, value=value, selected=value == chosen)
        for value, title in titles.items()
    )
    return tag("label", label, tag("select", *options, name=name, **attributes))
