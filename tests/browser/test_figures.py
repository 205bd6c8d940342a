"""A figure is the same on the screen, in its downloads, in a file and in a notebook."""

import csv
import io
from pathlib import Path
from urllib.parse import parse_qs, urlparse
from xml.etree import ElementTree

import numpy as np
import pytest
from drivers import menu_item
from PIL import Image
from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.analysis.attention import maps
from explorer_core.analysis.beam_tree import beam_tree
from explorer_core.figures import (
    boards,
    circuits,
    curves,
    diagram,
    gallery,
    heatmaps,
    player,
    tree,
    unit_maps,
)

FRENCH = {"model": "en-fr-transformer", "text": "The zorbly cat sleeps by the old door.", "step": 4}
NETWORK, MAP = "Download the network as", "Download as"
NO_CONTROLS = ".exports, .power, .zoom, .modebar, .transport > :not(.captions) { opacity: 0 }"
CELLS = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
MARGIN = 4
PATCH = 16  # pixels a side. Means over these hide the fonts, which a file cannot carry
# All text that is painted within an element, but for that of its buttons for downloads.
TEXT = """root => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), found = [];
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement;
    if (parent.closest(".exports, .zoom, .modebar, title, style")) continue;
    if (!parent.checkVisibility({ visibilityProperty: true })) continue;
    found.push(...node.data.split(/\\s+/));
  }
  return found.filter(Boolean);
}"""


def downloaded(page, within, label):
    with page.expect_download() as download:
        menu_item(page.locator(within), label).click()
    return Path(download.value.path()).read_bytes()


def words_in(svg):
    def painted(node):
        hidden = ("display: none", "visibility: hidden")
        if not any(sign in node.get("style", "") for sign in hidden):
            yield from (node.text or "").split() if node.tag.endswith(("text", "tspan")) else ()
            for child in node:
                yield from painted(child)

    return sorted(painted(ElementTree.fromstring(svg)))


def patches(image, width, height):
    size = (width // PATCH, height // PATCH)
    return np.asarray(image.convert("RGB").resize(size, Image.Resampling.BOX), float)


@pytest.mark.parametrize(
    ("path", "query", "buttons", "label", "parts"),
    [
        ("", FRENCH | {"prefix": "Un"}, ".transport", NETWORK, ".network, .captions"),
        (
            "",
            {"model": "date-gru", "look": 0},
            ".transport",
            NETWORK,
            ".network, .captions, .inside",
        ),
        ("", FRENCH, ".transport", MAP, ".map"),
        ("", {"step": -1}, ".transport", MAP, ".map"),
        ("", {"model": "date-gru", "step": -5}, ".transport", MAP, ".map"),
        ("attention", {"edit": "ablate layer=0 head=1"}, ".gallery", MAP, ".tiles, .tile-key"),
        ("attention", {}, ".st-key-plot-head", MAP, ".plot"),
        ("gates", {"model": "date-gru"}, ".board", MAP, ".board-sheet > svg"),
        ("gates", {"model": "date-gru"}, ".lone-circuit", MAP, ".circuit"),
        ("gates", {"model": "date-gru", "tab": "units"}, ".unit-maps", MAP, ".unit-maps > *"),
        ("search", {}, ".transport", MAP, ".branches > svg"),
        ("models", {}, ".diagram", MAP, ".diagram > svg"),
        ("models", {}, ".st-key-curves-learning", MAP, ".curves"),
    ],
)
def test_a_download_has_the_screens_words_and_colours(visit, path, query, buttons, label, parts):
    user = visit()
    user.page.set_viewport_size({"width": 1500, "height": 1000})
    page = user.open(path, **query)
    shown = page.locator(parts).all()
    boxes = [part.bounding_box() for part in shown]
    left, top = (min(box[side] for box in boxes) - MARGIN for side in "xy")
    width = round(max(box["x"] + box["width"] for box in boxes) + MARGIN - left)
    height = round(max(box["y"] + box["height"] for box in boxes) + MARGIN - top)
    clip = {"x": left, "y": top, "width": width, "height": height}
    screen = Image.open(io.BytesIO(page.screenshot(clip=clip, style=NO_CONTROLS)))
    words = [word for part in shown for word in part.evaluate(TEXT)]

    svg, png = (downloaded(page, buttons, f"{label} {kind}") for kind in ("SVG", "PNG"))
    footnote = " ".join(n.text for n in ElementTree.fromstring(svg) if n.tag.endswith("text"))
    assert len(words) > 5 and words_in(svg) == sorted(words + footnote.split())
    saved = Image.open(io.BytesIO(png))
    assert saved.width == pytest.approx(2 * width, abs=4)
    saved = saved.crop((0, 0, 2 * width, 2 * height))
    difference = np.abs(patches(saved, width, height) - patches(screen, width, height))
    assert difference.mean() < 4 and np.quantile(difference, 0.99) < 30


def test_the_networks_picture_has_its_forced_and_doubt_marks(visit):
    page = visit().open(**FRENCH, prefix="Un")
    svg = ElementTree.fromstring(downloaded(page, ".transport", f"{NETWORK} SVG"))
    strokes = [node.get("stroke") for node in svg.iter()]
    for marked, colour in ((".forced", "230, 159, 0"), (".unsure:not(.future)", "224, 65, 47")):
        count = page.locator(f":is(.chip, .key span){marked}").count()
        assert count and strokes.count(f"rgb({colour})") == count


@pytest.mark.parametrize("name", ["date-transformer", "date-gru"])
def test_the_encoders_map_is_what_downloads_and_enlarges_under_look_inside(visit, load, name):
    page = visit().open(model=name, step=-1)
    title = page.locator(".map header").inner_text()
    page.get_by_role("button", name="Look inside").click()
    assert title.split(",")[0] in "".join(
        ElementTree.fromstring(downloaded(page, ".transport", f"{MAP} SVG")).itertext()
    )
    expect(page.locator(".inside")).to_be_visible()
    trace = ex.decode(load(name), "25 December 2026")
    if name == "date-gru":
        column, wanted = "state", trace.encoder_gates["state"][-1]
    else:
        column, wanted = "weight", trace.encoder_attention[int(title.split(",")[0][-1])].mean(0)
    text = downloaded(page, ".transport", f"{MAP} CSV").decode("utf-8-sig")
    found = [float(row[column]) for row in csv.DictReader(io.StringIO(text))]
    assert found == pytest.approx(wanted.ravel(), abs=1e-4)

    page.get_by_label("Show full screen", exact=True).click()
    expect(page.locator(".map header")).to_be_visible()
    expect(page.locator(".inside")).to_be_hidden()
    page.get_by_label("Leave full screen").click()
    expect(page.locator(".inside")).to_be_visible()


def test_a_thumbnail_fills_its_tile_and_a_curve_names_its_points(visit):
    user = visit()
    tile = user.open("attention").locator(".choose").first
    assert tile.locator("canvas").bounding_box() == pytest.approx(tile.bounding_box(), abs=1)
    dots = user.open("context").locator(".curves .mark-symbol.role-mark").first
    dots.locator("path").last.hover()
    expect(user.page.locator(".tip:visible")).to_contain_text("curve: Transformer")


def test_a_link_and_a_saved_player_open_where_the_player_stood(visit, tmp_path):
    user = visit()
    page = user.open(model="date-attention")
    page.get_by_role("slider", name="Step").fill("-3")
    page.get_by_role("button", name="Look inside").click()
    page.locator(".picker .mosaic rect").nth(5).click()
    story, counter = (page.locator(part).inner_text() for part in (".story", ".counter"))
    link, before = user.copied_link(), (page.url, page.evaluate("history.length"))
    with page.expect_download() as download:
        user.menu("Share", "the player").click()
    download.value.save_as(tmp_path / "run.html")
    user.settle()
    assert (page.url, page.evaluate("history.length")) == before

    for address in (link, (tmp_path / "run.html").as_uri()):
        other = visit(address.rpartition("/")[0], motion="no-preference").page
        other.goto(address)
        expect(other.locator(".story")).to_have_text(story, use_inner_text=True)
        expect(other.get_by_role("button", name="Play", exact=True)).to_be_visible()
        expect(other.locator(".counter")).to_have_text(counter)
    page.goto(link)
    user.click("button", "Close")
    assert "look" not in parse_qs(urlparse(user.copied_link()).query)


def test_a_paused_player_does_not_outlive_its_lesson_step(visit):
    user = visit()
    page = user.open("lesson", lesson="vector.the-vector-is-the-message")
    opening = page.locator(".counter").inner_text()
    user.open("lesson", lesson="vector.from-encoder-to-decoder")
    page.get_by_role("slider", name="Step").fill("2")
    page.get_by_role("button", name="Look inside").click()
    page.locator(".options button").first.click()
    user.settle()
    page.locator(".st-key-question .primary").click()
    user.settle()
    expect(page.locator(".counter")).to_have_text(opening)
    expect(page.locator(".inside")).to_be_hidden()


def test_a_result_draws_in_a_notebook_and_saves_as_svg(visit, load, tmp_path):
    model, text = load("date-transformer"), "4 May 1776"
    trace = ex.decode(model, text)
    results = {
        "Leave one out": ex.attribute(model, trace),
        "after L1": ex.sweep(model, [("5 May 1776", text)], positions=True),
        "L1 feed-forward": ex.logit_lens(model, trace),
        "Decoder self": ex.head_costs(model, [(text, trace.text)]),
        "log p gained": ex.compare(model, load("date-gru"), text),
    }
    user = visit(tmp_path.as_uri())
    for label, result in results.items():
        user.page.set_content(result._repr_html_())
        frame = user.page.frame_locator("iframe")
        expect(frame.locator("main")).to_contain_text(label)
        with user.page.expect_download() as download:
            menu_item(frame.locator("main"), "Download as SVG").click()
        saved = Path(download.value.path()).read_text("utf-8")
        assert saved.startswith("<svg") and label in saved


def test_every_figure_draws_offline_in_a_notebook_and_saves_its_own_csv(visit, load, tmp_path):
    gru, text = load("date-gru"), "4 May 1776"
    trace, tokens = ex.decode(gru, text), ["a<b", "</script>"]
    gates = {name: values[0] for name, values in trace.encoder_gates.items()}
    units, axes = list(range(gates["state"].shape[1])), {"rows": "units", "columns": "tokens"}
    points = [{"series": tokens[1], "x": x, "y": x * x} for x in range(3)]
    figures = {
        "h": circuits.one_unit(trace, "encoder", 0, 2, 7),
        "L1 H3": gallery.heads(maps(ex.decode(load("date-transformer"), text), "cross")),
        "a<b": heatmaps.token_map(np.eye(2), tokens, tokens, ("down", "across"), (500, 300)),
        "</script>": curves.lines(points, {tokens[1]: "#123456"}, ("across", "up"), 200),
        "softmax": diagram.flow(gru.network.diagram(), "#123456"),
        "painted": boards.board([boards.Block([boards.heading("painted", tokens)])]),
        "⟨end⟩": tree.beam_tree(beam_tree(gru, text, 2, 1.0), "#123456"),
        "tokens": unit_maps.gate_maps(gru.sites, gates, trace.source_tokens, units, (0, 0), axes),
        "Encoder": player.figure(trace),
    }
    user = visit(tmp_path.as_uri())
    user.context.set_offline(True)
    for label, figure in figures.items():
        user.page.set_content(figure._repr_html_())
        frame = user.page.frame_locator("iframe")
        expect(frame.locator("main")).to_contain_text(label)
        if figure.script not in ("player", "tree"):  # theirs depend on the step
            with user.page.expect_download() as download:
                menu_item(frame.locator("main"), "Download as CSV").click()
            assert Path(download.value.path()).read_bytes().decode("utf-8-sig") == figure.csv()
            menu_item(frame.locator("main"), "Show as a table").click()
            wanted = list(csv.reader(io.StringIO(figure.csv())))[:1001]
            assert frame.locator("dialog table").evaluate(CELLS) == wanted
