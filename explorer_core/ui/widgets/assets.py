"""Scripts and styles that never change, compressed once for all visitors.

Streamlit sends its own uncompressed. Plotly's is the copy in the plotly package, which only a page
with a heatmap asks for.
"""

import gzip
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit
from cachetools import cached
from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

PLOTLY = f"plotly-{get_plotlyjs_version()}.min.js"
_STATIC = Path(streamlit.__file__).parent / "static" / "static"
_TYPES = {"js": "text/javascript", "css": "text/css"}
_FOREVER = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
_ready: dict[tuple[str, ...], bytes] = {}


@cache
def _readers() -> dict[str, Callable[[], bytes]]:
    """By file name, each of which holds a version or a hash of its content."""
    files = (path for kind in _TYPES for path in _STATIC.glob(f"{kind}/*.{kind}"))
    return {path.name: path.read_bytes for path in files} | {
        PLOTLY: lambda: get_plotlyjs().encode()
    }


@cached(_ready, key=lambda name: (name,), condition=threading.Condition())
def _compressed(name: str) -> bytes:
    return gzip.compress(_readers()[name](), compresslevel=6)


async def _serve(request: Request) -> Response:
    name = request.url.path.rpartition("/")[2]
    if name not in _readers():
        return Response("Not found.", 404)
    kind = _TYPES[name.rpartition(".")[2]]
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(await run_in_threadpool(_readers()[name]), 200, _FOREVER, kind)
    content = _ready.get((name,)) or await run_in_threadpool(_compressed, name)
    return Response(content, 200, _FOREVER | {"Content-Encoding": "gzip"}, kind)


# Beside the pages, wherever a host has put them.
ROUTES = [
    Route(f"/{{folder:path}}{path}", _serve)
    for path in (PLOTLY, *(f"static/{kind}/{{name}}.{kind}" for kind in _TYPES))
]
