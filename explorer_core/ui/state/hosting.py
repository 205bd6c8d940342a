"""Whom this server is open to, and where they find it."""

import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import psutil
import streamlit as st
from cachetools.func import ttl_cache
from starlette.requests import Request

from explorer_core.limits import PUBLIC_VARIABLE
from explorer_core.ui.state import host_key

_EVERYWHERE = (None, "", "0.0.0.0", "::")
# The names that containers, virtual machines and VPNs give to their networks. Windows has whole
# phrases, such as "VMware Network Adapter VMnet8" and "vEthernet (WSL)".
_VIRTUAL_NAME = re.compile(
    r"^(docker|br-|veth|virbr|vbox|bridge|tun|utun|wg|tail|zt)"
    r"|vmnet|vmware|virtual|vpn|tap-|wireguard|zerotier",
    re.IGNORECASE,
)
# Windows often calls such an adapter just "Ethernet 2". Its hardware address still names its maker:
# VirtualBox's and VMware's host side, and Parallels'.
_VIRTUAL_HARDWARE = ("0a:00:27", "00:50:56:c0", "00:1c:42:00")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")
_for_others = ContextVar("for others", default=False)


def is_public() -> bool:
    """Whether the visitors are strangers, who may neither download models nor train in the lab."""
    return os.environ.get(PUBLIC_VARIABLE, "").strip().lower() not in ("", "0", "no", "false")


def is_this_computer(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


@contextmanager
def as_if_shared() -> Iterator[None]:
    """Enclose work whose result others will see, such as a lesson's picture."""
    outer = _for_others.set(True)
    try:
        yield
    finally:
        _for_others.reset(outer)


def is_shared(request: Request | None = None) -> bool:
    """Whether others can reach this server: it listens to a network, or stands behind a proxy."""
    if _for_others.get():
        return True
    listening, headers = st.get_option("server.address"), (request or st.context).headers
    asked_for = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname or ""
    is_proxied = not is_this_computer(asked_for) or any(map(headers.get, _PROXY_HEADERS))
    return is_public() or is_proxied or listening in _EVERYWHERE or not is_this_computer(listening)


def is_host(request: Request | None = None) -> bool:
    """Whether this visitor is alone on their own machine, or has opened the host's link.

    A route gives its ``request``. A page's visitor is the session's.
    """
    key = (request or st.context).cookies.get(host_key.COOKIE, "")
    return not is_shared(request) or host_key.matches(key)


def _is_virtual(name: str, addresses: Iterable[Any]) -> bool:
    spelled = (one.address.lower().replace("-", ":") for one in addresses)
    return bool(_VIRTUAL_NAME.search(name)) or any(a.startswith(_VIRTUAL_HARDWARE) for a in spelled)


@ttl_cache(ttl=10)  # a laptop may join the hall's network after the server has started
def _network_hosts() -> list[str]:
    """This computer's addresses, the likeliest first. Nothing is sent to find them."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (_is_virtual(name, addresses), ip_address(one.address))
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in up and one.family == socket.AF_INET
    ]
    usable = (pair for pair in found if not (pair[1].is_loopback or pair[1].is_link_local))
    return [str(host) for _, host in sorted(usable, key=lambda pair: pair[0])]


def _address(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    folder = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{folder}".rstrip("/")


def own_address() -> str:
    """For a browser on this computer."""
    listening = st.get_option("server.address")
    return _address("localhost" if listening in _EVERYWHERE else listening)


def host_link() -> str:
    return f"{own_address()}/{host_key.path()}"


def room_addresses() -> list[str]:
    """For other computers. A public server stands behind a proxy, so it does not know its own."""
    listening = st.get_option("server.address")
    hosts = _network_hosts() if listening in _EVERYWHERE else [listening]
    return [] if is_public() else [_address(host) for host in hosts if not is_this_computer(host)]


def addresses_to_share(visited: str, page: str) -> list[str]:
    """An address that reached ``page`` from elsewhere is known to work, behind a proxy too."""
    if is_this_computer(urlsplit(visited).hostname or "localhost"):
        return room_addresses()
    return [visited.rstrip("/").removesuffix(f"/{page}")]
