"""The Attention and Trace pages."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.catalog.hub import store

DATE, OTHER = "25 December 2026", "25 November 2026"
CUT_OFF = """formulas => formulas.filter((one) => {
  const own = one.getBoundingClientRect();
  const room = one.closest(".st-key-how-to-read").getBoundingClientRect();
  return own.left < room.left || own.right > room.right || own.bottom > room.bottom;
}).length"""


def numbers(page, board):
    texts = page.locator(f".st-key-board-{board} .cell:has(title) text").all_text_contents()
    return [float(text.replace("−", "-")) for text in texts]


def test_merging_words_keeps_the_picked_cell_and_explains_the_sum_and_the_zeros(visit, load):
    user, text = visit(), "That is unbelievably good."
    tokens = ex.decode(load("en-fr-transformer"), text).source_tokens
    link = {"head": "1.0", "column": len(tokens) - 4, "edit": "ablate layer=1 head=0"}
    page = user.open("attention", model="en-fr-transformer", text=text, step=0, **link)
    expect(page.locator(".worked")).to_contain_text("this head is off")
    for option in ("Merge pieces into words", "Hide special tokens"):
        page.get_by_text(option).click()
        user.settle()
        expect(page.get_by_text("← “unbelievably”")).to_be_visible()
    expect(page.locator(".worked")).to_contain_text("a column's pieces add")


def test_the_report_card_sorts_and_downloads_and_attribution_takes_any_head(visit, load):
    user, model = visit(), load("date-transformer")
    page = user.open("attention")
    labelled = [one.label for one in ex.findings(model).heads if one.kind == "cross"]
    expect(page.locator(".tile > small:not(:empty)")).to_contain_text(labelled)
    user.click("tab", "Which heads matter")
    costs = ex.head_costs(model, [(DATE, "2026-12-25")])
    for kind, wanted in costs.items():
        assert numbers(page, f"costs-{kind}") == pytest.approx(wanted.ravel(), abs=0.0051)
    page.get_by_text("Where each cross-attention head looks").click()
    user.click("button", "Cost, nats a token")
    with page.expect_download() as download:
        user.click("button", "Download CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    whole, losses = ex.decode(model, DATE), {}
    for layer, head in np.ndindex(2, 4):
        (off,) = ex.score(model, [(DATE, whole.text)], edits=[ex.AblateHead(layer, head)])
        losses[f"L{layer} H{head}"] = whole.log_probs.mean() - off.mean()
    listed = [float(row["Cost, nats a token"]) for row in rows]
    assert listed == sorted(listed, reverse=True)
    assert listed == pytest.approx([losses[row["head"]] for row in rows], abs=1e-4)
    expect(page.locator(".sortable td:first-child")).to_contain_text([row["head"] for row in rows])

    user.click("button", "Decoder self-attention L1 H2 costs")
    assert user.link["edit"] == ["ablate layer=1 head=2 kind=decoder"]
    user.click("button", "A file")
    pairs = [("3 June 1901", "1901-06-03"), ("9 May 2750", "2750-05-08")]
    content = "".join(f"{a}\t{b}\n" for a, b in pairs).encode()
    file = {"name": "pairs.tsv", "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".account")).to_contain_text("Rows: 2 used")
    user.settle()
    wanted = ex.head_costs(model, pairs)["cross"].ravel()
    assert numbers(page, "costs-cross") == pytest.approx(wanted, abs=0.0051)

    user.open("trace", tab="why")
    user.click("button", "Is attention the explanation?")
    before = page.get_by_text("Leave one out: ρ").inner_text()
    page.get_by_role("combobox", name="Head").select_option(label="L0 H1")
    expect(page.get_by_text("Leave one out: ρ")).not_to_have_text(before)


def test_another_model_is_compared_beside_the_chosen_head(visit, load):
    user = visit()
    page = user.open("attention", model="date-transformer", text=DATE, head="0.1")
    page.get_by_label("Compare with").select_option("date-attention")
    titles = [re.compile("^The outputs are the same"), "date-transformer:", "date-attention:"]
    expect(page.locator(".caption b")).to_have_text(titles)
    expect(page.locator(".caption").nth(1)).to_contain_text("L0 H1")
    expect(page.locator(".st-key-board-comparison")).to_contain_text("log p gained")
    change = ex.compare(load("date-transformer"), load("date-attention"), DATE).change
    assert numbers(page, "comparison") == pytest.approx(change, abs=0.0051)
    page.get_by_label("Mean over heads").check()
    expect(page.locator(".caption").nth(1)).to_contain_text("the mean over its heads")
    user.settle()
    page.go_back()
    expect(page.get_by_label("Mean over heads")).not_to_be_checked()
    user.settle()
    page.go_back()
    expect(page.get_by_label("Compare with")).to_have_value("")


def test_a_trace_shows_the_sweep_and_takes_named_tokens_and_a_file(visit, load):
    def wanted(pairs, *choice):
        return pytest.approx(100 * ex.sweep(model, pairs, *choice)["cross"].ravel(), abs=0.51)

    user, model = visit(), load("date-transformer")
    page = user.open("trace", model="date-gru")
    assert user.link["model"] == ["date-transformer"]
    assert numbers(page, "cross") == wanted([(OTHER, DATE)])
    expect(page.locator(".pairs b").nth(1)).to_have_text("2026-11-25")
    user.click("button", "Encoder self-attention L0 H2 restores")
    off = ex.decode(model, DATE, edits=[ex.AblateHead(0, 2, "encoder")]).text
    page.reload()
    expect(page.locator(".st-key-board-encoder .picked")).to_have_count(1)
    expect(page.locator(".pairs b").nth(2)).to_have_text(off)

    user.type(DATE, ".st-key-trace-controls .grows input")
    expect(page.locator(".problem")).to_contain_text("Both inputs give")
    user.type("7 May 1926", ".st-key-trace-controls .grows input")
    page.get_by_text("Name the two tokens", exact=True).click()
    for name, text in (("wanted", "0"), ("instead", "1"), ("after", "2026-")):
        page.locator(f"[name={name}]").fill(text)
    user.click("button", "Compare these")
    expect(page.locator(".hint")).to_contain_text("unequal length")
    assert numbers(page, "cross") == wanted([("7 May 1926", DATE)], ("0", "1"), "2026-")

    user.click("button", "Use the first difference")
    user.click("button", "A file of pairs")
    pairs = [("3 June 1901", "3 July 1901"), ("9 May 2750", "8 May 2750")]
    rows = [("male", "female"), *pairs, ("1 May 2000", "May 1, 2000")]
    rows = "".join(f"{a}\t{b}\n" for a, b in rows)
    file = {"name": "pairs.tsv", "mimeType": "text/plain", "buffer": rows.encode()}
    page.locator("input[type=file]").set_input_files(file)
    user.click("button", "It is a header")
    expect(page.get_by_text("Line 4 is left out")).to_be_visible()
    expect(page.locator(".account")).to_contain_text("Rows: 2 used, 1 left out")
    expect(page.get_by_text("pooled over 2 pairs")).to_be_visible()
    user.settle()
    assert numbers(page, "cross") == wanted(pairs)


def test_t5s_task_is_added_to_the_other_input_and_asked_for_in_a_file(visit, downloaded):
    downloaded(store.T5)
    user = visit()
    page = user.open("trace", model=store.T5, other="The singer lost her keys.")
    expect(page.get_by_text("is read after “translate English to French:”")).to_be_visible()
    user.open("search", model=store.T5, tab="file")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"The house is blue."}
    page.locator("input[type=file]").set_input_files(file)
    user.click("button", "translate English to French")
    output = page.get_by_test_id("data-grid-canvas").locator("td").nth(2)
    expect(output).to_have_text("La maison est bleue.")


@pytest.mark.parametrize("name", ["en-fr-transformer", store.T5])
def test_a_trace_opens_on_heads_that_turn_the_output(visit, downloaded, name):
    if name == store.T5:
        downloaded(name)
    page = visit().open("trace", model=name)
    own, patched, *_ = page.locator(".pairs b").all_inner_texts()
    assert own != patched and not page.locator(".problem").count()


def test_layers_and_contrasts_are_the_models_own(visit, load):
    user, model = visit(), load("date-transformer")
    page, trace = user.open("trace", tab="layers"), ex.decode(model, DATE)
    stopped = [ex.decode(model, DATE, edits=[ex.StopEncoder(n)]).text for n in range(2)]
    expect(page.locator(".pairs b")).to_have_text(stopped)
    guesses = [step[0][0] for stage in ex.logit_lens(model, trace).guesses for step in stage]
    cells = page.locator(".board .cell:has(title) text")
    expect(cells).to_have_text([guess.strip() or "␣" for guess in guesses])

    user.click("tab", "Why this token?")
    page.locator(".written button").nth(9).click()
    user.settle()
    user.type("8", ".foils input")
    assert (user.link["step"], user.link["foil"]) == (["9"], ["8"])
    falls = ex.attribute(model, trace, contrast="8")["leave_one_out"][9, :-1]
    notes = page.locator(".board .cell:has(title) text:last-of-type").all_text_contents()
    shown = [float(note.replace("−", "-")) for note in notes[: len(falls)]]
    assert shown == pytest.approx(falls, abs=0.051)


@pytest.mark.parametrize(
    ("path", "model", "departure"),
    [
        ("gates", "date-lstm", "Gers et al."),
        ("context", "date-gru", None),
        ("attention", "date-attention", "has no W′y"),
        ("trace", "date-transformer", "base 1000"),
    ],
)
def test_every_formula_is_whole_and_stands_by_its_departures(visit, path, model, departure):
    user, beside = visit(), ""
    page = user.open(path, model=model)
    for tab in page.get_by_test_id("stMain").get_by_role("tab").all():
        tab.click()
        user.settle()
        user.unfold_method()
        formulas = page.locator(".st-key-how-to-read .katex-display .katex-html > *")
        expect(formulas.first).to_be_visible()
        assert formulas.evaluate_all(CUT_OFF) == 0
        beside += page.locator(".st-key-how-to-read").inner_text()
    assert (departure or "Unlike the paper") in beside
