"""Taking a view away: as a link, as a page that plays offline, or as a trace."""

from urllib.parse import urlencode

import streamlit as st

from explorer_core.player import saving
from explorer_core.player.page import standalone
from explorer_core.trace import size_in_bytes
from explorer_core.ui import markup
from explorer_core.ui.state import view
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import components, player

LARGEST_JSON = 40_000_000  # bytes of trace; as text it takes about three times that


def copy_link() -> None:
    link = view.whole_link()
    with st.container(width=84):
        components.mount("link", "link", {"query": link and urlencode(link, doseq=True)})


def downloads(run: Run) -> None:
    name, head = run.model.name.rpartition("/")[2], player.chosen_head(run, quietly=True)
    with st.popover("Download", size="small"):
        st.download_button(
            "The player, as one HTML file that works offline",
            lambda: standalone(run.trace, player.packed(run, head, whole=True)),
            f"{name}.html",
            "text/html",
            on_click="ignore",
        )
        too_large = size_in_bytes(run.trace) > LARGEST_JSON
        st.download_button(
            "The trace, as JSON",
            lambda: saving.as_json(run.trace),
            f"{name}.json",
            "application/json",
            on_click="ignore",
            disabled=too_large,
        )
        if too_large:
            note = f"This trace is over {LARGEST_JSON // 10**6} MB: use ex.save_trace in Python."
        else:
            note = (
                "ex.load_trace opens the JSON in Python. Each figure has SVG, PNG and CSV buttons."
            )
        markup.caption("", note)
