"""A real server on loopback, and a real Chromium. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Browser, sync_playwright

QUIET = "gpu quic background-networking component-update sync"
FLAGS = [f"--disable-{feature}" for feature in QUIET.split()]


@dataclass(frozen=True)
class Server:
    address: str
    process: int


@contextmanager
def serving(*arguments: str, python: str = sys.executable, **variables: str) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # -P keeps the working folder off the path, so that what runs is what is installed.
    command = [python, "-P", "-m", "explorer_core", "app", "--port", str(port), *arguments]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(1200):
                with socket.socket() as client:
                    if client.connect_ex(("localhost", port)) == 0:
                        break
                time.sleep(0.05)
            yield Server(f"http://localhost:{port}", server.pid)
        finally:
            server.kill()


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
