"""Firefox, WebKit and Chromium behind one small interface. Playwright drives only Chromium here."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from websockets.sync.client import connect

from benchmarks.serving import free_port

CONTROL, ENTER, RIGHT = "\ue009", "\ue007", "\ue014"  # as WebDriver spells them
# Every action has been applied, the run has ended, and all that loads late has been drawn.
SETTLED = """() => document.querySelector(
  'html[aria-busy="false"] [data-test-script-state="notRunning"]'
) && !document.querySelector(
  '[data-testid^=stBidiComponent]:not([data-drawn], .st-key-log *), [data-testid=stSkeleton],'
  + '.plot:empty'
)"""
_FIND = """(selector) => [document, ...[...document.querySelectorAll("*")].map(n => n.shadowRoot)]
    .map(root => root?.querySelector(selector)).find(Boolean)"""
_IN_VIEW = """node.checkVisibility()
    && (node.scrollIntoView({ block: "center" }), node.getBoundingClientRect())"""
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def eventually(read, what="the browser"):
    for _ in range(600):
        if found := read():
            return found
        time.sleep(0.1)
    pytest.fail(f"Waited in vain for {what}")


def menu_item(figure, label):
    """Open the menu of the figure within a Playwright locator, and give the item that is named."""
    item = figure.get_by_label(label, exact=True).first
    if not item.is_visible():
        figure.get_by_label("and downloads").first.click()
    return item


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}")
    return found


class Driver:
    """A subclass has ``open``, ``evaluate`` and ``perform``, which takes WebDriver's actions."""

    def wait(self, selector, script="node.textContent"):
        """The first value of ``script`` that is true, for the first such element."""
        found = f"({_FIND})({json.dumps(selector)})"
        code = f"JSON.stringify((node => node && ({script}))({found}) ?? null)"
        try:
            return eventually(lambda: json.loads(self.evaluate(code)), f"{selector}: {script}")
        except pytest.fail.Exception:
            print(self.evaluate("location.href + document.body.innerText"))
            raise

    def wait_for_text(self, selector, text):
        self.wait(selector, f"node.textContent.includes({json.dumps(text)})")

    def settle(self):
        self.wait("body", f"({SETTLED})()")

    def click(self, selector):
        box = self.wait(selector, _IN_VIEW)
        while box != (box := self._place_a_moment_later(selector)):
            pass
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", **middle}, *press])

    def _place_a_moment_later(self, selector):
        time.sleep(0.05)
        return self.wait(selector, f"document.fonts.status === 'loaded' && {_IN_VIEW}")

    def press(self, *chords):
        strokes = [
            {"type": kind, "value": key}
            for chord in chords
            for kind, keys in (("keyDown", chord), ("keyUp", reversed(chord)))
            for key in keys
        ]
        self.perform("key", strokes)


class Firefox(Driver):
    """Through WebDriver BiDi, which needs no driver program."""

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

    def evaluate(self, code):
        settings = {"expression": code, "target": self.tab, "awaitPromise": False}
        return self.ask("script.evaluate", **settings)["result"]["value"]

    def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.ask("input.performActions", actions=[source], **self.tab)


class WebKit(Driver):
    """WebKitGTK, which has Safari's engine, through classic WebDriver."""

    def __init__(self, port):
        self.address = f"http://127.0.0.1:{port}/session"
        self.address += f"/{eventually(self._new_session)}"
        self.ask("/window/rect", width=1280, height=760)

    def _new_session(self):
        with suppress(OSError):  # it is not listening yet
            return self.ask("", capabilities={})["sessionId"]

    def ask(self, path, **content):
        request = Request(self.address + path, json.dumps(content).encode())
        with build_opener(ProxyHandler({})).open(request, timeout=90) as reply:
            return json.load(reply)["value"]

    def open(self, address):
        self.ask("/url", url=address)

    def evaluate(self, code):
        return self.ask("/execute/sync", script=f"return {code}", args=[])

    def perform(self, device, actions):
        self.ask("/actions", actions=[{"type": device, "id": device, "actions": actions}])


class Chromium(Driver):
    def __init__(self, page):
        self.page, self.open, self.evaluate = page, page.goto, page.evaluate

    def click(self, selector):
        self.page.locator(selector).first.click()

    def perform(self, _, actions):
        names, keys = {CONTROL: "Control", ENTER: "Enter", RIGHT: "ArrowRight"}, self.page.keyboard
        for action in actions:
            move = keys.down if action["type"] == "keyDown" else keys.up
            move(names.get(action["value"], action["value"]))


@contextmanager
def firefox(folder):
    """It saves its downloads in ``folder``."""
    (profile := folder / "profile").mkdir()
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "ui.prefersReducedMotion": 1,
    }
    (profile / "user.js").write_text(
        "".join(f'user_pref("{key}", {json.dumps(value)});\n' for key, value in settings.items())
    )
    options = ["--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen([program("firefox-esr", "firefox"), *options], **_QUIET) as process:
        try:
            told = profile / "WebDriverBiDiServer.json"
            at = json.loads(eventually(lambda: told.exists() and told.read_text()))
            with connect(f"ws://{at['ws_host']}:{at['ws_port']}/session", proxy=None) as socket:
                yield (browser := Firefox(socket))
                assert browser.faults == []
        finally:
            process.terminate()


@contextmanager
def webkit(folder):
    """On a virtual screen, with ``folder`` for its home."""
    (settings := folder / ".config" / "gtk-3.0").mkdir(parents=True)
    (settings / "settings.ini").write_text("[Settings]\ngtk-enable-animations=0\n")
    port, screen = free_port(), [program("xvfb-run"), "-a", "-s", "-screen 0 1280x800x24"]
    command = [*screen, program("WebKitWebDriver"), f"--port={port}"]
    # Drawing in software is faster than an emulated GPU.
    variables = os.environ | {"HOME": str(folder), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen(command, env=variables, start_new_session=True, **_QUIET) as process:
        try:
            yield WebKit(port)
        finally:
            os.killpg(process.pid, signal.SIGTERM)
