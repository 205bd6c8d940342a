"""A real server on loopback, and a real Chromium. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.request import ProxyHandler, build_opener

import psutil
from playwright.sync_api import Browser, sync_playwright

QUIET = "gpu quic background-networking component-update sync"
# Chromium draws its toolbar as a web page, which costs more than a second for each new window.
TOOLBAR = "PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"
# This list replaces Playwright's, so it repeats those that would reach for the network.
ONLINE = "OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled,MediaRouter"
FLAGS = [
    *(f"--disable-{feature}" for feature in QUIET.split()),
    f"--disable-features={TOOLBAR},{ONLINE}",
]
_DIRECT = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    address: str
    process: int

    def cpu_seconds(self) -> float:
        """So far, in all of its threads."""
        return sum(psutil.Process(self.process).cpu_times()[:2])

    def wait_until_idle(self) -> None:
        """Until it has used under a tenth of a core for half a second."""
        while psutil.Process(self.process).cpu_percent(interval=0.5) >= 10:
            pass


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_for(address: str, process: subprocess.Popen[bytes]) -> None:
    """A server listens a moment before it is ready, and answers once it is."""
    while process.poll() is None:
        with suppress(OSError), _DIRECT.open(f"{address}/_stcore/health", timeout=120):
            return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args!r} ended with status {process.returncode}.")


@contextmanager
def serving(*arguments: str, python: str = sys.executable, **variables: str) -> Iterator[Server]:
    port = free_port()
    # -P keeps the working folder off the path, so that what runs is what is installed.
    command = [python, "-P", "-m", "explorer_core", "app", "--port", str(port), *arguments]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            _wait_for(address := f"http://localhost:{port}", server)
            yield Server(address, server.pid)
        finally:
            server.kill()


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
