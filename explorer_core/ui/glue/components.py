"""Browser components. Python computes; they only draw, and report actions through one log."""

import json
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal

import streamlit as st

from explorer_core.figures import scripts
from explorer_core.figures.figure import CsvRow, Figure
from explorer_core.ui.glue import assets, files, offstage
from explorer_core.ui.markup import Html
from explorer_core.ui.state import visitor
from explorer_core.ui.state.visitor import Handler

# With no top-level await, for the reason that ``figures/scripts.py`` gives.
_FETCHING = """const address = new URL("%s", location.href);
export default async (part) => (await import(address)).default(part);"""

Numbers = Callable[[Any], Iterable[CsvRow]]  # from whatever the component sent with its request


@cache
def _component(name: str) -> Callable[..., Any]:
    if name == "log":  # the others wait for it
        script = scripts.script(assets.FRAME_WEB / "log.js")
    else:
        script = _FETCHING % assets.component_file(name)
    isolated = assets.has_own_styles(name)
    return st.components.v2.component(f"seq2seq_{name}", js=script, isolate_styles=isolated)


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
    draw. ``numbers`` answers "csv" and "table". If ``data`` has "changes", exports name them.
    """
    if catch := offstage.catching.get():
        if numbers and name in scripts.FILES:
            about = [data[part] for part in ("description", "height", "name", "changes")]
            catch.take(Figure(name, data | {"events": []}, numbers, *about))
        return
    if numbers:
        file, changes = data.get("name", name), data.get("changes", "")
        handlers["csv"] = lambda detail: files.save_csv(file, numbers(detail), changes)
        handlers["table"] = lambda detail: files.show_table(numbers(detail), changes)
    # As text, which spares Streamlit two more walks through every number.
    text = json.dumps(data, separators=(",", ":"))
    now, drawing = visitor.current(), zlib.crc32(text.encode())
    now.listen(key, drawing, handlers)
    sender = {"to": key, "drawing": drawing, "view": str(hash(now.state.view))}
    sent = {"text": text, "sender": sender}
    _component(name)(key=key, data=sent, width=data.get("fits", "stretch"))


def live(
    key: str, html: Html, width: Literal["content", "stretch"] = "stretch", /, **handlers: Handler
) -> None:
    """HTML whose controls send the event that ``data-send`` names. ``web/live.js`` lists them."""
    data = {"html": html, "applied": visitor.current().applied, "fits": width}
    mount("live", key, data, **handlers)
