"""Widgets that several pages use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from explorer_core.text.words import visible
from explorer_core.ui.markup import literal
from explorer_core.ui.state import view

T = TypeVar("T")
MOST_BUTTON_LETTERS = 60


def bound(key: str, value: T, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value`` and reports changes, but owns nothing."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def choice(
    label: str, titles: Mapping[T, str], key: str, value: T, on_change: Callable[[T], object]
) -> None:
    """One of a few as buttons, or of many as a list."""

    def changed(new: T) -> None:
        if new in titles:  # Streamlit can also report a value that nobody chose
            on_change(new)

    options = list(titles)
    common = {"label_visibility": "collapsed", **bound(key, value, changed)}
    labels = {option: literal(title) for option, title in titles.items()}
    if len("".join(titles.values())) > MOST_BUTTON_LETTERS or len(set(labels.values())) < len(
        labels
    ):
        st.selectbox(label, options, format_func=titles.__getitem__, width=220, **common)
    else:
        st.segmented_control(
            label, options, required=True, format_func=labels.__getitem__, **common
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
    view.focus()[key] = _spelled(value)


def toggle(label: str, key: str) -> bool:
    value = remembered(key, (False, True), False)
    st.toggle(label, **bound(f"toggle {key}", value, lambda new: remember(key, new)))
    return value


def text_input(label: str, key: str, default: str, **settings: Any) -> str:
    value = view.focus().get(key, default)
    st.text_input(label, **settings, **bound(f"own-{key}", value, lambda new: remember(key, new)))
    return value


def pick(label: str, titles: Mapping[T, str], key: str, default: T | None = None) -> T:
    value = remembered(key, list(titles), next(iter(titles)) if default is None else default)
    choice(label, titles, key, value, lambda new: remember(key, new))
    return value


def pick_index(label: str, titles: Sequence[str], key: str, default: int, width: int = 190) -> int:
    """A list that a click on a chart can set too, through ``remember``."""
    value = remembered(key, range(len(titles)), default)
    # The titles are part of the key, or the box would go on showing the last input's token.
    settings = bound(f"{key} {hash(tuple(titles))}", value, lambda new: remember(key, new))
    st.selectbox(
        label,
        range(len(titles)),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=width,
        **settings,
    )
    return value


def numbered(what: str, tokens: Sequence[str]) -> list[str]:
    return [f"{what} {index}: {visible(token)}" for index, token in enumerate(tokens)]


def tabs(sections: Mapping[str, tuple[str, Callable[[], object]]]) -> None:
    """Name in the link -> title and content. Only the open tab is computed."""
    names = {title: name for name, (title, _) in sections.items()}
    opened = view.tab() if view.tab() in sections else next(iter(sections))
    title, draw = sections[opened]
    settings = bound(f"tabs {next(iter(sections))}", title, lambda new: view.open_tab(names[new]))
    with st.tabs(list(names), **settings)[list(sections).index(opened)]:
        draw()
