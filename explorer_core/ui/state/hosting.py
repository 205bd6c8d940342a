"""Whom this server is open to, and where they find it."""

import os
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
import streamlit as st
from cachetools.func import ttl_cache

from explorer_core.limits import PUBLIC_VARIABLE

_EVERYWHERE = (None, "", "0.0.0.0", "::")
# The names that containers, virtual machines and VPNs give to their networks.
_VIRTUAL = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vbox",
    "vmnet",
    "bridge",
    "tun",
    "utun",
    "wg",
    "tail",
)


def is_public() -> bool:
    """Whether the visitors are strangers, who may neither download models nor train in the lab."""
    return os.environ.get(PUBLIC_VARIABLE, "").strip().lower() not in ("", "0", "no", "false")


def is_shared() -> bool:
    """Whether others can reach this server."""
    listening = st.get_option("server.address")
    return is_public() or listening in _EVERYWHERE or not is_this_computer(listening)


def is_this_computer(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


@ttl_cache(ttl=10)  # a laptop may join the hall's network after the server has started
def _network_hosts() -> list[str]:
    """This computer's addresses, the likeliest first. Nothing is sent to find them."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), ip_address(one.address))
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
