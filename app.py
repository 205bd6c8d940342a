"""Seq2Seq Explorer. Start it with ``streamlit run app.py``."""

import streamlit as st

from explorer_core.ui import server

app = st.App(server.main, routes=server.ROUTES, lifespan=server.lifespan)
