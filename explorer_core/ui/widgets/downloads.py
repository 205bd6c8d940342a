"""The only way in which the app downloads a model: the host presses this button."""

import threading
from collections.abc import Sequence

import streamlit as st
from cachetools import TTLCache

from explorer_core.catalog import commands
from explorer_core.catalog.hub import store
from explorer_core.cooperative import cached
from explorer_core.errors import InputError
from explorer_core.ui import markup
from explorer_core.ui.state import hosting
from explorer_core.ui.widgets.row import row

_LOCK = threading.Lock()
_downloads: dict[str, store.Download] = {}  # one a model, whoever began it


def _begin(names: Sequence[str]) -> None:
    with _LOCK:
        for name in names:
            if name not in _downloads or _downloads[name].done:
                _downloads[name] = store.Download(name)
                threading.Thread(target=_downloads[name].run, daemon=True).start()


@cached(TTLCache(32, ttl=60))
def _megabytes(name: str) -> int | str:
    try:
        return store.megabytes(name)
    except InputError as error:
        return str(error)


@st.fragment(run_every=0.5)
def _progress(running: Sequence[store.Download], total: int) -> None:
    if all(download.done for download in running):
        st.rerun()
    done = min(sum(download.megabytes() for download in running), total)
    st.progress(done / max(total, 1), f"Downloading: {done:.0f} of {total} MB.")


def offer(names: Sequence[str]) -> None:
    """For hub models that are not on disk. When they arrive, the page is drawn again."""
    if hosting.is_public():
        missing = f"This public server does not have {', '.join(names)}, and downloads nothing."
        markup.notices([f"{missing} Choose another model, or run the explorer at home."])
        return
    if not hosting.is_host():
        missing = f"This server does not have {', '.join(names)}, and only its host can download."
        markup.notices([f"{missing} The host's link is in the server's terminal."])
        return
    sizes = {name: _megabytes(name) for name in names}
    begun = [_downloads[name] for name in names if name in _downloads]
    total = sum(size for size in sizes.values() if isinstance(size, int))
    with st.container(border=True):
        markup.caption(
            f"Not on this computer yet: {', '.join(names)}.",
            "A model is downloaded once, from huggingface.co, and then works offline.",
        )
        if not all(download.done for download in begun):
            _progress(begun, total)
            return
        errors = [size for size in sizes.values() if isinstance(size, str)]
        markup.notices(errors or [d.error for d in begun if d.error], "problem")
        if not errors:
            with row(f"download {names[0]}") as line:
                line.button(f"Download ({total} MB)", lambda: _begin(names), classes="primary")
        markup.caption("", f"Or, before class: {commands.spelled('models', '--download')}")
