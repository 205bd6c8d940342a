from itertools import permutations
from pathlib import Path

from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.tasks.sentences import Sentences


def output(page):
    return page.locator(".card.chosen .output")


def point_at_cell(user, x, row):
    """A table is a canvas that loads late, and it takes no click until it has been drawn."""
    user.settle()
    canvas = user.page.get_by_test_id("data-grid-canvas")
    expect(canvas.locator("td").first).to_be_attached()
    box = canvas.bounding_box()
    point = box["x"] + x % box["width"], box["y"] + 35 * (row + 1.5)
    user.page.mouse.move(*point, steps=3)
    user.settle()
    return point


def test_heads_switch_off_live_in_the_link_and_for_one_visitor_only(visit):
    user, other = visit(), visit()
    page = user.open()
    user.click("button", "Switch L1 H0 off")
    user.go("Attention heads")
    user.choose("kind", "Encoder self")
    user.click("button", "Switch L0 H3 off")
    edits = ["ablate layer=1 head=0 kind=cross", "ablate layer=0 head=3 kind=encoder"]
    assert user.link["edit"] == edits
    page.locator(".edit-bar summary").click()
    expect(page.locator(".comparison").get_by_text("change in log p")).to_be_visible()
    expect(other.open().locator(".head.off")).to_have_count(0)
    expect(other.open(edit=edits).locator(".head.off .name")).to_have_text("L1 H0 off")
    user.choose("model", "GRU")
    expect(page.locator(".notice")).to_contain_text("An edit was dropped")
    other.click("button", "Reset")
    expect(other.page.locator(".comparison")).to_have_count(0)
    assert "edit" not in other.link


def test_redirect_clamp_and_blend(visit, load):
    user = visit()
    page = user.open(model="date-attention", text="25 December 2017")
    user.edit("Redirect")
    user.click("button", "Point the day's steps at the year")
    edits = [ex.RedirectAttention(8, 14), ex.RedirectAttention(9, 15)]
    expect(output(page)).to_contain_text(
        ex.decode(load("date-attention"), "25 December 2017", edits=edits).text
    )
    expect(page.locator(".change mark").first).to_be_visible()

    user.open(model="date-gru", text="25 December 2017")
    user.edit("Gates")
    user.type("0-99", ".pane [name=units]")
    clamp = ex.ClampGate("encoder", "update", 0.0, units=range(100))
    expect(output(page)).to_contain_text(
        ex.decode(load("date-gru"), "25 December 2017", edits=[clamp]).text
    )
    assert user.link["edit"] == ["clamp side=encoder gate=update value=0.0 units=0-99"]

    user.open(model="date-gru", text="25 December 2017")
    pane = user.edit("Blend")
    user.type("4 July 1776", ".pane [name=other]")
    pane.get_by_role("slider").press("End")
    expect(output(page)).to_contain_text("1776-07-04")


def test_a_frozen_gru_is_still_described_as_a_gru(visit):
    user = visit()
    page = user.open(model="date-gru")
    user.edit("Gates")
    user.click("button", "Freeze the encoder")
    expect(page.locator(".change")).to_contain_text("2026-12-25 → ")
    expect(page.locator(".comparison")).to_be_hidden()
    expect(page.locator(".st-key-how-to-read")).to_contain_text("every row of the map is the same")
    expect(page.get_by_text("backwards")).to_have_count(0)
    user.open(model="date-sutskever")
    expect(page.locator(".st-key-how-to-read")).to_contain_text("read backwards")


def test_forcing_a_runner_up_or_a_typed_prefix(visit, load):
    user, text = visit(), "The house is blue."
    page = user.open(model="en-fr-attention", text=text)
    page.locator('.chip[data-step="0"]').click()
    page.locator(".candidate").nth(1).click()
    model = load("en-fr-attention")
    runner_up = ex.decode(model, text).candidates[0][1][0]
    expect(output(page)).to_have_text(ex.decode(model, text, prefix=[runner_up]).text)
    expect(page.locator(".chip.forced")).to_have_count(1)
    user.edit("Search")
    user.type("Ma maison", ".pane [data-send=prefix]")
    expect(output(page)).to_contain_text("Ma maison est")
    user.type("My tea is green.")
    expect(page.locator(".notice")).to_contain_text("was dropped")


def test_a_finished_hypothesis_opens_in_the_player(visit):
    page = visit().open("search", model="en-fr-transformer", text="You look tired tonight.")
    expect(page.locator(".node.finished")).to_have_count(4)
    third = page.locator("button.ending").nth(2)
    text = third.locator("span").first.inner_text()
    third.click()
    expect(output(page)).to_have_text(text)


def test_the_weight_reranks_candidates(visit):
    user = visit()
    page = user.open("search", model="date-gru")
    user.click("tab", "Score pairs")
    assert user.link["tab"] == ["score"]
    best = page.locator(".card.chosen .scored").first
    expect(best).to_have_text("20002060-01020-02050⟨end⟩00.00")
    page.get_by_label("Other system's score 2").fill("9")
    page.get_by_role("slider", name="Weight").press("End")
    expect(best).to_contain_text("→ 9.00")


def test_a_phrase_is_ranked_by_the_table_and_by_the_gru(visit):
    user = visit()
    page = user.open("search", model="date-gru", tab="score")
    user.click("button", "a white kitchen")
    expect(page.get_by_text("puts “une cuisine blanche” first")).to_be_visible()
    user.type("The bank")
    expect(page.locator(".board .cell").nth(3)).to_contain_text("la banque")
    user.type("a zorblat")
    expect(page.locator(".problem")).to_contain_text("no row for “zorblat”")
    page.get_by_label("Score candidates of my own").check()
    expect(page.locator(".card.chosen .scored").first).to_be_visible()


def test_an_upload_is_ranked_downloads_and_opens_in_the_player(visit):
    user = visit()
    page = user.open("search", model="date-gru")
    user.click("tab", "Run a file")
    rows = "Input;ISO\r\n1 May 2000;2000-05-01\r\n=1+1;2\r\n;lost\r\n1er août 2001;2001-08-01\r\n"
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": rows.encode("cp1252")}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".notice.list")).to_contain_text("Line 4")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    lines = Path(download.value.path()).read_text("utf-8-sig").splitlines()
    assert (len(lines), lines[1][:10]) == (4, "3,'=1+1,2,")
    assert any("1er août 2001,2001-08-01,2001-08-01,100.0" in line for line in lines)
    page.mouse.click(*point_at_cell(user, x=130, row=0), delay=50)
    expect(page.locator(".player")).to_be_visible()
    expect(page.locator(".bar .input input")).to_have_value("=1+1")
    user.go("Search and scoring")
    user.click("tab", "Run a file")
    user.click("button", "Remove mine.csv")
    expect(page.get_by_text("Until you upload a file")).to_be_visible()
    expect(page.locator("input[type=file]")).to_be_attached()


def test_a_file_is_run_with_the_length_penalty(visit, load):
    model = load("en-fr-transformer")
    texts = [" ".join(pair) for pair in permutations(Sentences().examples("search"), 2)]
    texts += [case.source for case in Sentences.hard_cases]
    short, long = (ex.translate(model, texts, beam=4, length_penalty=alpha) for alpha in (0, 3))
    text, wanted = next((t, b) for t, a, b in zip(texts, short, long, strict=True) if a != b)
    user = visit()
    page = user.open("search", model=model.name, beam=4, penalty=3, tab="file")
    file = {"name": "one.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_test_id("data-grid-canvas").locator("td").nth(2)).to_have_text(wanted)
    page.mouse.click(*point_at_cell(user, x=130, row=0), delay=50)
    expect(output(page)).to_have_text(wanted)


def test_an_upload_in_doubt_asks_for_its_columns_and_takes_an_encoding(visit):
    def pick(label, option):
        menu = page.get_by_role("combobox", name=label)
        menu.select_option(label=menu.locator("option", has_text=option).first.inner_text())
        user.settle()

    user = visit()
    page = user.open("search", model="date-gru", tab="file")
    rows = "s1,1 May 2000 г.,2000-05-01\ns2,2 May 2000,2000-05-02\n".encode("cp1251")
    page.locator("input[type=file]").set_input_files(
        {"name": "ids.csv", "mimeType": "text/csv", "buffer": rows}
    )
    expect(page.get_by_text("Choose the columns of ids.csv")).to_be_visible()
    pick("Input", "2")
    pick("Right output", "2")
    expect(page.locator(".problem")).to_contain_text("both the source and the target")
    pick("Right output", "3")
    expect(page.locator(".account")).to_contain_text("“1 May 2000 ã.” → “2000-05-01”")
    pick("Encoding", "Cyrillic (1251)")
    expect(page.locator(".account")).to_contain_text("“1 May 2000 г.” → “2000-05-01”")
    page.get_by_text("Line 1 is a header").click()
    expect(page.locator(".account")).to_contain_text("Rows: 1 used")
