"""The lab, the Families page, the recurrent line and the pretrained models."""

from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.catalog.hub import store
from explorer_core.text.numbers import percent


def test_with_the_network_off_a_download_is_offered_and_its_failure_explained(visit, cold_server):
    user = visit(cold_server)  # of its own, since a server remembers a failed download
    page = user.open(model=store.T5)  # a link starts no download: a button does
    expect(page.locator(".problem")).to_have_count(0)
    user.click("button", "Download (242 MB)")
    expect(page.locator(".problem")).to_contain_text("offline")
    user.choose("task", "Dates")
    expect(page.locator(".card.chosen .output")).to_contain_text("2026-12-25")
    user.go("Transformer families")
    expect(page.get_by_text("Prefix-LM mask")).to_be_visible()


def test_one_run_trains_at_a_time_stops_on_leaving_and_is_shared(visit):
    ada, ben = visit(), visit()
    ada.open("lab", tab="train")
    ben.open("lab", tab="train")
    ada.page.get_by_role("button", name="Train", exact=True).click()
    expect(ada.page.locator(".card header b")).not_to_have_text("Healthy, step 0")
    ben.page.get_by_role("button", name="Train", exact=True).click()
    expect(ben.page.get_by_text("Waiting: this server")).to_be_visible()
    ben.page.get_by_role("button", name="Stop training").click()
    ada.go("Live decoding")
    ben.open("lab", tab="train")
    reached = ben.page.locator(".card header b").inner_text()
    assert reached not in ("Healthy, step 0", "Healthy, step 900")
    expect(ben.open("lab", tab="train").locator(".card header b")).to_have_text(reached)
    ben.page.get_by_role("slider", name="Training step").press("Home")
    expect(ben.page.locator(".card header b")).to_have_text("Healthy, step 0")


def test_teacher_forcing_shows_the_users_own_pair(visit, load):
    user = visit()
    page = user.open("lab", model="date-transformer", text="1 May 2000")
    user.type("2000-06", ".st-key-own-target input")
    expect(page.locator(".steps tr").nth(2)).to_contain_text("2000-06")
    rows = [row.split("\t")[1:] for row in page.locator(".steps tr").all_inner_texts()]
    assert rows[1][:9] == ["⟨start⟩", *"2000-06", "⟨end⟩"]
    assert rows[2][:9] == [*"2000-06", "⟨end⟩", "⟨pad⟩"]
    (scores,) = ex.score(load("date-transformer"), [("1 May 2000", "2000-06")])
    assert rows[4][6] == f"{-scores[6]:.2f}"
    hidden = page.locator(".st-key-plot-masks .js-plotly-plot").evaluate(
        "plot => plot._fullData[0].z.map(row => Array.from(row).lastIndexOf(1))"
    )
    assert hidden == [*range(9), 8, 8]  # the rows of padding still look, but at no padding
    expect(page.get_by_text("runs every step at once")).to_be_attached()
    user.open("lab", model="date-gru")
    expect(page.get_by_text("one after another")).to_be_attached()
    expect(page.get_by_text("at once")).to_have_count(0)


def test_the_three_families_run_on_their_real_models(visit, downloaded):
    from transformers import pipeline

    encoder, *_ = map(downloaded, (store.ENCODER, store.DECODER, store.T5))
    sentence, user = "The capital of Italy is [MASK].", visit()
    guess, *_ = pipeline("fill-mask", str(encoder))(sentence)
    page = user.open("families", sentence=sentence)
    outputs = page.locator(".card .output")
    expect(outputs.first).to_contain_text(f"{guess['token_str']} {percent(guess['score'])}")
    expect(outputs.last).to_contain_text("Italie")
    user.type("We study the history of France.", ".st-key-own-sentence input")
    expect(page.locator(".notice")).to_contain_text("guess “France”")
    expect(outputs.last).to_contain_text("France")
    expect(page.locator(".st-key-plot-cross-mask")).to_contain_text("keys: source")


def test_the_gates_page_shows_whichever_gates_a_model_declares(visit):
    user = visit()
    page = user.open("gates", model="date-sutskever", tab="units")
    names = page.locator(".worked > b")
    expect(names).to_have_text(["input", "forget", "output", "candidate", "cell", "state"])
    user.choose("model", "Elman")
    expect(names).to_have_text(["state"])
    expect(page.locator(".worked")).to_contain_text("tanh(Wx + Uh)")
    user.go("Context vectors")
    user.every_tab()


def test_t5_plays_with_all_its_heads_and_they_switch_off(visit, downloaded):
    downloaded(store.T5)
    user = visit()
    page = user.open()
    user.choose("task", "Pretrained")
    expect(page.locator(".card .output")).to_have_text("La maison est bleue.")
    expect(page.locator(".head")).to_have_count(48)
    expect(page.locator(".head-rows")).to_be_in_viewport(ratio=1)
    user.click("button", "Enlarge L5 H3")
    user.click("button", "Switch L5 H3 off")
    expect(page.locator(".comparison")).to_contain_text("change in log p")
    user.click("button", "Reset")
    user.menu("Examples", "summarize").click()
    expect(page.locator(".writing p")).to_contain_text("the")
    expect(page.locator(".card .output")).to_contain_text("library")


def test_a_pretrained_folder_of_the_hosts_works_on_every_page(visit, offline_server):
    user = visit(offline_server)
    page = user.open(model="my-bart", text="a bed")
    expect(page.locator(".notice")).to_contain_text("forced_bos_token_id")
    page.locator('.chip[data-step="0"]').click()
    expect(page.locator(".next footer")).to_contain_text("Overruled by forced_bos_token_id")
    page.locator(".st-key-words button").last.click()
    expect(page.locator(".bar .input textarea")).to_have_value("a <mask>")
    for title in ("Context vectors", "Attention heads", "Search and scoring", "Models"):
        user.go(title)
        user.every_tab()
