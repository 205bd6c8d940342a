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


def test_context_opens_on_texts_that_grow_alike_to_the_gru_alone(visit, load):
    user = visit()
    page = user.open("context")
    expect(page.locator(".similarity")).to_be_in_viewport(ratio=1)
    expect(page.locator(".longer .caption")).to_contain_text("more alike the texts look to the GRU")
    expect(page.locator(".card", has_text="GRU").locator(".lost")).to_be_visible()
    page.get_by_role("slider", name="Sentences added").fill("2")
    page.locator(".texts button").nth(3).click()
    user.settle()
    rows = downloaded_rows(page, ".similarity")
    for panel, name in enumerate(("en-fr-gru", "en-fr-attention", "en-fr-transformer")):
        pairs = rows[28 * panel : 28 * panel + 28]
        best = max(pairs, key=lambda row: float(row["cosine"]))
        a, b = (ex.decode(load(name), best[side]).contexts[0] for side in ("text", "other text"))
        shown = page.locator(".similarity section").nth(panel)
        expect(shown.locator(".most")).to_have_text(f"{1 - cosine(a, b):.2f}")
    text = page.locator(".whole").inner_text().removeprefix("Text 3: ")
    assert text.count(".") == 3
    written = ex.translate(load("en-fr-attention"), [text])[0]
    expect(page.locator(".card", has_text="Attention")).to_contain_text(written)

    page.get_by_role("button", name="cosine").first.click()
    expect(page.get_by_text("point the same way")).to_be_visible()
    user.choose("What to show", "Twins, one word apart")
    expect(page.locator(".texts button").first.locator("mark")).to_have_text("house")


def test_a_lone_sentence_is_not_compared_with_itself_and_an_edit_shows(visit, load):
    page = visit().open("context", model="en-fr-gru", added=0, edit=FROZEN)
    edited = ex.decode(load("en-fr-gru"), "The house is blue.", edits=[parse_edit(FROZEN)]).text
    expect(page.locator(".card", has_text="GRU, edited").locator("p").last).to_have_text(edited)
    expect(page.locator(".card", has_text="keeps")).to_have_count(0)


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
    user.own_lines(model="date-gru", text="1 May 2000", edit=FROZEN).fill(f"4 July 1776\n\n{long}")
    page = user.page
    page.locator("textarea").press("Control+Enter")
    user.settle()
    page.reload()
    expect(page.locator("textarea")).to_have_value(f"4 July 1776\n\n{long}")
    cell = page.locator(".similarity section").first.locator('[title^="1 and 3:"]')
    first, second = (
        ex.decode(load("date-gru"), text, edits=[parse_edit(FROZEN)]).contexts[0]
        for text in ("4 July 1776", long)
    )
    shown = float(cell.text_content().replace("−", "-"))
    assert shown == pytest.approx(1 - cosine(first, second), abs=0.0051)
