"""Why a download failed, and what to do about it."""

import errno
import os
from collections.abc import Iterator

from explorer_core.errors import InputError
from explorer_core.imports import SLOW_IMPORT

_LOG_IN = "then run “hf auth login” or set HF_TOKEN"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _by_status(status: int) -> str:
    if status == 429:
        return "the hub has had too many requests from this network. Try again in a few minutes"
    if status >= 500:
        return f"the hub is out of order (HTTP {status}). Try again later"
    if status in (401, 404):
        return f"the hub has no such model. If it is a private one, get access to it, {_LOG_IN}"
    return f"the hub, or a proxy on the way to it, refused the request (HTTP {status})"


def _cause(error: BaseException, is_transfer: bool) -> str:
    with SLOW_IMPORT:
        from huggingface_hub.constants import HF_HUB_CACHE
        from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, OfflineModeIsEnabled

    for link in _chain(error):
        if isinstance(link, GatedRepoError):
            return f"it is gated. Accept its terms on its page at the hub, {_LOG_IN}"
        if isinstance(link, HfHubHTTPError):
            return _by_status(link.response.status_code)
        if isinstance(link, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE keeps this computer offline"
        # The hub's compiled downloader passes on the system's words, but not its error number.
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS):
            if os.strerror(code) in str(link):
                remedy = "Make room there, or set HF_HOME to another folder"
                return f"it cannot be saved in {HF_HUB_CACHE} ({os.strerror(code)}). {remedy}"
    if is_transfer:
        return "the transfer broke off. Try again"
    return "this computer is offline, or the hub is out of reach"


def explain(name: str, error: BaseException, is_transfer: bool) -> InputError:
    """``is_transfer``: the hub had answered a moment before."""
    return InputError(
        f"{name} could not be downloaded: {_cause(error, is_transfer)}. "
        "The bundled models work without it."
    )
