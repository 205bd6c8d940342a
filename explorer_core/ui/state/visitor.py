"""The one owner of a visitor's state, which applies what they do once each, and in order."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import streamlit as st
from cachetools import LRUCache

from explorer_core.ui.state import actions, library
from explorer_core.ui.state.actions import Action, State
from explorer_core.ui.state.site import Choice, Site, Tab

_LOG = logging.getLogger(__name__)
DRAWINGS_KEPT = 3  # of each component: a click may be on a picture that has since been replaced

Handler = Callable[[Any], object]
Handlers = Mapping[str, Handler]

# Any use of st.session_state may end the run for a newer one, so actions find their visitor here.
_acting: ContextVar["Visitor | None"] = ContextVar("acting", default=None)


@dataclass
class Visitor:
    site: Site
    state: State
    page: str
    id: str = field(default_factory=lambda: uuid4().hex)
    applied: int = 0  # the number of the browser's last action that has been applied
    told: bool = False  # whether the state's messages have been drawn
    wanted_page: tuple[str, str] | None = None  # a page to go to, and an id for that request
    linked: frozenset[Choice[Any]] = frozenset()  # the choices that the opening link asked for
    files: list[str] = field(default_factory=list)  # the addresses of the latest downloads
    visit: dict[str, Any] = field(default_factory=dict)
    _drawings: dict[tuple[str, str], LRUCache[int, Handlers]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def tab(self) -> Tab:
        return self.site.pages[self.page].tab(self.state.tabs.get(self.page))

    def act(self, action: Action) -> None:
        self._begin()
        self.state = actions.reduce(self.state, action, library.available()[0])

    def _begin(self) -> None:
        """Notices last until the visitor, who has seen them, does something more."""
        if self.told:
            self.state, self.told = replace(self.state, messages=()), False
            self.linked = frozenset()

    def listen(self, component: str, drawing: int, handlers: Handlers) -> None:
        kept = self._drawings.setdefault((self.page, component), LRUCache(DRAWINGS_KEPT))
        kept[drawing] = handlers

    def catch_up(self, log: Sequence[Mapping[str, Any]]) -> None:
        """Apply what is new in the browser's log.

        The browser sends it whole with every message, so a run that is cut short loses nothing.
        """
        with self._lock, acting_as(self):  # the run that this one replaced may still be here
            for entry in log:
                if entry["number"] > self.applied:
                    self._handle(entry)

    def _handle(self, entry: Mapping[str, Any]) -> None:
        drawings: dict[int, Handlers] = {}
        for (_, component), kept in list(self._drawings.items()):
            if component == entry["to"]:
                drawings |= kept
        handlers = drawings.get(entry["drawing"]) or next(reversed(drawings.values()), {})
        if handler := handlers.get(entry["event"]):
            self._whole(handler, entry.get("value"))
        elif not drawings:
            lost = "One action was not applied, because its control is no longer on the page."
            self.act(lambda state: actions.notify(state, lost))
        self.applied = entry["number"]

    def _whole(self, handler: Handler, value: object) -> None:
        """A handler that a newer run cuts short is undone, and that run applies it again."""
        before = self.state
        try:
            handler(value)
        except Exception:  # or every later run would fail on the same action
            _LOG.exception("An action failed.")
            self.state = before
            self.act(lambda state: actions.notify(state, "That action failed, and was undone."))
        except BaseException:
            self.state = before
            raise

    def arrive(self, page: str) -> None:
        if page == self.page:
            return
        self._begin()
        self._drawings = {at: kept for at, kept in self._drawings.items() if at[0] == self.page}
        self.page, self.visit, self.wanted_page = page, {}, None


@contextmanager
def acting_as(visitor: Visitor) -> Iterator[None]:
    """Make ``visitor`` the current one, without a look at the session."""
    outer = _acting.set(visitor)
    try:
        yield
    finally:
        _acting.reset(outer)


def current() -> Visitor:
    return _acting.get() or st.session_state["visitor"]
