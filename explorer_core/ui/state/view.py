"""How a page reads the visitor's state, and acts on it. ``actions`` says what each action does."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer_core.decoding.edits import ModelEdit
from explorer_core.ui import markup
from explorer_core.ui.state import actions, library, links
from explorer_core.ui.state.actions import Offers, State
from explorer_core.ui.state.actions import View as View
from explorer_core.ui.state.links import Link as Link
from explorer_core.ui.state.site import Choice, spelled
from explorer_core.ui.state.visitor import current

T = TypeVar("T")


def act(action: Callable[..., State], *arguments: Any, **settings: Any) -> None:
    current().act(lambda state: action(state, *arguments, **settings))


def _offers() -> Offers:
    return library.available()[0]


def get() -> View:
    return current().state.view


def change(**changes: Any) -> None:
    act(actions.change, **changes)


def choose_model(name: str) -> None:
    act(actions.choose_model, _offers(), name)


def choose_task(name: str) -> None:
    act(actions.choose_task, _offers(), name)


def force(shown: View, tokens: tuple[str, ...]) -> None:
    act(actions.force, shown.text, tokens)


def set_edit(edit: ModelEdit, replaces: Callable[[Any], bool]) -> None:
    act(actions.set_edit, _offers(), edit, replaces)


def toggle_edit(edit: ModelEdit) -> None:
    act(actions.toggle_edit, _offers(), edit)


def follow(link: Link, page: str) -> None:
    act(links.follow, _offers(), link, current().site, page)


def notify(message: str) -> None:
    """Show ``message`` in the frame, until the visitor's next action."""
    act(actions.notify, message)


def choose(choice: Choice[Any], value: object) -> None:
    """Set one of a tab's choices. None forgets it."""
    act(actions.choose, choice, None if value is None else spelled(value))


def is_set(choice: Choice[Any]) -> bool:
    return choice in current().state.choices


def typed(choice: Choice[str], default: str | None = None) -> str:
    """Read a choice that may be any text."""
    return current().state.choices.get(choice, choice.default if default is None else default)


def chosen(choice: Choice[T], options: Collection[T] | None = None, default: T | None = None) -> T:
    """Read a choice, which counts only while it is among ``options``, or else its own."""
    options = (choice.options or ()) if options is None else options
    if (stored := current().state.choices.get(choice)) is not None:
        for option in options:
            if spelled(option) == stored:
                return option
        unfit(choice)
    return choice.default if default is None else default


def draft(key: str) -> str | None:
    """Read typed text or an answer. No link holds it: the browser stores it, for all its tabs."""
    return current().state.drafts.get(key)


def keep_draft(key: str, text: str | None) -> None:
    act(actions.keep_draft, key, text)


def go_to(page: str) -> None:
    current().wanted_page = page, uuid4().hex


def visit() -> dict[str, Any]:
    """State that lasts until the visitor leaves the page."""
    return current().visit


def notice_area() -> DeltaGenerator:
    return st.session_state["notice area"]


def unfit(choice: Choice[Any]) -> None:
    """A choice is not among this tab's options. If the opening link asked for it, say so."""
    visitor = current()
    if choice in visitor.linked:
        visitor.linked -= {choice}
        notice = links.unfit(choice.name)
        visitor.state = actions.notify(visitor.state, notice)  # for the runs after this one
        with notice_area():
            markup.notices([notice])
