"""The player, Copy link and the offline page in a stock Firefox, which Playwright cannot drive."""

import json
import os
import shutil
import subprocess
import time
from itertools import count
from urllib.parse import parse_qs, urlparse

import pytest
from websockets.sync.client import connect

import explorer_core as ex

CONTROL, RIGHT = "\ue009", "\ue014"  # as WebDriver spells them
INPUT = ".bar .input input"
SETTLED = 'html[aria-busy="false"] [data-test-script-state="notRunning"]'
FIND = """(selector) => [document, ...[...document.querySelectorAll("*")].map(n => n.shadowRoot)]
    .map(root => root?.querySelector(selector)).find(Boolean)"""


def eventually(read):
    for _ in range(600):
        if found := read():
            return found
        time.sleep(0.1)
    pytest.fail("Firefox never got there")


class Firefox:
    """The little of WebDriver BiDi that these tests need."""

    def __init__(self, socket):
        self.socket, self.ids, self.faults = socket, count(1), []
        self.ask("session.new", capabilities={})
        self.ask("session.subscribe", events=["log.entryAdded"])
        self.tab = {"context": self.ask("browsingContext.create", type="tab")["context"]}
        self.ask("browsingContext.setViewport", viewport={"width": 1280, "height": 720}, **self.tab)

    def ask(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(90)))["type"] == "event":
            if reply["params"]["type"] == "javascript":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, address):
        self.ask("browsingContext.navigate", url=address, wait="complete", **self.tab)

    def wait(self, selector, script="node.textContent"):
        """The first value of ``script`` that is true, for the first such element."""
        found = f"({FIND})({json.dumps(selector)})"
        code = f"JSON.stringify((node => node && ({script}))({found}) ?? null)"
        settings = {"expression": code, "target": self.tab, "awaitPromise": False}
        return eventually(
            lambda: json.loads(self.ask("script.evaluate", **settings)["result"]["value"])
        )

    def click(self, selector):
        box = self.wait(selector, "node.checkVisibility() && node.getBoundingClientRect()")
        middle = {"x": box["x"] + box["width"] // 2, "y": box["y"] + box["height"] // 2}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", **middle}, *press])

    def press(self, *chords):
        strokes = [
            {"type": kind, "value": key}
            for chord in chords
            for kind in ("keyDown", "keyUp")
            for key in chord
        ]
        self._perform("key", strokes)

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.ask("input.performActions", actions=[source], **self.tab)


@pytest.fixture
def firefox(tmp_path):
    """It saves its downloads in ``tmp_path``."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox")
    (profile := tmp_path / "profile").mkdir()
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
        "ui.prefersReducedMotion": 1,
    }
    (profile / "user.js").write_text(
        "".join(f'user_pref("{key}", {json.dumps(value)});\n' for key, value in settings.items())
    )
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            told = profile / "WebDriverBiDiServer.json"
            at = json.loads(eventually(lambda: told.exists() and told.read_text()))
            with connect(f"ws://{at['ws_host']}:{at['ws_port']}/session", proxy=None) as socket:
                yield (browser := Firefox(socket))
                assert browser.faults == []
        finally:
            process.terminate()


def plays(firefox, weights, step):
    """``weights`` [output, source] are the enlarged head's."""
    firefox.click(f'.chip[data-step="{step - 1}"]')
    firefox.press(RIGHT)
    firefox.wait(".chip.now", f"node.dataset.step === '{step}'")
    assert f"{weights[step].max():.2f} went to" in firefox.wait(".map footer")
    assert f"source token {weights[step].argmax()}" in firefox.wait(".map footer")
    assert firefox.wait(".map", "node.getBoundingClientRect().height") > 150


def test_the_player_copy_link_and_the_offline_page_in_firefox(firefox, server, load, tmp_path):
    text, off = "4 July 1776", [ex.AblateHead(1, 0)]
    weights = ex.decode(load("date-transformer"), text, edits=off).cross_attention[0, 2]
    firefox.open(server)
    firefox.wait(".tile")
    firefox.click(INPUT)
    firefox.press(CONTROL + "a", *text)  # and no Enter
    firefox.click('[aria-label="Switch L1 H0 off"]')
    assert firefox.wait(".tile.off") == "L1 H0 off"
    firefox.wait(".card.chosen", "node.textContent.includes('edited')")
    firefox.wait(SETTLED)
    firefox.click('[aria-label="Enlarge L0 H2"]')
    plays(firefox, weights, 5)

    firefox.click(".share summary")
    firefox.click("[data-copy]")
    assert firefox.wait(".copied") == "Copied."
    firefox.click("[data-send=download]")
    saved = tmp_path / "date-transformer.html"
    eventually(lambda: saved.exists() and saved.read_text("utf-8").rstrip().endswith("</html>"))
    firefox.click(INPUT)
    firefox.press(CONTROL + "a", CONTROL + "v")
    link = firefox.wait(INPUT, "node.value.startsWith('http') && node.value")
    assert parse_qs(urlparse(link).query) == {
        "model": ["date-transformer"],
        "text": [text],
        "edit": ["ablate layer=1 head=0 kind=cross"],
        "kind": ["cross"],
        "head": ["0.2"],
        "step": ["5"],
    }

    firefox.open(saved.as_uri())
    assert "Edited: cross-attention L1 H0 off" in firefox.wait("body", "node.innerText")
    assert "L0 H2" in firefox.wait(".map header")
    plays(firefox, weights, 8)
