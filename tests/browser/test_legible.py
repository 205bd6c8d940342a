"""By keyboard alone, and on large, short and narrow screens. ``test_pages.py`` runs axe-core."""

import accessibility
import pytest
from drivers import menu_item
from playwright.sync_api import expect

STOPS = """grid => [...grid.querySelectorAll("button, [role=button]")]
  .filter(one => one.tabIndex === 0).length"""
SCROLLS = "node => node.scrollWidth > node.clientWidth + 1"


def test_space_plays_after_any_click_and_a_step_is_announced(visit):
    user = visit()
    page = user.open(step=2)
    for name in ("Next step", "Enlarge L0 H2", "Look inside"):
        user.click("button", name)
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(page.locator(".inside")).to_be_visible()  # Space did not press its button again
    user.check_accessibility()
    page.get_by_role("slider", name="Step").fill("4")
    page.keyboard.press("ArrowRight")
    said = page.locator(".narration").inner_text()
    expect(page.locator(".transport").get_by_role("status")).to_contain_text(
        f"step 5 of 0–10. {said}"
    )
    assert said.endswith("writes “1”.")
    assert page.locator(".head-rows").evaluate(STOPS) == 1
    page.locator(".bar .input input").press("Space")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_a_grid_is_one_tab_stop_with_arrow_keys(visit):
    user = visit()
    page = user.open("attention", step=5, column=5)
    assert page.locator(".tiles").evaluate(STOPS) == 1
    page.get_by_label("Enlarge L1 H1").focus()
    page.keyboard.press("Home")
    expect(page.get_by_label("Switch L0 H0 off")).to_be_focused()
    page.locator(".st-key-plot-head .plot-scroller").focus()
    for key in ("ArrowDown", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
        user.settle()
    assert (user.link["step"], user.link["column"]) == (["6"], ["3"])

    user.go("Gates")
    assert page.locator(".board-sheet").evaluate(STOPS) == 1
    page.get_by_label("The state after token 5, “c”, of your input").focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    cell = page.get_by_label("The update gate at token 6, “e”, of your input")
    expect(cell).to_be_focused()
    page.keyboard.press("Enter")
    user.settle()
    assert user.link["shut"][0].startswith("update.0.")
    expect(cell).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".board").get_by_label("and downloads")).to_be_focused()

    for title, tab, grid in (
        ("Context vectors", "Length", ".texts"),
        ("Trace a fact", "Why this token?", ".written"),
    ):
        user.go(title)
        user.click("tab", tab)
        assert page.locator(grid).evaluate(STOPS) == 1


def test_the_page_grows_with_a_large_window_and_clicks_still_land(visit):
    user = visit()
    page = user.open()
    small = page.locator(".panels").bounding_box()
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function("window.seq2seqPlayer.room < 300")
    expect(page.locator(".panels")).to_be_in_viewport(ratio=1)
    grown = {side: 1.5 * length for side, length in small.items()}
    assert page.locator(".panels").bounding_box() == pytest.approx(grown, abs=3)

    user.go("Attention heads")
    user.click_cell("head", 14.5 / 17, 2.5 / 11)
    assert (user.link["step"], user.link["column"]) == (["2"], ["14"])
    menu_item(page.locator(".st-key-plot-head"), "Show full screen").click()
    box = page.locator("[data-full-screen]").bounding_box()
    assert list(box.values()) == pytest.approx([0, 0, 1920, 1080], abs=1)
    page.keyboard.press("Escape")

    user.open("search", tab="file")
    table = page.get_by_test_id("stDataFrame").locator("canvas").first
    box = table.bounding_box()
    assert box["x"] + box["width"] <= 1920
    page.mouse.click(box["x"] + 300, box["y"] + box["height"] * 1.5 / 8)
    expect(page.locator(".player")).to_be_visible()
    expect(page.locator(".bar .input input")).to_have_value("Christmas Day 2026")


def test_the_answer_is_in_view_on_a_laptop_and_whole_on_a_phone(visit):
    user = visit()
    page = user.open("gates", model="date-lstm")
    expect(page.locator(".circuit")).to_be_in_viewport(ratio=0.99)
    user.open("lesson")
    assert not page.locator(".lane.encoder > div").evaluate(SCROLLS)
    page.set_viewport_size({"width": 1366, "height": 630})
    for path, answer in (("gates", ".circuit"), ("attention", ".plot"), ("", ".panels")):
        expect(user.open(path).locator(answer)).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 390, "height": 844})
    for path, tab in (("trace", "layers"), ("context", "summary"), ("gates", "named")):
        user.open(path, tab=tab, text="25 December 2026")
        assert not page.locator(".board-sheet").evaluate(SCROLLS)
        expect(page.locator(".caption > b").first).to_be_in_viewport(ratio=1)
        assert accessibility.small_type(page) == []
