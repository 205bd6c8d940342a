"""Links, downloads, and the player away from the server."""

import csv
import io
from pathlib import Path
from urllib.parse import parse_qs, urlparse
from xml.etree import ElementTree

import pytest
from drivers import menu_item
from PIL import Image
from playwright.sync_api import expect

import explorer_core as ex

HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> $5"


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def test_a_copied_link_restores_the_whole_view_on_a_cold_server(visit, cold_server):
    user, edit = visit(), "ablate layer=0 head=1 kind=cross"
    page = user.open(model="en-fr-transformer", text="Tea & cake #1?", beam=3, edit=edit)
    user.click("button", "Enlarge L0 H3")
    page.get_by_role("slider", name="Step").fill("2")
    expect(page.locator(".counter")).to_contain_text("step 2 ")
    shown = page.locator(".map").inner_text()
    link = urlparse(user.copied_link())
    assert parse_qs(link.query)["beam"] == ["3"]

    other = visit(cold_server, motion="no-preference")
    page = other.open(**parse_qs(link.query))
    page.wait_for_timeout(800)  # long enough for a player that had started to move on
    expect(page.locator(".map")).to_have_text(shown, use_inner_text=True)
    expect(page.locator(".counter")).to_contain_text("step 2 ")
    expect(page.locator(".head.off .name")).to_have_text("L0 H1 off")


def test_a_link_holds_the_attention_pages_choices_or_says_why_not(visit):
    user = visit()
    page = user.open("attention", kind="encoder", head="1.3", step=4, column=7)
    worked = page.locator(".worked").inner_text()
    assert "L1 H3" in page.locator(".tile.chosen").inner_text()
    page.goto(user.copied_link())
    expect(page.locator(".worked")).to_have_text(worked, use_inner_text=True)
    user.open(head="9.9", step="last")
    for part in ("“step”", "“head”"):
        expect(page.locator(".notice", has_text=part)).to_have_count(1)
    user.type("東京 " * 450)
    expect(page.locator(".notice").first).to_contain_text("too long for a link")


@pytest.mark.parametrize(
    ("path", "query", "figure", "label"),
    [
        ("", {"model": "date-attention"}, ".transport", "="),
        ("attention", {}, ".gallery", "L1 H3"),
        ("attention", {}, ".st-key-plot-head", "source token"),
        ("search", {}, ".transport", "⟨end⟩"),
        ("models", {}, ".st-key-diagram-diagram", "softmax"),
        ("models", {}, ".st-key-curves-learning", "Transformer"),
    ],
)
def test_each_kind_of_figure_downloads_three_ways(visit, path, query, figure, label):
    page = visit().open(path, text="=1 May <b>", **query)
    if path == "models":
        expect(page.locator(f"{figure} svg text").first).to_be_visible()
    svg, png, numbers = (
        downloaded(page, menu_item(page.locator(figure), f"Download as {kind}"))
        for kind in ("SVG", "PNG", "CSV")
    )
    assert label in "".join(ElementTree.fromstring(svg).itertext())
    picture = Image.open(io.BytesIO(png))
    assert picture.width > 500 and len(picture.getcolors(1 << 24)) > 50
    head, *rows = csv.reader(io.StringIO(numbers.decode("utf-8-sig")))
    assert len(rows) > 3 and {len(row) for row in rows} == {len(head)}
    assert not any(cell.startswith("=") and cell != "=" for row in rows for cell in row)
    menu_item(page.locator(figure), "Show as a table").click()
    expect(page.locator("dialog th")).to_have_text(head)
    expect(page.locator("dialog tbody tr")).to_have_count(min(len(rows), 1000))
    expect(page.locator("dialog tbody tr").first.locator("td")).to_have_text(rows[0])


@pytest.mark.parametrize(
    ("path", "figure"), [("", ".transport"), ("attention", ".st-key-plot-head")]
)
def test_every_export_of_an_edited_run_says_so(visit, path, figure):
    page = visit().open(path, edit="ablate layer=0 head=1", prefix="19")
    changes = "cross-attention L0 H1 off; forced start “19”"
    files = {}
    for kind in ("SVG", "PNG", "CSV"):
        with page.expect_download() as download:
            menu_item(page.locator(figure), f"Download as {kind}").click()
        assert download.value.suggested_filename.endswith(f"-edited.{kind.lower()}")
        files[kind] = Path(download.value.path()).read_bytes()
    drawing = ElementTree.fromstring(files["SVG"])
    footnote = " ".join(node.text for node in drawing if node.tag.endswith("text"))
    assert footnote == f"Edited: {changes}."
    assert Image.open(io.BytesIO(files["PNG"])).height == 2 * float(drawing.get("height"))
    rows = csv.DictReader(io.StringIO(files["CSV"].decode("utf-8-sig")))
    assert {row["changes"] for row in rows} == {changes}


def test_the_networks_picture_holds_its_tokens(visit):
    page = visit().open(model="en-fr-attention", text="the cat")
    page.get_by_label("Speed and downloads").click()
    svg = downloaded(page, page.get_by_label("Download the network as SVG"))
    assert {"the", "cat", "⟨start⟩"} <= set(ElementTree.fromstring(svg).itertext())


def test_the_players_csv_holds_the_enlarged_heads_exact_weights(visit, load):
    user = visit()
    page = user.open()
    user.click("button", "Enlarge L0 H2")
    page.get_by_label("Speed and downloads").click()
    text = downloaded(page, page.get_by_role("button", name="Download as CSV")).decode("utf-8-sig")
    weights = ex.decode(load("date-transformer"), "25 December 2026").cross_attention[0, 2]
    found = [float(row["weight"]) for row in csv.DictReader(io.StringIO(text))]
    assert found == pytest.approx(weights.ravel(), abs=1e-5)


def test_a_downloaded_run_plays_offline_and_reopens_in_python(visit, tmp_path):
    user = visit()
    page = user.open(model="en-fr-transformer", text=HOSTILE, edit="ablate layer=0 head=0")
    page.get_by_role("button", name="Enlarge L0 H2").click()
    for name, label in (("run.html", "the player"), ("run.json", "the trace")):
        (tmp_path / name).write_bytes(downloaded(page, user.menu("Share", label)))
    trace = ex.load_trace(tmp_path / "run.json")
    assert (trace.source, trace.edits) == (HOSTILE, ["cross-attention L0 H0 off"])
    output = [token.strip() or "␣" for token in trace.output_tokens]
    expect(page.locator(".chip[data-step]")).to_have_text(output)

    offline = visit(tmp_path.as_uri())
    offline.context.set_offline(True)
    offline.page.goto(f"{offline.address}/run.html")
    expect(offline.page.locator("p").first).to_contain_text(HOSTILE)
    expect(offline.page.locator("body > ul")).to_contain_text("Edited: cross-attention L0 H0 off")
    expect(offline.page.locator(".map header")).to_contain_text("L0 H2")
    expect(offline.page.locator(".chip[data-step]")).to_have_text(output)
    offline.page.locator('.chip[data-step="0"]').click()
    offline.page.keyboard.press("ArrowRight")
    expect(offline.page.locator(".chip.now")).to_have_text(output[1])

    offline.page.set_content(trace._repr_html_() * 2)  # as a notebook shows two cells
    first, second = (offline.page.frame_locator("iframe").nth(n) for n in (0, 1))
    first.locator('.chip[data-step="0"]').click()
    expect(first.locator(".chip.now")).to_have_text(output[0])
    expect(second.locator(".chip.now")).to_have_text(output[-1])


def test_the_player_works_by_keyboard_alone(visit):
    user = visit()
    page = user.open()

    def tab_to(name):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.get_by_role("button", name=name).first.evaluate(
                "node => node.matches(':focus')"
            ):
                return
        pytest.fail(f"Tab never reached {name}")

    tab_to("Next step")
    for key in ("Home", "Enter", "Enter", "ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".counter")).to_contain_text("step 1 ")
    expect(page.locator(".map header")).to_contain_text("L1 H1")
    tab_to("Switch L0 H0 off")
    page.keyboard.press("Enter")
    expect(page.locator(".head.off .name")).to_have_text("L0 H0 off")


def test_nothing_overflows_a_phone(visit):
    user = visit()
    user.page.set_viewport_size({"width": 390, "height": 800})
    for path in ("", "lesson", "attention", "models"):
        main = user.open(path).get_by_test_id("stMain")
        assert main.evaluate("node => node.scrollWidth") <= 390
    chart = main.locator(".st-key-curves-learning")
    drawn, buttons = (chart.locator(part).bounding_box() for part in ("svg.marks", ".exports"))
    assert buttons["y"] >= drawn["y"] + drawn["height"] - 1  # clear of the axis's title
