"""The server: its start, each run of a page, and what it serves beside the pages."""

import ctypes
import platform
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from importlib import import_module
from time import thread_time

import streamlit as st
import torch
from plotly.graph_objects import Figure, Heatmap

from explorer_core.imports import then_gc_freeze
from explorer_core.ui import frame, lecture
from explorer_core.ui.frame import tabs
from explorer_core.ui.glue import assets, files
from explorer_core.ui.screens import SITE
from explorer_core.ui.state import host_key, hosting, library, turns

ROUTES = [*assets.ROUTES, files.ROUTE, host_key.ROUTE, *lecture.ROUTES]
OPEN_FILES = 10_240  # the most that macOS grants
FILES_A_VISITOR = 4  # a socket, and the three of their session's event loop
FILES_OF_OUR_OWN = 16
# Plotly, Altair and Streamlit take these from ``sys.modules`` without waiting for their import to
# end. If one visitor's thread were still importing one, another's chart would meet half a module.
_PEEKED_AT = ("pandas", "pyarrow", "PIL.Image")
SLOW_RUN = 0.5  # seconds of CPU, in which a run may have filled and freed much of the heap


def main() -> None:
    """Run the app once, for one visitor."""
    st.set_page_config(page_icon="🔁", layout="wide")
    menus = {
        heading: [
            st.Page(
                partial(tabs.show, page),
                title=page.title,
                url_path=page.name,
                default=page is SITE.home,
            )
            for page in pages
        ]
        for heading, pages in SITE.menus.items()
    }
    opened = st.navigation(menus, position="top")
    with trimming_heap(), turns.SERVER.run(_stop_if_unwanted):
        # Outside the page, whose elements get new ids on every other page. The log must keep its.
        frame.show(SITE, SITE.pages[opened.url_path or SITE.home.name])
        turns.SERVER.take()
        with frame.messages_for_bad_input():
            opened.run()


def _stop_if_unwanted() -> None:
    """Streamlit ends a run at any use of its session state, once the tab has closed or moved on."""
    st.session_state.get("visitor")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    prepare()
    print(*_welcome(), *allow_many_visitors(), sep="\n", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[hosting.host_link()], daemon=True).start()
    yield


@then_gc_freeze()
def prepare() -> None:
    """Import all that the pages need, in one thread. ``explorer_core.imports`` guards the rest."""
    torch.set_num_threads(1)  # every visitor has a thread already, and more would fight over cores
    # oneDNN's set-up outlasts a small model's operations.
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    for name in _PEEKED_AT:
        import_module(name)
    Figure(Heatmap(z=[[0]])).to_json()  # Plotly loads its own parts on first use
    library.available()


@contextmanager
def trimming_heap() -> Iterator[None]:
    """After a slow run, give the memory that it freed back to the system.

    glibc keeps the holes in its heap for reuse, and a long decode leaves hundreds of megabytes.
    """
    began = thread_time()
    try:
        yield
    finally:
        if thread_time() - began >= SLOW_RUN and platform.libc_ver()[0] == "glibc":
            # A moment later, since the traceback of a cancelled run still holds its tensors.
            threading.Timer(0.2, ctypes.CDLL(None).malloc_trim, [0]).start()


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
    else:
        lines.append(f"If others join, your own link as the host is {hosting.host_link()}")
    return lines
