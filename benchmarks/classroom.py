"""A class of 120 on two replicas, and then the same requests made alone."""

import asyncio
import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, product
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from benchmarks.client import connected, wording
from benchmarks.measuring import MAIN_PAGES, SENTENCE_MODELS, TWENTY_WORDS, report, sentences
from benchmarks.serving import Server, serving

STUDENTS = int(os.environ.get("CLASS_STUDENTS", "120"))
SECONDS = int(os.environ.get("CLASS_SECONDS", "60"))
REPLICAS = int(os.environ.get("CLASS_REPLICAS", "2"))


@dataclass(frozen=True)
class Answer:
    page: str
    text: str | None  # None for a change of page
    seconds: float
    elements: list[Any]


@dataclass(frozen=True)
class Lecture:
    answers: dict[int, list[Answer]]  # of each student who met no error
    cpu_seconds_an_answer: float
    peak_megabytes: float  # of all replicas together


@contextmanager
def _replicas() -> Iterator[list[Server]]:
    with ExitStack() as stack:
        yield [stack.enter_context(serving()) for _ in range(REPLICAS)]


def _model(student: int) -> str:
    return SENTENCE_MODELS[student % len(SENTENCE_MODELS)]


def _warm(servers: list[Server]) -> None:
    """The lecturer is there first, and has shown each page."""

    async def show(server: Server) -> None:
        for page, model in product(MAIN_PAGES, SENTENCE_MODELS):
            async with connected(server.address, page, model=model, text=TWENTY_WORDS):
                pass

    async def show_all() -> None:
        await asyncio.gather(*map(show, servers))

    asyncio.run(show_all())


async def _student(server: Server, number: int) -> list[Answer]:
    """A new sentence about every 10 seconds, and after one in three, another page."""
    rng, texts, answers = random.Random(number), sentences(number), []
    await asyncio.sleep(rng.uniform(0, 10))
    async with connected(server.address, "", model=_model(number)) as client:

        async def ask(page: str, text: str | None) -> None:
            began = perf_counter()
            await client.ask(page, text)
            answers.append(Answer(page, text, perf_counter() - began, client.elements))

        end = perf_counter() + SECONDS
        while perf_counter() < end:
            due = perf_counter() + rng.uniform(8, 12)
            await ask(client.page, next(texts))
            if rng.random() < 1 / 3:
                await asyncio.sleep(rng.uniform(2, 5))
                await ask(rng.choice([page for page in MAIN_PAGES if page != client.page]), None)
            await asyncio.sleep(min(due, end) - perf_counter())
    return answers


def _hold(servers: list[Server]) -> Lecture:
    """The students' first visits are not timed, but their CPU time is counted."""
    processes, memory = [psutil.Process(server.process) for server in servers], []

    async def attend() -> list[list[Answer] | BaseException]:
        seats = zip(cycle(servers), range(STUDENTS))
        students = (_student(server, number) for server, number in seats)
        everyone = asyncio.gather(*students, return_exceptions=True)
        while not everyone.done():
            memory.append(sum(process.memory_info().rss for process in processes))
            await asyncio.wait([everyone], timeout=0.2)
        return everyone.result()

    before = sum(server.cpu_seconds() for server in servers)
    results = asyncio.run(attend())
    spent = sum(server.cpu_seconds() for server in servers) - before
    for error in {repr(result) for result in results if isinstance(result, BaseException)}:
        print(error)
    answers = {number: some for number, some in enumerate(results) if isinstance(some, list)}
    return Lecture(answers, spent / sum(map(len, answers.values())), max(memory) / 1e6)


async def _differing(servers: list[Server], lecture: Lecture) -> int:
    """Each server has one visitor at a time."""
    students = iter(lecture.answers.items())

    async def repeat(server: Server) -> int:
        wrong = 0
        for number, answers in students:
            async with connected(server.address, model=_model(number)) as client:
                for one in answers:
                    await client.ask(one.page, one.text)
                    wrong += wording(client.elements) != wording(one.elements)
        return wrong

    return sum(await asyncio.gather(*map(repeat, servers)))


def main() -> None:
    with _replicas() as servers:
        _warm(servers)
        lecture = _hold(servers)
    times = [one.seconds for answers in lecture.answers.values() for one in answers]
    report(f"{STUDENTS} students on {REPLICAS} replicas for {SECONDS} s: answers", len(times), "")
    report("students who met an error", STUDENTS - len(lecture.answers), "", 0)
    report("median answer", float(np.median(times)), "s")
    report("95% of answers within", float(np.percentile(times, 95)), "s", 2)
    report("the servers' CPU time for one answer", 1000 * lecture.cpu_seconds_an_answer, "ms")
    report("the servers' peak memory, together", lecture.peak_megabytes, "MB", 2000)
    with _replicas() as servers:
        wrong = asyncio.run(_differing(servers, lecture))
    report("answers that differ from a lone visitor's on a new server", wrong, "", 0)
