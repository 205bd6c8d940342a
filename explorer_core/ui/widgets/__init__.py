"""Widgets that several pages use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from explorer_core.text.words import visible
from explorer_core.ui.markup import literal
from explorer_core.ui.state import actions, view, visitor
from explorer_core.ui.state.visitor import Mirror

T = TypeVar("T")
MOST_BUTTON_LETTERS = 60


def bound(
    key: str, value: T, on_change: Callable[[Any], object], argument: str = "value"
) -> dict[str, Any]:
    """Arguments for one of Streamlit's widgets that shows ``value``, and owns nothing.

    ``argument`` is that widget's name for its first value. A value is never pushed into a widget,
    because the browser might still report the old one, which would pass for a change. Instead a new
    widget takes its place, and the old one is no longer heard. It does not work in a fragment.
    """
    mirrors = visitor.current().mirrors
    old = mirrors.get(key)
    if old and old.last == value and old.key in st.session_state:
        mirrors[key] = Mirror(old.key, old.first, value, on_change)
    else:  # Streamlit trims a key before it makes a CSS class of it, so that class stays the same
        mirrors[key] = Mirror(f"{old.key} " if old else key, value, value, on_change)
    return {"key": mirrors[key].key, argument: mirrors[key].first, "on_change": _rerun}


def _rerun() -> None:
    """The run itself applies the change, since a callback that is cut short is never repeated."""


def choice(
    label: str, titles: Mapping[T, str], key: str, value: T, on_change: Callable[[T], object]
) -> None:
    """One of a few as buttons, or of many as a list."""
    options, names = list(titles), list(titles.values())
    labels = list(map(literal, names))
    if len("".join(names)) > MOST_BUTTON_LETTERS or len(set(labels)) < len(labels):
        menu(label, titles, key, value, on_change, 220)
        return
    _renew_with(key, names)
    st.segmented_control(
        label,
        range(len(options)),  # Streamlit would take an option that is a tuple for several
        required=True,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        **bound(key, options.index(value), lambda at: on_change(options[at]), "default"),
    )


def _renew_with(key: str, titles: Sequence[str]) -> None:
    """A widget that kept its place would go on showing the last options' title."""
    if st.session_state.get(f"titles of {key}") != titles:
        if mirror := visitor.current().mirrors.get(key):
            mirror.key += " "
        st.session_state[f"titles of {key}"] = titles


def menu(
    label: str,
    titles: Mapping[T, str],
    key: str,
    value: T,
    on_change: Callable[[T], object],
    width: int = 250,
) -> None:
    options, names = list(titles), list(titles.values())
    _renew_with(key, names)
    st.selectbox(
        label,
        range(len(names)),
        format_func=names.__getitem__,
        label_visibility="collapsed",
        width=width,
        **bound(
            key, options.index(value), lambda at: at is None or on_change(options[at]), "index"
        ),
    )


def _spelled(value: object) -> str:
    """As in a link: the head (1, 2) is 1.2, and True is 1."""
    if isinstance(value, tuple):
        return ".".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)


def remembered(key: str, options: Iterable[T], default: T, quietly: bool = False) -> T:
    """A page's own choice, which outlives page changes for as long as it is among ``options``."""
    if (stored := view.focus().get(key)) is None:
        return default
    for option in options:
        if _spelled(option) == stored:
            return option
    if not quietly:
        view.unfit(key)
    return default


def remember(key: str, value: object) -> None:
    view.act(actions.remember, key, _spelled(value))


def forget(key: str) -> None:
    view.act(actions.remember, key, None)


def toggle(label: str, key: str) -> bool:
    value = remembered(key, (False, True), False)
    st.toggle(label, **bound(f"toggle {key}", value, lambda new: remember(key, new)))
    return value


def pick(label: str, titles: Mapping[T, str], key: str, default: T | None = None) -> T:
    value = remembered(key, list(titles), next(iter(titles)) if default is None else default)
    choice(label, titles, key, value, lambda new: remember(key, new))
    return value


def pick_index(label: str, titles: Sequence[str], key: str, default: int, width: int = 190) -> int:
    """A list that a click on a chart can set too, through ``remember``."""
    value = remembered(key, range(len(titles)), default)
    menu(label, dict(enumerate(titles)), key, value, lambda new: remember(key, new), width)
    return value


def numbered(what: str, tokens: Sequence[str]) -> list[str]:
    return [f"{what} {index}: {visible(token)}" for index, token in enumerate(tokens)]


def tabs(sections: Mapping[str, tuple[str, Callable[[], object]]], default: str = "") -> None:
    """Name in the link -> title and content. Only the open tab is computed."""
    names = {title: name for name, (title, _) in sections.items()}
    opened = view.tab() if view.tab() in sections else default or next(iter(sections))
    if view.tab() not in ("", opened):
        view.unfit("tab")
    title, draw = sections[opened]
    page = visitor.current().page

    def open_tab(new: str) -> None:
        view.act(actions.open_tab, page, names[new])

    settings = bound(f"tabs {next(iter(sections))}", title, open_tab, "default")
    with st.tabs(list(names), **settings)[list(sections).index(opened)]:
        draw()
