"""Run a page's code with no page, to get its figures as values.

Streamlit draws nothing in a thread that belongs to no session, and ``components.mount`` hands
each figure over instead of sending it.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

import streamlit as st

from explorer_core.figures.figure import Figure
from explorer_core.ui.state import hosting, visitor
from explorer_core.ui.state.visitor import Visitor


class _Found(BaseException):
    """Ends the page's code, past any handler of its own."""


@dataclass
class Catch:
    wanted: str | None  # a figure's name, or None for the first
    figures: dict[str, Figure] = field(default_factory=dict)

    def take(self, figure: Figure) -> None:
        self.figures[figure.name] = figure
        if self.wanted in (None, figure.name.lower()):
            raise _Found


catching: ContextVar[Catch | None] = ContextVar("catching", default=None)


def _is_news(record: logging.LogRecord) -> bool:
    """Drop Streamlit's warnings that there is no session. A lecture's routes have none either."""
    return catching.get() is None and "missing ScriptRunContext" not in record.getMessage()


for _name in (
    "streamlit",
    "streamlit.runtime.scriptrunner_utils.script_run_context",
    "streamlit.runtime.state.session_state_proxy",
):
    logging.getLogger(_name).addFilter(_is_news)


def caught(draw: Callable[[], object], wanted: str | None = None) -> dict[str, Figure]:
    """Give the figures that ``draw`` shows, up to the ``wanted`` one. It may show nothing else."""
    token = catching.set(catch := Catch(wanted))
    try:
        with suppress(_Found):
            draw()
    finally:
        catching.reset(token)
    return catch.figures


def of_page(stand_in: Visitor, draw: Callable[[], object], wanted: str) -> dict[str, Figure]:
    """As ``caught``, for code that also writes to the page. ``stand_in`` is its visitor."""

    def with_areas() -> None:
        st.session_state["cards"] = st.session_state["notice area"] = st.container()
        with visitor.acting_as(stand_in), hosting.as_if_shared():
            draw()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(caught, with_areas, wanted).result()
