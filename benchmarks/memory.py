"""What stays in the server's memory after visitors have given t5-small its longest inputs."""

import asyncio
from itertools import cycle

import psutil

from benchmarks.client import connected
from benchmarks.measuring import long_text, report
from benchmarks.serving import Server, serving
from explorer_core.catalog.hub.store import T5
from explorer_core.ui.state.results import TRACE_BYTES

VISITORS = 12
PAGES = ("", "attention")


async def _megabytes_after(server: Server, page: str, **link: str) -> float:
    """The server's resident memory, once a visitor has had this page and left."""
    async with connected(server.address, page, model=T5, **link):
        pass
    await asyncio.to_thread(server.wait_until_idle)
    return psutil.Process(server.process).memory_info().rss / 1e6


def main() -> None:
    texts = [long_text(T5, seed) for seed in range(VISITORS)]
    with serving() as server:
        before = max(asyncio.run(_megabytes_after(server, page)) for page in PAGES)
        after = [
            asyncio.run(_megabytes_after(server, page, text=text))
            for page, text in zip(cycle(PAGES), texts)
        ]
    report("the server, with t5-small open", before, "MB")
    what = f"growth after {VISITORS} visitors with 500 tokens each"
    report(what, after[-1] - before, "MB", TRACE_BYTES / 1e6)
    report("  the most after any of them", max(after) - before, "MB")
