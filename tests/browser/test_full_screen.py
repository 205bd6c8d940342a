"""Each kind of figure fills the screen, in large type, and still answers."""

import re

import pytest
from drivers import menu_item
from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.figures import player

FULL = "[data-full-screen]"
LEAST_TYPE = 18  # pixels on a screen of 720: a fortieth of its height
# The type's size as it is on the screen, whatever has scaled it.
TYPE_SIZE = """node => parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM
    ? Math.hypot(node.getScreenCTM().a, node.getScreenCTM().b)
    : node.getBoundingClientRect().width / node.offsetWidth)"""


def assert_large(page, label):
    figure = page.locator(FULL)
    box = figure.bounding_box()
    assert list(box.values()) == pytest.approx([0, 0, 1280, 720], abs=1)
    expect(figure.locator(label).last).to_be_in_viewport(ratio=0.99)
    assert figure.locator(label).last.evaluate(TYPE_SIZE) >= LEAST_TYPE


def from_the_menu(page, name):
    page.get_by_label("Full screen, speed and downloads").click()
    page.get_by_role("button", name=name).click()


def test_the_player_shows_its_network_its_inside_and_its_maps_and_outlives_an_edit(visit):
    user = visit()
    page = user.open(model="date-transformer", step=6)
    usual = page.locator(".panels").bounding_box()
    from_the_menu(page, "Show the network full screen")
    expect(page.locator(".panels")).to_be_hidden()
    page.wait_for_function("document.fullscreenElement")
    assert_large(page, ".chip.now")
    expect(page.get_by_role("button", name="Watch the GRU fail")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    page.locator('.decoder [data-column="6"] .cell.now').click()
    assert_large(page, '.sublayer.cross[data-layer="0"] .guess .token')
    page.get_by_role("button", name="Close").click()

    from_the_menu(page, "Show full screen")
    page.get_by_role("button", name="Switch L0 H1 off").click()
    expect(page.locator(".full.of-maps .head.off")).to_have_count(1)
    assert_large(page, ".column-label")
    page.get_by_role("button", name="Switch L0 H1 on").click()
    expect(page.locator(".head.off")).to_have_count(0)

    page.keyboard.press("Escape")
    user.settle()
    expect(page.locator(".player.full")).to_have_count(0)
    assert page.locator(".panels").bounding_box() == pytest.approx(usual, abs=1)
    assert not page.evaluate("document.fullscreenElement")


def test_a_heatmap_picks_the_cell_that_is_clicked_and_goes_back_to_its_size(visit):
    user = visit()
    page = user.open("attention", model="date-transformer", text="4 May 1776")
    plot = page.locator(".st-key-plot-head")
    usual = plot.locator(".main-svg").first.get_attribute("height")
    menu_item(plot, "Show full screen").click()
    expect(plot.locator(".main-svg").first).not_to_have_attribute("height", usual)
    assert_large(page, ".xtick text")
    area = plot.locator(".nsewdrag").bounding_box()
    x, y = area["x"] + area["width"] * 7.5 / 11, area["y"] + area["height"] * 2.5 / 11
    page.mouse.move(x, y, steps=3)
    expect(plot.locator(".hovertext")).to_be_visible()
    page.mouse.click(x, y)
    expect(page).to_have_url(re.compile("step=2&column=7"))
    page.get_by_role("button", name="Leave full screen").click()
    expect(plot.locator(".main-svg").first).to_have_attribute("height", usual)
    expect(plot.get_by_label("and downloads")).to_be_focused()


@pytest.mark.parametrize(
    ("path", "figures"),
    [
        ("context", {".st-key-curves-quality": ".role-axis-title text"}),
        ("gates", {".board": ".name", ".lone-circuit": ".number"}),
    ],
)
def test_charts_painted_text_and_circuits_are_whole_and_large(visit, path, figures):
    page = visit().open(path, model="date-gru", text="4 May 1776")
    for figure, label in figures.items():
        menu_item(page.locator(figure).first, "Show full screen").click()
        assert_large(page, label)
        expect(page.locator(f"{FULL} svg:has({label})").first).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("Escape")
        expect(page.locator(FULL)).to_have_count(0)


def test_a_downloaded_player_goes_full_screen_too(visit, load, tmp_path):
    file = tmp_path / "run.html"
    file.write_text(player.figure(ex.decode(load("date-gru"), "4 May 1776")).html(), "utf-8")
    page = visit(tmp_path.as_uri()).page
    page.goto(file.as_uri())
    from_the_menu(page, "Show the network full screen")
    page.locator(".full .decoder .cell.now").click()
    assert_large(page, '[data-wire="state"] .number')
