"""The server's CPU time for one answer, beside the first release's. It needs the git history."""

import asyncio
import io
import subprocess
import tarfile
from itertools import islice
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import classroom
from benchmarks.client import Client, connected
from benchmarks.measuring import MAIN_PAGES, SENTENCE_MODELS, report, sentences
from benchmarks.serving import Server

FIRST_RELEASE = "0d22a00"
CLASS_SECONDS = 25
ANSWERS = 5  # to a lone visitor, for each page and model


class FirstReleaseClient(Client):
    """That release's input was one of Streamlit's own widgets."""

    def typing(self, text: str) -> dict[str, str]:
        boxes = (element.text_input for element in self.elements)
        return {"id": next(box.id for box in boxes if box.label == "Input"), "string_value": text}

    def link(self) -> str:
        return self.query


async def _spent(server: Server, client: Client, text: str) -> float:
    before = server.cpu_seconds()
    await client.ask(client.page, text)
    return server.cpu_seconds() - before


async def _by_turns(now: Server, then: Server, page: str, model: str) -> list[tuple[float, float]]:
    seed = 1000 + MAIN_PAGES.index(page) * 10 + SENTENCE_MODELS.index(model)
    async with (
        connected(now.address, page, model=model) as ours,
        connected(then.address, page, FirstReleaseClient, model=model) as theirs,
    ):
        return [
            (await _spent(now, ours, text), await _spent(then, theirs, text))
            for text in islice(sentences(seed), ANSWERS)
        ]


def _compare(where: str, ours: float, theirs: float) -> None:
    what = f"{where}: {1000 * ours:.0f} ms of CPU, against {1000 * theirs:.0f} ms"
    report(what, ours / theirs, "×", 0.5)


def _alone(now: Server, then: Server) -> None:
    for page in MAIN_PAGES:
        runs = [asyncio.run(_by_turns(now, then, page, model)) for model in SENTENCE_MODELS]
        _compare(f"a lone visitor on /{page}", *np.mean(runs, axis=(0, 1)))


def _in_class(servers: list[Server], kind: type[Client]) -> float:
    classroom.warm(servers, kind)
    return classroom.hold(servers, CLASS_SECONDS, kind).cpu_seconds_an_answer


def main() -> None:
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], capture_output=True, check=True)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
        with classroom.replicas() as now, classroom.replicas(PYTHONPATH=folder) as then:
            ours, theirs = _in_class(now, Client), _in_class(then, FirstReleaseClient)
            _compare(f"in a class of {classroom.STUDENTS}", ours, theirs)
            _alone(now[0], then[0])
