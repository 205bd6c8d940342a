"""The secret in the host's link. Opening the link trades it for a cookie."""

import hmac
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

COOKIE = "seq2seq_host"


@cache
def _key() -> str:
    """Read or make the key. It lies in a file, so that replicas and restarts share it."""
    try:
        folder = Path.home() / ".seq2seq-explorer"
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder / "lock"):
            (file := folder / "host-key").touch(mode=0o600)
            if not file.read_text().strip():
                file.write_text(secrets.token_hex(16))
            return file.read_text().strip()
    except (OSError, RuntimeError):  # a container may have no home to write to
        return secrets.token_hex(16)


def path() -> str:
    return f"as-host-{_key()}"


def matches(offered: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), _key().encode())


def _admit(request: Request) -> Response:
    """Redirect at once, so that neither a projector nor a copied link shows the key."""
    if not matches(request.path_params["key"]):
        return PlainTextResponse("This is not the host's link. The terminal prints it.", 403)
    response = RedirectResponse("./", 303, {"Cache-Control": "no-store"})
    response.set_cookie(COOKIE, _key(), httponly=True, samesite="lax")
    return response


# Beside the pages, wherever a host has put them.
ROUTE = Route("/{folder:path}as-host-{key}", _admit)
