"""The browser components of ``player/web``. Python computes; they only draw and report clicks."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any
from uuid import uuid4

import streamlit as st

from explorer_core.charts.chart import CsvRow
from explorer_core.player import scripts
from explorer_core.text.tables.spreadsheet import to_csv

Numbers = Callable[[Any], Iterable[CsvRow]]  # from whatever the component sent with its request


@cache
def _component(name: str) -> Callable[..., Any]:
    own_styles = name != "plot"  # Plotly's lie in the page's head, out of a shadow root's reach
    return st.components.v2.component(
        f"seq2seq_{name}",
        js=scripts.script(name),
        css=scripts.STYLE if own_styles else None,
        isolate_styles=own_styles,
    )


def mount(
    name: str,
    key: str,
    data: dict[str, Any],
    numbers: Numbers | None = None,
    **handlers: Callable[[Any], object],
) -> None:
    """Each handler is called with the value of the event that it is named after."""

    def callback(event: str) -> Callable[[], None]:
        def handle() -> None:
            if (value := st.session_state[key].get(event)) is not None:
                handlers[event](value)

        return handle

    if numbers:
        handlers["csv"] = lambda detail: st.session_state.update({f"csv of {key}": detail})
        if (detail := st.session_state.pop(f"csv of {key}", None)) is not None:
            file = f"{data.get('name', name)}.csv"
            text = to_csv(list(numbers(detail)))
            data = data | {"csv": {"id": uuid4().hex, "name": file, "text": text}}
    callbacks = {f"on_{event}_change": callback(event) for event in handlers}
    _component(name)(key=key, data=data, **callbacks)
