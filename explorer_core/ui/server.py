"""The server: what it does once, before its first visitor, and what it serves beside the pages."""

import ctypes
import pkgutil
import platform
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module

import streamlit as st
import torch
from plotly.graph_objects import Figure, Heatmap

from explorer_core.imports import then_gc_freeze
from explorer_core.ui import screens
from explorer_core.ui.state import hosting, library
from explorer_core.ui.widgets import assets, files

ROUTES = [*assets.ROUTES, files.ROUTE]
OPEN_FILES = 10_240  # the most that macOS grants
FILES_A_VISITOR = 4  # a socket, and the three of their session's event loop
FILES_OF_OUR_OWN = 16
# Plotly, Altair and Streamlit take these from ``sys.modules`` without waiting for their import to
# end. If one visitor's thread were still importing one, another's chart would meet half a module.
_PEEKED_AT = ("pandas", "pyarrow", "PIL.Image")
# glibc's M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD
_HEAP_SETTINGS = {-8: 1, -3: 1 << 20, -1: 16 << 20}


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    prepare()
    print(*_welcome(), *allow_many_visitors(), sep="\n", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[hosting.own_address()], daemon=True).start()
    yield


@then_gc_freeze()
def prepare() -> None:
    """Import all that the pages need, in one thread. ``explorer_core.imports`` guards the rest."""
    torch.set_num_threads(1)  # every visitor has a thread already, and more would fight over cores
    # oneDNN's set-up outlasts a small model's operations.
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    _share_one_heap()
    for name in _PEEKED_AT:
        import_module(name)
    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        import_module(module.name)
    Figure(Heatmap(z=[[0]])).to_json()  # Plotly loads its own parts on first use
    library.available()


def _share_one_heap() -> None:
    """Otherwise each visitor's thread grows a heap of its own, and keeps handing it back."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _HEAP_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


def allow_many_visitors() -> list[str]:
    """Raise the limit on open files, which is 256 on a Mac. Gives a warning if it stays low."""
    if sys.platform == "win32":
        return []
    import resource

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(OPEN_FILES, ceiling)
    if 0 <= limit < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
            limit = wanted
    if not 0 <= limit < 1024:
        return []
    visitors = (limit - FILES_OF_OUR_OWN) // FILES_A_VISITOR
    return [
        f"Only {limit} files may be open, which is enough for about {visitors} visitors. "
        "For more, start it in a terminal where `ulimit -Hn` is higher."
    ]


def _welcome() -> list[str]:
    """In place of Streamlit's, which asks a server outside for this computer's address."""
    lines = [f"Seq2Seq Explorer is at {hosting.own_address()} (Ctrl-C stops it)"]
    if room := hosting.room_addresses():
        lines.append(f"Others on this network can join at {' or '.join(room)}")
    if hosting.is_public():
        lines.append("It is public, so visitors can neither download models nor train in the lab.")
    return lines
