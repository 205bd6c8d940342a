"""The server's address and its QR code, large enough for a hall."""

from functools import lru_cache
from urllib.parse import urlsplit

import segno
import streamlit as st

from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import hosting


def button(page: str) -> str:
    """Nothing, unless others can reach this server. The host's own screen spells the address."""
    visited = st.context.url or ""
    if not (addresses := hosting.addresses_to_share(visited, page)):
        return ""
    is_host = hosting.is_this_computer(urlsplit(visited).hostname or "localhost")
    label = f"Join at {addresses[0].removeprefix('http://')}" if is_host else "QR code"
    opener = tag("button", label, type="button", popovertarget="room")
    return tag("div", opener, _poster(*addresses), classes="room", data_key="room")


def qr_code(address: str) -> str:
    """Give the address of an image of the QR code."""
    return segno.make_qr(address).svg_data_uri(light="white", omitsize=True)


@lru_cache(16)
def _poster(address: str, *others: str) -> Html:
    return tag(
        "div",
        tag("img", src=qr_code(address), alt=f"A QR code for {address}"),
        tag("p", address),
        tag("small", f"On this computer's other networks: {', '.join(others)}") if others else "",
        tag("button", "Close", type="button", popovertarget="room"),
        id="room",
        popover=True,
    )
