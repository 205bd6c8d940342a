"""Scripts and styles that never change, compressed once for all visitors.

Streamlit sends its own uncompressed, and would send a component's with every drawing. Plotly's is
the copy in the plotly package, which only a page with a heatmap asks for.
"""

import gzip
import json
import threading
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import streamlit
from cachetools import cached
from plotly.offline import get_plotlyjs
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from explorer_core.figures import scripts
from explorer_core.figures.heatmaps import PLOTLY

FRAME_WEB = Path(__file__).with_name("web")
_STATIC = Path(streamlit.__file__).parent / "static" / "static"
_TYPES = {"js": "text/javascript", "css": "text/css"}
_FOREVER = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
_ready: dict[tuple[str, ...], bytes] = {}
# ``web/log.js`` calls a component, and takes the place of its ``setTriggerValue``.
# ``page`` is the column of the page, from whose top a figure measures its way to the fold.
_THROUGH_THE_LOG = """async (part) => {
  if (!window.seq2seqLog) await new Promise((ready) => addEventListener("seq2seq-log", ready));
  const page = part.parentElement.host?.closest(".block-container");
  return window.seq2seqLog.draw(mount, { ...part, page }, %s);
}"""
_IN_THE_HEAD = 'document.head.appendChild(document.createElement("style")).append(%s);'


def has_own_styles(component: str) -> bool:
    """Plotly's styles lie in the page's head, out of a shadow root's reach, as the frame's do."""
    return component != "plot" and not (FRAME_WEB / f"{component}.js").exists()


def _module(path: Path) -> bytes:
    style = json.dumps(scripts.STYLE if has_own_styles(path.stem) else "")
    module = scripts.script(path, _THROUGH_THE_LOG % style)
    if path.stem == "plot":
        sheets = (sheet for sheet in scripts.SHEETS if sheet.stem in ("exports", "plot"))
        module += _IN_THE_HEAD % json.dumps("".join(sheet.read_text("utf-8") for sheet in sheets))
    return module.encode()


@cache
def _components() -> dict[str, tuple[str, Path]]:
    """Name -> the name of its file on the server, and its script."""
    paths = sorted([*FRAME_WEB.iterdir(), *scripts.FILES.values(), *scripts.SHEETS])
    version = zlib.crc32(b"".join(path.read_bytes() for path in [*paths, Path(__file__)]))
    return {p.stem: (f"component-{p.stem}-{version:x}.js", p) for p in paths if p.suffix == ".js"}


def component_file(name: str) -> str:
    return _components()[name][0]


@cache
def _readers() -> dict[str, Callable[[], bytes]]:
    """By file name, each of which holds a version or a hash of its content."""
    files = (path for kind in _TYPES for path in _STATIC.glob(f"{kind}/*.{kind}"))
    return {
        **{path.name: path.read_bytes for path in files},
        **{file: partial(_module, path) for file, path in _components().values()},
        PLOTLY: lambda: get_plotlyjs().encode(),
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
_PATHS = (PLOTLY, "component-{name}.js", *(f"static/{kind}/{{name}}.{kind}" for kind in _TYPES))
ROUTES = [Route(f"/{{folder:path}}{path}", _serve) for path in _PATHS]
