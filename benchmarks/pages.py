"""What a visitor waits for, timed inside Chromium at 1280 × 720."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.measuring import TWENTY_WORDS, heading, report, sentences
from benchmarks.serving import Server, chromium, serving
from explorer_core.catalog.hub import store
from explorer_core.tasks.pretrained import T5_PREFIX

IDLE = '[data-test-script-state="notRunning"]'
LONG = f"{TWENTY_WORDS[:-1]}, while the old doctor walks to the station in the rain"
FORTY_TOKENS = {
    store.T5: f"{T5_PREFIX}{LONG}.",
    "en-fr-attention": f"{LONG} and we wait for him.",
    "en-fr-transformer": f"{LONG} and we wait for him.",
}


def settle(page: Page) -> None:
    page.wait_for_timeout(500)
    page.wait_for_selector(IDLE)
    page.wait_for_timeout(700)


def visiting(browser: Browser, server: Server, path: str = "", **link: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.set_default_timeout(120_000)
    page.add_init_script(path=Path(__file__).with_name("timers.js"))
    page.goto(f"{server.address}/{path}?{urlencode(link)}")
    page.wait_for_selector(".st-key-how-to-read", state="attached")
    settle(page)
    return page


def first_token(page: Page, text: str, streamed: bool = True) -> float:
    page.locator(".bar .input [data-send]").fill(text)
    page.wait_for_timeout(300)
    page.evaluate("asked => timers.firstToken(...asked)", [text, streamed])
    page.keyboard.press("Enter")
    took = page.evaluate("timers.measured")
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


def _frames(browser: Browser, server: Server, model: str, text: str) -> None:
    """Along the whole timeline, the encoder's reading included."""
    page = visiting(browser, server, model=model, text=text)
    read, written = (page.locator(f".chip[data-{side}]").count() for side in ("source", "step"))
    heading(f"{model}, {read} tokens in and {written} out")

    def measure(action: str, where: str = "") -> None:
        times = page.evaluate("action => timers.frames(action)", action)
        what = (
            f"  {action}{where}: half of the frames within {median(times):.0f} ms, and 95% within"
        )
        report(what, float(np.percentile(times, 95)), "ms", 16)

    page.evaluate("timers.sent = 0")
    for action in ("step", "scrub", "hover"):
        measure(action)
    report("  messages to the server meanwhile", page.evaluate("timers.sent"), "", 0)
    page.get_by_role("button", name="Look inside").click()
    settle(page)
    measure("step", ", looking inside")
    page.close()


def _controls(page: Page) -> dict[str, dict[str, list[Callable[[], object]]]]:
    """Page -> control -> the moves that work it."""

    def texts(*names: str) -> list[Callable[[], object]]:
        main = page.get_by_test_id("stMain")
        return [main.get_by_text(name, exact=True).first.click for name in names]

    def tabs(*names: str) -> list[Callable[[], object]]:
        return [page.get_by_role("tab", name=name, exact=True).click for name in names]

    def buttons(*names: str) -> list[Callable[[], object]]:
        return [page.get_by_role("button", name=name).first.click for name in names]

    def cells(selector: str) -> list[Callable[[], object]]:
        area = page.locator(selector).first
        return [
            partial(area.click, position={"x": at, "y": at}, force=True, delay=250)
            for at in (30, 70, 110)
        ]

    longer = page.locator(".st-key-longer").get_by_role("slider").press
    valve = page.get_by_role("slider", name="The update gate")
    return {
        "": {
            "switch a head off": buttons("Switch L0 H0 off", "Switch L0 H1 off", "Reset"),
            "change the model": [page.locator("button.card").nth(n).click for n in range(3)],
        },
        "gates": {
            "change the named unit": [page.locator(".units button").nth(n).click for n in (-2, 0)],
            "shut a gate": buttons("Shut the update gate", "Shut the reset gate", "Let go"),
            "turn a valve": [partial(valve.press, "ArrowLeft")] * 3,
            "open a tab for the first time": [
                *buttons("Find my own"),
                *tabs("Why gates exist", "Every unit"),
            ],
            "return to a tab": tabs("One unit", "Why gates exist", "Every unit"),
            "change the cell": texts("Decoder", "Encoder", "Decoder"),
            "change the order": texts("Longest memory", "Alike together", "Most varied"),
            "click a cell": cells(".unit-maps image >> nth=-1"),  # the first is a legend
        },
        "context": {
            "change the curve": texts("Single ones", "Joined sentences", "Single ones"),
            "make it longer": [partial(longer, key) for key in ("ArrowRight", "End", "Home")],
            "open a tab for the first time": [
                *buttons("Twins"),
                *tabs("How the summary forms", "Arithmetic on c"),
            ],
        },
        "attention": {
            "enlarge a head": buttons("Enlarge L0 H0", "Enlarge L0 H1", "Enlarge L0 H2"),
            "click a cell": cells(".st-key-plot-head .nsewdrag"),
            "merge words": texts(*["Merge pieces into words"] * 3),
            "change the kind": texts("Encoder self", "Decoder self, masked", "Cross-attention"),
            "open a tab for the first time": [
                partial(page.get_by_label("Compare with").select_option, index=1),
                *tabs("Which heads matter"),
            ],
        },
    }


def _timed(page: Page, move: Callable[[], object]) -> float:
    page.evaluate("timers.lastChange()")
    move()
    return page.evaluate("timers.measured")


def main() -> None:
    with chromium() as browser:
        report("server start to first picture", median(_start(browser) for _ in range(3)), "s", 8)
        with serving() as server:
            for model in ("en-fr-gru", "en-fr-attention", "en-fr-transformer"):
                page = visiting(browser, server, model=model)
                texts = islice(sentences(len(model)), 7)
                times = [first_token(page, text, streamed=False) for text in texts]
                report(f"Enter to first picture, {model}", median(times), "ms", 500)
                page.close()
            for path in ("", "gates", "context", "attention"):
                model = "en-fr-gru" if path == "gates" else "en-fr-transformer"
                page = visiting(browser, server, path, model=model, text=TWENTY_WORDS)
                for name, moves in _controls(page)[path].items():
                    took = median(_timed(page, move) for move in moves)
                    report(f"/{path}: {name}", took, "ms", 500)
                page.close()
            page = visiting(browser, server, "context")
            slider = page.locator(".st-key-longer").get_by_role("slider")
            lengthen = (partial(slider.fill, str(added)) for added in (1, 2, 3, 5, 6))
            times = [_timed(page, move) for move in lengthen]
            what = "/context: lengthen the built-in texts, translations included"
            report(what, median(times), "ms", 500)
            report("  the slowest of five lengths", max(times), "ms", 500)
            page.close()
            for model, text in FORTY_TOKENS.items():
                _frames(browser, server, model, text)
