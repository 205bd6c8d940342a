"""One visitor's answers, while another asks for the most that is allowed."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from time import perf_counter

from benchmarks.client import connected
from benchmarks.measuring import report, sentences
from benchmarks.pages import visiting
from benchmarks.serving import Server, chromium, serving
from explorer_core.limits import MAX_UPLOAD_ROWS

MODEL = "en-fr-transformer"


async def _bystander(address: str, seed: int) -> float:
    """The slowest of ten answers."""
    async with connected(address, model=MODEL) as client:
        times = []
        for text in islice(sentences(seed), 10):
            began = perf_counter()
            await client.ask("", text)
            times.append(perf_counter() - began)
    return max(times)


def _beside_a_heavy_visitor(server: Server) -> None:
    def waited(seed: int) -> float:
        with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
            return pool.submit(asyncio.run, _bystander(server.address, seed)).result()

    with chromium() as browser:
        page = visiting(browser, server, "attention", model=MODEL, text="the cat " * 255, beam="10")
        page.goto(page.url.replace("attention?", "trace?tab=why&mode=maps&"))
        page.get_by_role("progressbar").wait_for()
        report("slowest answer beside attribution of 511 tokens", waited(100), "s", 2)
        page.close()
        page = visiting(browser, server, "search", model=MODEL, tab="file")
        rows = "\n".join(f"{text} " * 16 for text in islice(sentences(0), MAX_UPLOAD_ROWS))
        page.locator("input[type=file]").set_input_files(
            {"name": "long.txt", "mimeType": "text/plain", "buffer": rows.encode()}
        )
        page.wait_for_timeout(500)
        report(f"slowest answer beside an upload of {len(rows) / 1e6:.1f} MB", waited(101), "s", 2)
        page.get_by_text("Translating the file").wait_for()


def main() -> None:
    with serving() as server:
        asyncio.run(_bystander(server.address, 99))
        _beside_a_heavy_visitor(server)
