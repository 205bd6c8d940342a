"""How long the server goes on computing for a visitor who has closed the tab."""

import asyncio
from contextlib import suppress
from urllib.parse import urlencode

from benchmarks.client import connected
from benchmarks.measuring import long_text, report
from benchmarks.serving import Server, serving
from explorer_core.catalog.hub.store import T5

STAY = 1.5  # seconds
# Model -> the pages and tabs that are slow for it.
TABS = {
    "en-fr-gru": ["context arithmetic", "context length", "gates named", "gates gradient"],
    T5: [
        "attention report",
        "trace why maps",
        "context summary",
        "context length twins",
        "trace heads",
        "trace layers",
        "trace why",
        "search beam",
        "search score",
    ],
}


async def _visit(server: Server, page: str, stay: float | None, **link: str) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(stay), connected(server.address, page, **link):
            pass


def main() -> None:
    with serving() as server:
        for model, tabs in TABS.items():
            text = long_text(model, 0)
            # With the input decoded already, the visitors below leave during the tab's own work.
            asyncio.run(_visit(server, "", None, model=model, text=text))
            for page, tab, *mode in map(str.split, tabs):
                link = dict(zip(("tab", "mode"), (tab, *mode), strict=False))
                asyncio.run(_visit(server, page, STAY, model=model, text=text, **link))
                before = server.cpu_seconds()
                server.wait_until_idle()
                what = f"{model.rpartition('/')[2]}: /{page}?{urlencode(link)}"
                report(what, server.cpu_seconds() - before, "s", 2)
