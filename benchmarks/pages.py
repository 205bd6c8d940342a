"""What a visitor waits for, timed inside Chromium at 1280 × 720."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median
from time import perf_counter
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.measuring import TWENTY_WORDS, report, sentences
from benchmarks.serving import Server, chromium, serving
from explorer_core.analysis.probe_set import T5_PREFIX
from explorer_core.hub import store

IDLE = '[data-test-script-state="notRunning"]'
# Each of these starts a measurement, and leaves its promise in window.measured.
FIRST_TOKEN = """text => { window.measured = new Promise(done => addEventListener("keydown", () => {
  const began = performance.now();
  const shown = () => document.querySelector(".writing") || window.seq2seqPlayer?.data.input === text;
  const poll = () => shown() ? setTimeout(() => done(performance.now() - began)) : requestAnimationFrame(poll);
  poll();
}, { once: true, capture: true })); }"""
LAST_CHANGE = """() => { window.measured = new Promise(done => {
  let began, last;
  for (const name of ["pointerup", "keydown"]) addEventListener(name, () => began ??= performance.now(), { once: true, capture: true });
  const watcher = new MutationObserver(() => last = performance.now());
  watcher.observe(document.querySelector("[data-testid=stMain]"), { subtree: true, childList: true, characterData: true });
  watcher.observe(document.querySelector("[data-test-script-state]"), { attributes: true });
  const timer = setInterval(() => {
    if (!(last > began && performance.now() - last > 600 && document.querySelector('IDLE'))) return;
    clearInterval(timer); watcher.disconnect(); done(last - began);
  }, 50);
}); }""".replace("IDLE", IDLE)
FRAMES = """async action => {
  const player = window.seq2seqPlayer, times = [], steps = player.data.output.length;
  const picture = player.element.querySelector(".sheet > .picture"), box = picture.getBoundingClientRect();
  const actions = {
    step: i => document.dispatchEvent(new KeyboardEvent("keydown", { key: i % steps ? "ArrowRight" : "Home" })),
    scrub: i => { player.transport.slider.value = (7 * i) % steps; player.transport.slider.dispatchEvent(new Event("input")); },
    hover: i => picture.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + (37 * i) % box.width, clientY: box.top + (23 * i) % box.height })),
  };
  for (let i = 0; i < 120; i++) times.push(await new Promise(done => requestAnimationFrame(() => {
    const began = performance.now(), afterPaint = new MessageChannel();
    afterPaint.port1.onmessage = () => done(performance.now() - began);
    actions[action](i);
    afterPaint.port2.postMessage(0);
  })));
  return times;
}"""


def settle(page: Page) -> None:
    page.wait_for_timeout(500)
    page.wait_for_selector(IDLE)
    page.wait_for_timeout(700)


def visiting(browser: Browser, server: Server, path: str = "", **link: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.set_default_timeout(120_000)
    page.goto(f"{server.address}/{path}?{urlencode(link)}")
    page.wait_for_selector(".st-key-how-to-read")
    settle(page)
    return page


def first_token(page: Page, text: str) -> float:
    page.locator(".st-key-text input").fill(text)
    page.wait_for_timeout(300)
    page.evaluate(FIRST_TOKEN, text)
    page.keyboard.press("Enter")
    took = page.evaluate("window.measured")
    settle(page)
    return took


def _start(browser: Browser) -> float:
    page, began = browser.new_page(), perf_counter()
    with serving() as server:
        page.goto(server.address)
        page.wait_for_selector(".sheet .picture")
        took = perf_counter() - began
    page.close()
    return took


def _frames(browser: Browser, server: Server) -> None:
    page = visiting(
        browser,
        server,
        model=store.T5,
        text=f"{T5_PREFIX}{TWENTY_WORDS[:-1]}, while the old doctor walks to the station in the rain.",
    )
    size = page.evaluate(
        "(({output, source}) => `${output.length} × ${source.length}`)(seq2seqPlayer.data)"
    )
    page.evaluate(
        "() => { window.sent = 0; const send = WebSocket.prototype.send; WebSocket.prototype.send = function (data) { window.sent++; send.call(this, data); }; }"
    )
    for action in ("step", "scrub", "hover"):
        times = page.evaluate(FRAMES, action)
        report(
            f"{action}, 48 heads × {size}: 95% of frames within",
            float(np.percentile(times, 95)),
            "ms",
            16,
        )
    report("  messages to the server meanwhile", page.evaluate("window.sent"), "", 0)
    page.close()


def _controls(page: Page) -> dict[str, dict[str, list[Callable[[], object]]]]:
    """Page -> control -> the moves that work it."""

    def texts(*names: str) -> list[Callable[[], object]]:
        main = page.get_by_test_id("stMain")
        return [main.get_by_text(name, exact=True).first.click for name in names]

    def buttons(*names: str) -> list[Callable[[], object]]:
        return [page.get_by_role("button", name=name).first.click for name in names]

    def cells(plot: str) -> list[Callable[[], object]]:
        area = page.locator(f".st-key-plot-{plot} .nsewdrag").first
        return [
            partial(area.click, position={"x": at, "y": at}, force=True, delay=250)
            for at in (30, 70, 110)
        ]

    longer = partial(page.locator(".st-key-added").get_by_role("slider").press, "ArrowRight")
    return {
        "": {
            "switch a head off": buttons("Switch L0 H0 off", "Switch L0 H1 off", "Reset"),
            "change the model": texts("GRU", "Attention", "Transformer"),
        },
        "gates": {
            "change the cell": texts("Decoder", "Encoder", "Decoder"),
            "change the order": texts("Longest memory", "Alike together", "Most varied"),
            "click a cell": cells("gates"),
        },
        "context": {
            "change the curve": texts("Natural", "Joined", "Natural"),
            "make it longer": [longer] * 3,
            "change the tab": texts(
                "How the summary forms", "Your own lines", "Length and the bottleneck"
            ),
        },
        "attention": {
            "enlarge a head": buttons("Enlarge L0 H0", "Enlarge L0 H1", "Enlarge L0 H2"),
            "click a cell": cells("head"),
            "merge words": texts(*["Merge pieces into words"] * 3),
            "change the kind": texts("Encoder self", "Decoder self, masked", "Cross-attention"),
            "change the tab": texts("Bahdanau beside the Transformer", "Report card", "Heads"),
        },
    }


def _timed(page: Page, move: Callable[[], object]) -> float:
    page.evaluate(LAST_CHANGE)
    move()
    return page.evaluate("window.measured")


def main() -> None:
    with chromium() as browser:
        report("server start to first picture", median(_start(browser) for _ in range(3)), "s", 8)
        with serving() as server:
            for model in ("en-fr-gru", "en-fr-attention", "en-fr-transformer"):
                page = visiting(browser, server, model=model)
                times = [first_token(page, text) for text in islice(sentences(len(model)), 7)]
                report(f"Enter to first token on screen, {model}", median(times), "ms", 500)
                page.close()
            for path in ("", "gates", "context", "attention"):
                model = "en-fr-gru" if path == "gates" else "en-fr-transformer"
                page = visiting(browser, server, path, model=model, text=TWENTY_WORDS)
                for name, moves in _controls(page)[path].items():
                    took = median(_timed(page, move) for move in moves)
                    report(f"/{path}: {name}", took, "ms", 500)
                page.close()
            _frames(browser, server)
