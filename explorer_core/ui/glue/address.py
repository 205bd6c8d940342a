"""The start of every run: meet the visitor, apply what they did, and tell their browser."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from explorer_core.models.model import Model
from explorer_core.ui.glue import components
from explorer_core.ui.state import actions, links, view
from explorer_core.ui.state.actions import Offers, State, View
from explorer_core.ui.state.visitor import Visitor, current

HOME = "decoding"
# A page, or a page and its tab -> how well a model suits it. At 0 it has nothing to show there.
_SUITS: dict[str, Callable[[Model], int]] = {
    "gates": lambda model: bool(model.sites.cell),
    "context arithmetic": lambda model: model.sites.fixed_context,
    "trace": lambda model: len(model.sites.attention),
    "trace layers": lambda model: len(model.sites.stages("decoder")),
    "trace why": lambda model: 1,
}


def _follow(query: str, page: str) -> None:
    if query:
        view.follow(parse_qs(query, keep_blank_values=True), page)


def _restore(sent: dict[str, Any]) -> None:
    """Carry on from the last state that this browser saw. The opening link's notices stay."""
    visitor, page = current(), sent["page"]
    if sent["query"] != _query(visitor.state, page):
        visitor.state, visitor.linked = replace(visitor.state, messages=()), frozenset()
        _follow(sent["query"], page)
    visitor.state = links.restore(visitor.state, page, sent["own"], sent["drafts"])


def _query(state: State, page: str) -> str:
    return urlencode(links.write(state, page), doseq=True)


def catch_up(page: str, offers: Offers) -> Visitor:
    if "visitor" not in st.session_state:
        # The only time that the server reads the address, which from now on follows the state.
        link = {key: st.query_params.get_all(key) for key in st.query_params}
        opened = links.follow(State(View("", "")), offers, link, page)
        state = actions.without_misfits(opened, offers)
        st.session_state["visitor"] = Visitor(state, page, linked=frozenset(link))
    visitor: Visitor = st.session_state["visitor"]
    if (lost := visitor.state.view.model) not in offers:
        view.follow({}, page)
        view.notify(f"The model {lost} is no longer available.")
    log = components.read_log()
    keys = [mirror.key for mirror in visitor.mirrors.values() if mirror.key in st.session_state]
    visitor.catch_up(log, {key: st.session_state[key] for key in keys})
    visitor.arrive(page)
    tab = f"{page} {visitor.state.tabs.get(page, '')}"
    if visitor.visit.get("arrived") != (place := tab if tab in _SUITS else page):
        view.act(actions.arrive, offers, _SUITS.get(place))
        visitor.visit["arrived"] = place
    return visitor


def publish(visitor: Visitor, pages: Collection[str]) -> bool:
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
        "own": links.unlinked(state),
        "drafts": dict(state.drafts),
        "files": visitor.files,
        "page": visitor.page,
        "wanted": wanted,
        "pages": list(pages),
        "home": HOME,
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
