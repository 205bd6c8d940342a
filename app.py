"""Seq2Seq Explorer. Start it with ``streamlit run app.py``."""

from pathlib import Path

import streamlit as st

from explorer_core.ui import frame
from explorer_core.ui.state import startup, turns
from explorer_core.ui.widgets import plotly_script

PAGES = {
    "": {
        "lesson": "Start here: the lesson",
        "decoding": "Live decoding",
        "gates": "Gates",
        "context": "Context vectors",
        "attention": "Attention heads",
    },
    "Go further": {
        "search": "Search and scoring",
        "families": "Transformer families",
        "lab": "Training lab",
        "models": "Models",
    },
}


def main() -> None:
    st.set_page_config(page_icon="🔁", layout="wide")
    folder = Path(__file__).parent / "pages"
    pages = {
        name: st.Page(folder / f"{name}.py", title=title, url_path=name, default=name == "decoding")
        for group in PAGES.values()
        for name, title in group.items()
    }
    groups = {heading: [pages[name] for name in group] for heading, group in PAGES.items()}
    page = st.navigation(groups, position="top")
    if wanted := frame.wanted_page():
        st.switch_page(pages[wanted])
    with turns.SERVER.take():
        frame.show(page.url_path or "decoding")
        with frame.messages_for_bad_input():
            page.run()


startup.prepare()
# Without st.App, a fresh server whose first visitor follows a deep link would skip this file.
app = st.App(main, routes=[plotly_script.ROUTE])
