"""Small pieces of page.

``tag`` escapes its content and its attributes' values, but trusts anything that is ``Html``.
``literal`` escapes a widget's label. ``how_to_read`` escapes nothing, so give it no user's text.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from html import escape
from time import monotonic
from uuid import uuid4

import streamlit as st

from explorer_core.text import terms
from explorer_core.text.numbers import time_left
from explorer_core.text.words import shortened

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Html(str):
    """Markup that is already safe."""


def tag(name: str, /, *content: str, classes: str = "", **attributes: object) -> Html:
    """``aria_label`` is aria-label. An attribute that is None or False is left out."""
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in content)
    settings = "".join(
        f' {key.replace("_", "-")}="{"" if value is True else escape(str(value))}"'
        for key, value in {"class": classes or None, **attributes}.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{settings}>{inner}</{name}>")


def literal(text: str, longest: int = 60) -> str:
    """For a widget's label, which Streamlit reads as Markdown."""
    short = shortened(text, longest)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", short)


def power_of_ten(value: float) -> str:
    if 0.01 <= value < 1000 or not value:
        return f"{value:.3g}" if value >= 1 else f"{value:.2g}"
    digit, exponent = f"{value:.0e}".split("e")
    return f"{digit} × 10{str(int(exponent)).translate(_RAISED)}"


def notice_box(messages: Sequence[str], classes: str = "notice") -> Html:
    spans = (tag("span", message) for message in messages)
    return tag("div", *spans, classes=classes) if messages else Html()


def notices(messages: Sequence[str], classes: str = "notice") -> None:
    if messages:
        st.html(notice_box(messages, classes))


def _term_id(term: str) -> str:
    return f"term-{term.replace(' ', '-')}"


def explained(sentence: str) -> Html:
    """Make each glossary term in ``sentence`` a button that shows its meaning."""
    if isinstance(sentence, Html):
        return sentence
    pieces = (
        tag("button", piece, classes="term", popovertarget=_term_id(term))
        if term
        else escape(piece)
        for piece, term in terms.split(sentence)
    )
    return Html("".join(pieces))


def meanings() -> Html:
    """Give the popovers that ``explained`` opens. A page holds them once."""
    boxes = (
        tag("div", tag("b", f"{term}: "), meaning, id=_term_id(term), popover=True, role="status")
        for term, meaning in terms.TERMS.items()
    )
    return tag("div", *boxes, classes="meanings")


def sentences(title: str, reading: str = "") -> Html:
    return Html(f"{tag('b', explained(title))} {explained(reading)}")


def caption(title: str, reading: str = "") -> None:
    """Say a picture's result in bold, and then how to read it."""
    st.html(tag("div", sentences(title, reading), classes="caption"))


def marked(words: Iterable[tuple[str, bool]], separator: str = "", kind: str = "mark") -> Html:
    parts = (tag(kind, word) if is_marked else escape(word) for word, is_marked in words)
    return Html(separator.join(parts))


def _shared_start(a: str, b: str) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(b))


def around_change(before: str, after: str, room: int = 10) -> str:
    """``after``, cut down to the part that differs from ``before`` and a little either side."""
    start = max(_shared_start(before, after) - room, 0)
    end = len(after) - _shared_start(before[::-1], after[::-1]) + room
    if start:  # begin and end on whole words
        start = after.rfind(" ", 0, start + 1) + 1
    end += len(after[end:].partition(" ")[0])
    return f"{'…' * (start > 0)}{after[start:end]}{'…' * (end < len(after))}"


def card(title: str, colour: str, *content: str, note: str = "", chosen: bool = False) -> Html:
    head = tag("header", tag("b", title), tag("span", note))
    classes = "card chosen" if chosen else "card"
    return tag("div", head, *content, classes=classes, style=f"--model: {colour}")


def card_row(cards: Iterable[Html], classes: str = "") -> None:
    st.html(tag("div", *cards, classes=f"cards {classes}"))


def table(rows: Sequence[Sequence[str]], classes: str = "") -> Html:
    """The first row is the header."""
    lines = (
        tag("tr", *(tag("td" if index else "th", cell) for cell in row))
        for index, row in enumerate(rows)
    )
    return tag("div", tag("table", *lines), classes=f"figures {classes}", tabindex=0)


def how_to_read(text: str, equation: str, title: str = "How this was measured") -> None:
    """Fold a method away. Its formula goes below the text if it needs the room."""
    with (
        st.expander(title),
        st.container(key="how-to-read", horizontal=True, vertical_alignment="center"),
    ):
        st.markdown(text, width="stretch")
        st.latex(equation, width="content")


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar for work that turns out to be slow. Each update lets a click or Stop cancel it."""
    place, began = st.empty(), monotonic()
    # The key lets a style hide the bar after Stop, when nothing more can be drawn.
    bar = cache(lambda: place.container(key=f"working-{uuid4().hex}").empty())

    def report(share: float) -> None:
        if (spent := monotonic() - began) > 0.4:
            parts = label, time_left(spent, share), "Press Stop, top right, to cancel."
            bar().progress(min(share, 1.0), " ".join(filter(None, parts)))

    yield report
    place.empty()
