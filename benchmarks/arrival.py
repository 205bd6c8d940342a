"""A hall arrives: a crowd on a cold server, and what a first visit costs."""

import asyncio
from time import perf_counter

import numpy as np
from playwright.sync_api import Browser

from benchmarks.client import connected
from benchmarks.measuring import PAGES, report
from benchmarks.pages import settle
from benchmarks.serving import Server, chromium, serving

VISITORS, WITHIN_SECONDS = 100, 5


async def _visit(address: str, page: str, after: float = 0, **link: str) -> float:
    await asyncio.sleep(after)
    began = perf_counter()
    async with connected(address, page, **link):
        return perf_counter() - began


async def _crowd(address: str, pages: list[str], name: str) -> None:
    visits = (
        _visit(address, pages[number % len(pages)], WITHIN_SECONDS * number / VISITORS)
        for number in range(VISITORS)
    )
    results = await asyncio.gather(*visits, return_exceptions=True)
    for error in {repr(one) for one in results if isinstance(one, BaseException)}:
        print(error)
    times = [one for one in results if isinstance(one, float)]
    report(f"{VISITORS} visitors open {name}, cold: faults", VISITORS - len(times), "", 0)
    report("  95% drawn within", float(np.percentile(times, 95)), "s", 5)


def _megabytes(browser: Browser, server: Server, path: str) -> float:
    """All that a browser with an empty cache receives, the websocket included."""
    page, sizes = browser.new_page(viewport={"width": 1280, "height": 720}), []
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: sizes.append(len(f))))
    page.goto(f"{server.address}/{path}")
    page.wait_for_selector(".live button:visible", timeout=120_000)
    settle(page)
    page.wait_for_load_state("networkidle")
    page.close()
    return sum(sizes) / 1e6


def main() -> None:
    # The families page opens three pretrained models, which takes longer than any crowd.
    ours = [page for page in PAGES if page != "families"]
    for pages, name in ((["gates"], "/gates"), (["lesson"], "/lesson"), (ours, "all our pages")):
        with serving() as server:
            asyncio.run(_crowd(server.address, pages, name))
    with serving() as server:
        asyncio.run(_visit(server.address, ""))
        for model in ("date-transformer", "en-fr-transformer"):
            took = asyncio.run(_visit(server.address, "context", model=model))
            report(f"first visit to /context, warm server, {model}", took, "s", 1)
        with chromium() as browser:
            for path in ("", "lesson"):
                report(f"a first visit to /{path}", _megabytes(browser, server, path), "MB", 2)
