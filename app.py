"""Seq2Seq Explorer. Start it with ``streamlit run app.py``."""

from pathlib import Path

import streamlit as st

from explorer_core.ui import frame, server
from explorer_core.ui.glue.address import HOME
from explorer_core.ui.state import turns

# Address -> title, and the line that says what it is for. A page with no line has its own input.
PAGES = {
    "": {
        "lesson": ("Start here: lessons", ""),
        "decoding": (
            "Live decoding",
            "Watch three generations of model turn one sequence into another.",
        ),
        "gates": ("Gates", "See what a recurrent cell keeps, and what it overwrites."),
        "context": ("Context vectors", "See how much of the input reaches the decoder."),
        "attention": ("Attention heads", "See where each head looks, and whether it matters."),
    },
    "Go further": {
        "trace": ("Trace a fact", "See which heads carry one fact from the input to the output."),
        "homework": ("Homework", ""),
        "search": ("Search and scoring", "See how an output is searched for, and scored."),
        "families": ("Transformer families", ""),
        "lab": ("Training lab", "See how a model learns, and how that goes wrong."),
        "models": ("Models", "See how each model was built, trained and measured."),
    },
}
PURPOSES = {name: purpose for group in PAGES.values() for name, (_, purpose) in group.items()}


def _stop_if_unwanted() -> None:
    """Streamlit ends a run at any use of its session state, once the tab has closed or moved on."""
    st.session_state.get("visitor")


def main() -> None:
    st.set_page_config(page_icon="🔁", layout="wide")
    folder = Path(__file__).parent / "pages"
    groups = {
        heading: [
            st.Page(folder / f"{name}.py", title=title, url_path=name, default=name == HOME)
            for name, (title, _) in group.items()
        ]
        for heading, group in PAGES.items()
    }
    page = st.navigation(groups, position="top")
    with server.trimming_heap(), turns.SERVER.run(_stop_if_unwanted):
        name = page.url_path or HOME
        frame.show(name, PURPOSES)
        turns.SERVER.take()
        with frame.messages_for_bad_input():
            page.run()


# Without st.App, a fresh server whose first visitor follows a deep link would skip this file.
app = st.App(main, routes=server.ROUTES, lifespan=server.lifespan)
