import csv

import pytest
from drivers import menu_item
from playwright.sync_api import expect
from scipy.spatial.distance import cosine

import explorer_core as ex
from explorer_core.decoding.edit_syntax import parse_edit

FROZEN = "clamp side=encoder gate=update value=0 units=0-99"


def downloaded_rows(page, place):
    with page.expect_download() as download:
        menu_item(page.locator(place), "Download as CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_dates_point_to_sentences_where_the_diamond_and_the_cards_grow(visit, load):
    def own_lengths():
        rows = downloaded_rows(page, ".st-key-curves-similarity")
        return {row["source length in words"] for row in rows if row["drawn as"] == "your input"}

    user = visit()
    page = user.open("context", model="date-gru")
    user.click("button", "See it fail on sentences")
    expect(page.get_by_text("can be read from c")).to_be_visible()
    expect(page.locator(".card .glossed[data-gloss=house]").first).to_be_visible()
    (before,) = own_lengths()
    page.locator(".st-key-longer").get_by_role("slider").press("ArrowRight")
    user.settle()
    (after,) = own_lengths()
    assert int(after) > int(before)
    expect(page.get_by_text(f"{after} words:")).to_be_visible()

    user.open("context", model="en-fr-gru", added=1, edit=FROZEN)
    text = page.locator(".caption", has_text=" words:").inner_text().partition(": ")[2]
    edited = ex.decode(load("en-fr-gru"), text, edits=[parse_edit(FROZEN)]).text
    expect(page.locator(".card", has_text="GRU, edited").locator("p").first).to_have_text(edited)


def test_the_summary_is_read_out_and_then_steered(visit, load):
    user, text = visit(), "17 March 1843"
    page = user.open("context", model="date-gru", text=text, tab="summary")
    last = [row for row in downloaded_rows(page, ".board") if row["column"] == str(len(text))]
    assert [row["text"] for row in last[1:]] == ["17", "03", "1843"]

    user.click("tab", "Arithmetic on c")
    expect(page.locator(".result b")).to_have_text(["1843-03-17", "1843-07-17"])
    user.type("10 March 2950", ".st-key-shift-texts input >> nth=0")
    page.get_by_role("slider", name="How much").fill("1.4")
    user.settle()
    shift = ex.ShiftContext("10 March 2950", "10 March 1950", 1.4)
    wanted = ex.decode(load("date-gru"), text, edits=[shift]).text
    page.reload()
    expect(page.locator(".result b").last).to_have_text(wanted)
    expect(page.locator('.amounts [aria-pressed="true"] b')).to_have_text(wanted)
    user.click("button", "Keep as an edit")
    assert list(map(parse_edit, user.link["edit"])) == [shift]
    expect(page.locator(".result b")).to_have_text(["1843-03-17", wanted])


def test_own_lines_keep_their_numbers_follow_edits_and_outlive_a_reload(visit, load):
    user, long = visit(), "Wednesday, the twenty-third of September 1846"
    page = user.open("context", model="date-gru", text="1 May 2000", mode="lines", edit=FROZEN)
    page.locator("textarea").fill(f"4 July 1776\n\n{long}")
    page.locator("textarea").press("Control+Enter")
    user.settle()
    page.reload()
    expect(page.locator("textarea")).to_have_value(f"4 July 1776\n\n{long}")
    cell = page.locator(".board .cell", has_text=f"(1) 4 July 1776\n(3) {long}")
    first, second = (
        ex.decode(load("date-gru"), text, edits=[parse_edit(FROZEN)]).contexts[0]
        for text in ("4 July 1776", long)
    )
    shown = float(cell.locator("text").text_content().replace("−", "-"))
    assert shown == pytest.approx(1 - cosine(first, second), abs=0.0051)
