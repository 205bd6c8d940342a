"""A hall votes, through nginx, on two replicas. Each phone asks and votes as the real page does."""

import json
import random
import re
import subprocess
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from time import perf_counter, sleep
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.measuring import report
from benchmarks.serving import free_port, serving
from explorer_core.course import shelf

PHONES = 120
CHANGE_THEIR_MINDS = 30
VOTING = 3.0  # seconds, within which every phone first votes
PHONES_PAUSE, PRESENTERS_PAUSE = 1.0, 0.5  # as in course/web/
NGINX_CONF = Path(__file__).parents[1] / "docs" / "nginx.conf"


class Browser:
    def __init__(self, address: str) -> None:
        self.address = address
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def text(self, path: str, sent: object = None) -> str:
        body = None if sent is None else json.dumps(sent).encode()
        request = Request(f"{self.address}/{path}", body, {"Content-Type": "application/json"})
        with self._opener.open(request, timeout=30) as response:
            return response.read().decode()

    def ask(self, path: str, sent: object = None) -> Any:
        return json.loads(self.text(path, sent))


@contextmanager
def _hall(home: Path) -> Iterator[str]:
    """Run two replicas behind the documented nginx configuration, on free ports."""
    with serving(HOME=str(home)) as one, serving(HOME=str(home)) as other:
        ports = {8501: one.address, 8502: other.address, 8080: f":{(port := free_port())}"}
        settings = NGINX_CONF.read_text("utf-8")
        for documented, address in ports.items():
            settings = settings.replace(f":{documented};", f":{address.rpartition(':')[2]};")
        (conf := home / "nginx.conf").write_text(settings)
        command = ["nginx", "-p", str(home), "-e", "stderr", "-c", str(conf)]
        with subprocess.Popen(command) as nginx:
            try:
                while nginx.poll() is None:
                    with suppress(OSError):
                        Browser(f"http://127.0.0.1:{port}").text("vote")
                        break
                    sleep(0.05)
                yield f"http://127.0.0.1:{port}"
            finally:
                nginx.terminate()


def _vote(phone: Browser, number: int, start: float, over: threading.Event) -> tuple[float, int]:
    """Give the time at which the server first confirmed a vote, and the option it ended on."""
    rng = random.Random(number)
    sleep(rng.random() * PHONES_PAUSE)
    due, confirmed, option = start + rng.random() * VOTING, 0.0, -1
    while not over.is_set():
        ballot = phone.ask("lecture-ballot")
        if not confirmed and due - perf_counter() < PHONES_PAUSE:
            sleep(max(due - perf_counter(), 0))
            for _ in range(2 if number < CHANGE_THEIR_MINDS else 1):
                option = rng.randrange(len(ballot["options"]))
                sent = {"poll": ballot["poll"], "option": option}
                assert phone.ask("lecture-ballot", sent)["vote"] == option
                confirmed = confirmed or perf_counter()
        over.wait(PHONES_PAUSE)
    return confirmed, option


def main() -> None:
    lesson = shelf.offered()[0][0]
    with tempfile.TemporaryDirectory() as home, _hall(Path(home)) as address:
        presenter = Browser(address)
        key = (Path(home) / ".seq2seq-explorer" / "host-key").read_text()
        presenter.text(f"as-host-{key}")
        (edition,) = re.findall(r'"edition":"(\w+)"', presenter.text("present"))
        asked = {"lesson": lesson.name, "edition": edition, "step": lesson.steps[0].name}
        phones = [Browser(address) for _ in range(PHONES)]
        for phone in phones:
            phone.text("vote")
        presenter.ask("lecture-poll", asked | {"announce": True})
        start, over = perf_counter(), threading.Event()
        seen: list[tuple[float, int]] = []  # when the projector showed each total
        with ThreadPoolExecutor(PHONES) as pool:
            voting = [pool.submit(_vote, one, at, start, over) for at, one in enumerate(phones)]
            while (not seen or seen[-1][1] < PHONES) and perf_counter() < start + 30:
                total = sum(presenter.ask("lecture-poll", asked)["counts"])
                seen.append((perf_counter(), total))
                sleep(PRESENTERS_PAUSE)
            over.set()
        times, options = zip(*(one.result() for one in voting), strict=True)
        counts = presenter.ask("lecture-poll", asked)["counts"]
    cast = Counter(options)
    trails = (
        next((at for at, total in seen if total >= count), seen[-1][0]) - confirmed
        for count, confirmed in enumerate(sorted(times), 1)
    )
    report(f"{PHONES} phones on two replicas have voted within", max(times) - start, "s", 5)
    miscounted = sum(abs(count - cast[option]) for option, count in enumerate(counts))
    report("votes that were lost or counted twice", miscounted + cast[-1], "", 0)
    report("the tally trails a vote by at most", max(trails), "s", 2)
