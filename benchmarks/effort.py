"""The server's CPU time for one answer, beside the first release's. It needs the git history."""

import asyncio
import io
import subprocess
import tarfile
from itertools import islice
from statistics import mean
from tempfile import TemporaryDirectory

import psutil

from benchmarks.client import Client, connected
from benchmarks.measuring import MAIN_PAGES, SENTENCE_MODELS, report, sentences
from benchmarks.serving import Server, serving

FIRST_RELEASE = "0d22a00"
WARMING, ANSWERS = 2, 12  # for each page and model


class FirstReleaseClient(Client):
    """That release's input was one of Streamlit's own widgets."""

    def typing(self, text: str) -> dict[str, str]:
        boxes = (element.text_input for element in self.elements)
        return {"id": next(box.id for box in boxes if box.label == "Input"), "string_value": text}

    def link(self) -> str:
        return self.query


async def _spent(server: Server, client: Client, text: str) -> float:
    """Milliseconds, in all of the server's threads."""
    process = psutil.Process(server.process)
    before = sum(process.cpu_times()[:2])
    await client.ask(client.page, text)
    return 1000 * (sum(process.cpu_times()[:2]) - before)


async def _by_turns(now: Server, then: Server, page: str, model: str) -> list[tuple[float, float]]:
    seed = MAIN_PAGES.index(page) * 10 + SENTENCE_MODELS.index(model)
    async with (
        connected(now.address, page, model=model) as ours,
        connected(then.address, page, FirstReleaseClient, model=model) as theirs,
    ):
        return [
            (await _spent(now, ours, text), await _spent(then, theirs, text))
            for text in islice(sentences(seed), WARMING + ANSWERS)
        ][WARMING:]


def main() -> None:
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], capture_output=True, check=True)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
        with serving() as now, serving(PYTHONPATH=folder) as then:
            every = []
            for page in MAIN_PAGES:
                runs = (asyncio.run(_by_turns(now, then, page, one)) for one in SENTENCE_MODELS)
                pairs = [pair for run in runs for pair in run]
                _compare(f"/{page}", pairs)
                every += pairs
            _compare("the four pages", every)


def _compare(where: str, pairs: list[tuple[float, float]]) -> None:
    ours, theirs = map(mean, zip(*pairs, strict=True))
    what = f"{where}: {ours:.0f} ms of CPU, against {FIRST_RELEASE}'s {theirs:.0f} ms"
    report(what, ours / theirs, "×", 0.5)
