"""The start of every run: meet the visitor, apply what they did, and tell their browser."""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from explorer_core.ui.glue import components
from explorer_core.ui.state import actions, library, links, view
from explorer_core.ui.state.actions import Offers, State, View
from explorer_core.ui.state.site import Site
from explorer_core.ui.state.visitor import Visitor, current


def _follow(query: str, page: str) -> None:
    if query:
        view.follow(parse_qs(query, keep_blank_values=True), page)


def _restore(sent: dict[str, Any]) -> None:
    """Carry on from the last state that this browser saw. The opening link's notices stay."""
    visitor, page = current(), sent["page"]
    if sent["query"] != _query(visitor.state, page):
        visitor.state, visitor.linked = replace(visitor.state, messages=()), frozenset()
        _follow(sent["query"], page)
    visitor.state = links.restore(visitor.state, visitor.site, page, sent["own"], sent["drafts"])


def _query(state: State, page: str) -> str:
    return urlencode(links.write(state, current().site, page), doseq=True)


def catch_up(site: Site, page: str, offers: Offers) -> Visitor:
    if "visitor" not in st.session_state:
        # The only time that the server reads the address, which from now on follows the state.
        link = {key: st.query_params.get_all(key) for key in st.query_params}
        opened = links.follow(State(View("", "")), offers, link, site, page)
        state = actions.without_misfits(opened, offers)
        st.session_state["visitor"] = Visitor(site, state, page, linked=frozenset(state.choices))
    visitor: Visitor = st.session_state["visitor"]
    if (lost := visitor.state.view.model) not in offers:
        view.follow({}, page)
        view.notify(f"The model {lost} is no longer available.")
    visitor.catch_up(components.read_log())
    offers = library.available()[0]  # an action may have added a model
    visitor.arrive(page)
    if site.pages[page].purpose and not visitor.wanted_page:
        visitor.state = actions.open_example(visitor.state, offers, site.pages[page], visitor.tab)
    suits = visitor.tab.suits
    if visitor.visit.get("suits", "nothing yet") != suits:
        view.act(actions.arrive, offers, suits)
        visitor.visit["suits"] = suits
    return visitor


def publish(visitor: Visitor) -> bool:
    """Whether the address can hold the whole view."""
    state, wanted = visitor.state, visitor.wanted_page
    if wanted and wanted[0] == visitor.page:
        wanted = visitor.wanted_page = None
    query = _query(state, wanted[0] if wanted else visitor.page)
    fits = len(query) <= links.LONGEST_LINK
    data = {
        "session": visitor.id,
        "applied": visitor.applied,
        "query": query,
        "address": query if fits else urlencode({"model": state.view.model}),
        "own": links.unlinked(state, visitor.site, visitor.page),
        "drafts": dict(state.drafts),
        "files": visitor.files,
        "page": visitor.page,
        "wanted": wanted,
        "pages": list(visitor.site.pages),
        "home": visitor.site.home.name,
    }
    components.mount(
        "address",
        "address",
        data,
        follow=lambda at: _follow(*at),
        restore=_restore,
        draft=lambda changed: view.keep_draft(*changed),
    )
    return fits
