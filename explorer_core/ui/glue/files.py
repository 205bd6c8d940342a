"""Downloads that an action asked for. Each waits at an address of its own, to be fetched once."""

import secrets
import threading
from collections.abc import Iterable
from itertools import islice
from urllib.parse import quote

from cachetools import TTLCache
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from explorer_core.figures.figure import CsvRow, csv_text
from explorer_core.ui.state import visitor

MOST_BYTES = 400_000_000
MOST_AT_ONCE = 8
MOST_TABLE_ROWS = 1000  # as in figures/common/table.js
_LOCK = threading.Lock()
_waiting: TTLCache[str, tuple[str, bytes]] = TTLCache(
    MOST_BYTES, ttl=300, getsizeof=lambda file: min(len(file[1]), MOST_BYTES)
)


def save(name: str, content: bytes, fragment: str = "") -> None:
    """From a handler: have the visitor's browser fetch this, and by default save it."""
    token = secrets.token_hex(16)
    with _LOCK:
        _waiting[token] = name, content
    files = visitor.current().files
    files[:] = [*files, f"download-{token}{fragment}"][-MOST_AT_ONCE:]


def save_csv(name: str, rows: Iterable[CsvRow], changes: str = "") -> None:
    """An edited run's ``changes`` get a column, and the file's name says so."""
    name = f"{name}-edited" if changes else name
    save(f"{name}.csv", csv_text(rows, changes).encode("utf-8-sig"))


def show_table(rows: Iterable[CsvRow], changes: str = "") -> None:
    """Have the browser show the first rows. One more than it shows tells it that there are more."""
    save("table.csv", csv_text(islice(rows, MOST_TABLE_ROWS + 1), changes).encode(), "#table")


def _serve(request: Request) -> Response:
    with _LOCK:
        file = _waiting.pop(request.path_params["token"], None)
    if file is None:
        return Response("This download has expired. Ask for it again.", 404)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file[0], safe='')}",
        "Cache-Control": "no-store",
    }
    return Response(file[1], media_type="application/octet-stream", headers=headers)


# Beside the pages, wherever a host has put them.
ROUTE = Route("/{folder:path}download-{token}", _serve)
