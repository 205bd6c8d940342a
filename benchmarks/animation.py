"""Film the running app for the README: ``python -m benchmarks.animation``."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import Page

from benchmarks.serving import chromium, serving

FILE = Path(__file__).parents[1] / "docs" / "animation.gif"
DATE = "4 July 1776"
MODELS = ("date-gru", "date-attention", "date-transformer")
WIDTH, HEIGHT = 1080, 680
WITHIN_A_STEP = ((150, 90), (330, 90), (1000, 240))  # milliseconds into it, and on screen
# Stills of the player's own animations, so that the film is the same on a slow machine.
_STILL = """([moment, time]) => {
  const { transport, element } = window.seq2seqPlayer;
  transport.pause();
  transport.label(true);
  transport.go(moment);
  for (const animation of element.getAnimations({ subtree: true })) {
    animation.pause();
    animation.currentTime = time;
  }
}"""


def _stills(first: int, steps: int) -> Iterator[tuple[int, int, int]]:
    """A moment, a time within it, and how long the still is shown."""
    for moment in range(first, 0):
        yield moment, 1000, 700 if moment == -1 else 1500 // -first
    for step in range(steps):
        yield from ((step, *still) for still in WITHIN_A_STEP)
    yield steps - 1, 1000, 1200


def _film(page: Page) -> Iterator[tuple[Image.Image, int]]:
    page.wait_for_selector(".card.chosen")
    page.wait_for_selector(".st-key-how-to-read .katex", state="attached")
    page.evaluate("document.fonts.ready")
    top = page.locator(".bar .input").evaluate("box => box.getBoundingClientRect().top") - 6
    timeline = page.evaluate("[seq2seqPlayer.transport.first, seq2seqPlayer.transport.steps]")
    for moment, time, shown in _stills(*timeline):
        page.evaluate(_STILL, [moment, time])
        still = page.screenshot(clip={"x": 0, "y": top, "width": WIDTH, "height": HEIGHT - top})
        yield Image.open(BytesIO(still)).convert("RGB"), shown


def _palette(frames: list[Image.Image]) -> Image.Image:
    """One for all frames, so that the file need only hold what changes between them."""
    some = frames[:: len(frames) // 12]
    sheet = Image.new("RGB", (WIDTH, some[0].height * len(some)))
    for index, frame in enumerate(some):
        sheet.paste(frame, (0, index * frame.height))
    return sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)


def main() -> None:
    film: list[tuple[Image.Image, int]] = []
    with chromium() as browser, serving() as server:
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(120_000)
        for model in MODELS:
            page.goto(f"{server.address}/?{urlencode({'model': model, 'text': DATE, 'step': 0})}")
            film += _film(page)
    palette = _palette([frame for frame, _ in film])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in film)
    durations = [shown for _, shown in film]
    first.save(FILE, save_all=True, append_images=rest, duration=durations, loop=0)
    print(f"{FILE}: {sum(durations) / 1000:.0f} s, {FILE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
