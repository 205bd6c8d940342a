"""The start of every run: meet the visitor, apply what they did, and tell their browser."""

from collections.abc import Collection
from operator import attrgetter
from urllib.parse import parse_qs, urlencode

import streamlit as st

from explorer_core.ui.state import actions, links, view
from explorer_core.ui.state.actions import Offers, State, View
from explorer_core.ui.state.visitor import Visitor
from explorer_core.ui.widgets import components

HOME = "decoding"
_NEEDS = {"gates": attrgetter("sites.cell")}


def _follow(query: str, page: str) -> None:
    if query:
        view.follow(parse_qs(query, keep_blank_values=True), page)


def _restore(drafts: dict[str, str]) -> None:
    for key, text in drafts.items():
        if view.draft(key) is None:
            view.keep_draft(key, str(text))


def catch_up(page: str, offers: Offers) -> Visitor:
    if "visitor" not in st.session_state:
        # The only time that the server reads the address, which from now on follows the state.
        link = {key: st.query_params.get_all(key) for key in st.query_params}
        opened = links.follow(State(View("", "")), offers, link, page)
        state = actions.without_misfits(opened, offers)
        st.session_state["visitor"] = Visitor(state, page, linked=frozenset(state.focus))
    visitor: Visitor = st.session_state["visitor"]
    if (lost := visitor.state.view.model) not in offers:
        view.follow({}, page)
        view.notify(f"The model {lost} is no longer available.")
    log = components.read_log()
    keys = [mirror.key for mirror in visitor.mirrors.values() if mirror.key in st.session_state]
    visitor.catch_up(log, {key: st.session_state[key] for key in keys})
    visitor.arrive(page)
    if "arrived" not in visitor.visit:
        view.act(actions.arrive, offers, _NEEDS.get(page))
        visitor.visit["arrived"] = True
    return visitor


def publish(visitor: Visitor, pages: Collection[str]) -> bool:
    """Whether the address can hold the whole view."""
    state, wanted = visitor.state, visitor.wanted_page
    if wanted and wanted[0] == visitor.page:
        wanted = visitor.wanted_page = None
    query = urlencode(links.write(state, wanted[0] if wanted else visitor.page), doseq=True)
    fits = len(query) <= links.LONGEST_LINK
    data = {
        "session": visitor.id,
        "applied": visitor.applied,
        "query": query,
        "address": query if fits else urlencode({"model": state.view.model}),
        "drafts": dict(state.drafts),
        "files": visitor.files,
        "page": visitor.page,
        "wanted": wanted,
        "pages": list(pages),
        "home": HOME,
    }
    components.mount("address", "address", data, follow=lambda at: _follow(*at), restore=_restore)
    return fits
