"""Browser components. Python computes; they only draw, and report actions through one log."""

import json
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from explorer_core.charts.chart import CsvRow
from explorer_core.player import scripts
from explorer_core.ui.markup import Html
from explorer_core.ui.state import visitor
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import files

WEB = Path(__file__).parents[1] / "web"
# ``web/log.js`` calls the component, and takes the place of its ``setTriggerValue``.
_THROUGH_THE_LOG = """async (part) => {
  if (!window.seq2seqLog) await new Promise((ready) => addEventListener("seq2seq-log", ready));
  return window.seq2seqLog.draw(mount, part);
}"""

Numbers = Callable[[Any], Iterable[CsvRow]]  # from whatever the component sent with its request


@cache
def _component(name: str) -> Callable[..., Any]:
    of_the_frame = (WEB / f"{name}.js").exists()
    # Plotly's styles lie in the page's head, out of a shadow root's reach, as the frame's do.
    own_styles = name != "plot" and not of_the_frame
    folder = WEB if of_the_frame else scripts.WEB
    return st.components.v2.component(
        f"seq2seq_{name}",
        js=scripts.script(name, folder, "mount" if name == "log" else _THROUGH_THE_LOG),
        css=scripts.STYLE if own_styles else None,
        isolate_styles=own_styles,
    )


def read_log() -> list[dict[str, Any]]:
    """The actions that the browser has not yet heard were applied, oldest first."""
    session = visitor.current().id
    log = _component("log")(key="log", data=session, on_log_change=lambda: None).get("log")
    return log["actions"] if log and log["session"] == session else []


def mount(
    name: str,
    key: str,
    data: dict[str, Any],
    numbers: Numbers | None = None,
    /,
    **handlers: Handler,
) -> None:
    """Each handler gets the value of the event that it is named after, before the next run draws.

    It belongs to the drawing that was clicked, which may be older than the view, and it must not
    draw. ``numbers`` answers the event "csv". If ``data`` has "changes", its exports name them.
    """
    if numbers:
        file, changes = data.get("name", name), data.get("changes", "")
        handlers["csv"] = lambda detail: files.save_csv(file, numbers(detail), changes)
    now, drawing = visitor.current(), zlib.crc32(json.dumps(data).encode())
    now.listen(key, drawing, handlers)
    sender = {"to": key, "drawing": drawing, "view": str(hash(now.state.view))}
    _component(name)(key=key, data=data | {"sender": sender}, width=data.get("fits", "stretch"))


def live(
    key: str, html: Html, width: Literal["content", "stretch"] = "stretch", /, **handlers: Handler
) -> None:
    """HTML whose controls send the event that ``data-send`` names. ``web/live.js`` lists them."""
    data = {"html": html, "applied": visitor.current().applied, "fits": width}
    mount("live", key, data, **handlers)
