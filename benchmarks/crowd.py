"""One visitor's answers, while thirty others open the same slow link on a new server."""

import asyncio
from time import perf_counter

from benchmarks.client import connected
from benchmarks.measuring import TWENTY_WORDS, report, sentences
from benchmarks.serving import serving
from explorer_core.catalog.hub.store import T5
from explorer_core.tasks.pretrained import T5_PREFIX

CROWD = 30
BETWEEN_ANSWERS = 0.2  # seconds
LINKS = {
    "/families": ("families", {}),
    "Which heads matter, for t5-small": (
        "attention",
        {"model": T5, "tab": "report", "text": T5_PREFIX + TWENTY_WORDS},
    ),
}


async def _beside_a_crowd(address: str, page: str, link: dict[str, str]) -> tuple[float, float]:
    """The bystander's slowest answer, and the time until the whole crowd has its page."""

    async def follow() -> None:
        async with connected(address, page, **link):
            pass

    texts, times = sentences(0), []
    async with connected(address, model="en-fr-transformer") as bystander:
        await bystander.ask("", next(texts))
        arrived = perf_counter()
        crowd = asyncio.gather(*(follow() for _ in range(CROWD)))
        while not crowd.done():
            await asyncio.sleep(BETWEEN_ANSWERS)
            began = perf_counter()
            await bystander.ask("", next(texts))
            times.append(perf_counter() - began)
        await crowd
    return max(times), perf_counter() - arrived


def main() -> None:
    for name, (page, link) in LINKS.items():
        with serving() as server:
            slowest, served = asyncio.run(_beside_a_crowd(server.address, page, link))
        report(f"slowest answer while {CROWD} others open {name}", slowest, "s", 1.5)
        report("  all of them have their page within", served, "s")
