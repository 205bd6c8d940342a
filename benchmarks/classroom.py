"""Thirty students at once, and one visitor who asks for the most that is allowed."""

import asyncio
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from time import perf_counter

import numpy as np
import psutil

from benchmarks.client import connected
from benchmarks.measuring import report, sentences
from benchmarks.pages import visiting
from benchmarks.serving import Server, chromium, serving
from explorer_core.limits import MAX_UPLOAD_ROWS

STUDENTS = 30
SECONDS = int(os.environ.get("CLASS_SECONDS", "300"))
PAGES = ("", "gates", "context", "attention")
MODELS = ("en-fr-gru", "en-fr-attention", "en-fr-transformer")


@dataclass(frozen=True)
class Answer:
    page: str
    text: str | None  # None for a change of page
    seconds: float
    digest: str


async def _student(address: str, number: int) -> list[Answer]:
    """A new sentence about every 10 seconds, and after one in three, another page."""
    rng, texts, answers = random.Random(number), sentences(number), []
    await asyncio.sleep(rng.uniform(0, 10))
    async with connected(address, model=MODELS[number % 3]) as client:

        async def ask(page: str, text: str | None) -> None:
            began = perf_counter()
            await client.ask(page, text)
            answers.append(Answer(page, text, perf_counter() - began, client.digest()))

        end = perf_counter() + SECONDS
        while perf_counter() < end:
            due = perf_counter() + rng.uniform(8, 12)
            await ask(client.page, next(texts))
            if rng.random() < 1 / 3:
                await asyncio.sleep(rng.uniform(2, 5))
                await ask(rng.choice([page for page in PAGES if page != client.page]), None)
            await asyncio.sleep(due - perf_counter())
    return answers


async def _class(address: str) -> list[list[Answer] | BaseException]:
    students = (_student(address, number) for number in range(STUDENTS))
    return await asyncio.gather(*students, return_exceptions=True)


async def _differing(address: str, number: int, answers: list[Answer]) -> int:
    """Make the same requests alone."""
    async with connected(address, model=MODELS[number % 3]) as client:
        wrong = 0
        for one in answers:
            await client.ask(one.page, one.text)
            wrong += client.digest() != one.digest
    return wrong


def _peak_megabytes(server: Server, over: threading.Event) -> float:
    process, peak = psutil.Process(server.process), 0
    while not over.wait(0.2):
        peak = max(peak, process.memory_info().rss)
    return peak / 1e6


async def _bystander(address: str, seed: int) -> float:
    """The slowest of ten answers."""
    async with connected(address, model=MODELS[2]) as client:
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
        page = visiting(
            browser, server, "attention", model=MODELS[2], text="the cat " * 255, beam="10"
        )
        page.get_by_role("tab", name="Is attention the explanation?").click()
        page.get_by_role("progressbar").wait_for()
        report("slowest answer beside attribution of 511 tokens", waited(100), "s", 2)
        page.close()
        page = visiting(browser, server, "search", model=MODELS[2], tab="file")
        rows = "\n".join(f"{text} " * 16 for text in islice(sentences(0), MAX_UPLOAD_ROWS))
        page.locator("input[type=file]").set_input_files(
            {"name": "long.txt", "mimeType": "text/plain", "buffer": rows.encode()}
        )
        page.wait_for_timeout(500)
        report(f"slowest answer beside an upload of {len(rows) / 1e6:.1f} MB", waited(101), "s", 2)
        page.get_by_text("Translating the file").wait_for()


def main() -> None:
    over = threading.Event()
    with serving() as server, ThreadPoolExecutor(1) as pool:
        asyncio.run(_bystander(server.address, 99))  # the lecturer is there first
        peak = pool.submit(_peak_megabytes, server, over)
        results = asyncio.run(_class(server.address))
        over.set()
    students = {n: answers for n, answers in enumerate(results) if isinstance(answers, list)}
    for error in (result for result in results if isinstance(result, BaseException)):
        print(repr(error))
    times = [one.seconds for answers in students.values() for one in answers]
    report(f"{STUDENTS} students for {SECONDS} s: answers", len(times), "")
    report("students who met an error", STUDENTS - len(students), "", 0)
    report("median answer", float(np.median(times)), "s")
    report("95% of answers within", float(np.percentile(times, 95)), "s", 2)
    report("the server's peak memory", peak.result(), "MB", 1500)
    with serving() as server:
        wrong = sum(asyncio.run(_differing(server.address, *one)) for one in students.items())
        report("answers that differ from a lone visitor's on a new server", wrong, "", 0)
        _beside_a_heavy_visitor(server)
