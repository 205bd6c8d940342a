"""The plotly package's own plotly.js, at an address that only a page with a heatmap asks for."""

import gzip
from functools import cache

from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

FILE = f"plotly-{get_plotlyjs_version()}.min.js"


@cache
def _compressed() -> bytes:
    """Once, where the server would compress these 5 MB again for each student."""
    return gzip.compress(get_plotlyjs().encode(), compresslevel=6)


def _serve(_: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_compressed(), media_type="text/javascript", headers=headers)


# Beside the pages, wherever a host has put them.
ROUTE = Route(f"/{{folder:path}}{FILE}", _serve)
