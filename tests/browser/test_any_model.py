"""Sampling, languages and adding a model, on the page."""

import shutil

from playwright.sync_api import expect

import explorer_core as ex
from benchmarks.serving import serving

DATE = "25 December 2026"


def test_sampling_shows_its_cuts_and_ten_draws_that_a_link_repeats(visit, load):
    user, model = visit(), load("date-transformer")
    page = user.open("", model="date-transformer", text=DATE)
    pane = user.edit("Sampling")
    pane.get_by_label("Temperature").fill("3")
    user.settle()
    user.type("2", ".sampling [data-send=top_k]")
    assert [user.link[name] for name in ("temperature", "top_k", "seed")] == [["3.0"], ["2"], ["1"]]
    trace = ex.decode(model, DATE, temperature=3, top_k=2, seed=1)
    page.locator(".chip[data-step='0']").click()
    bars = page.locator(".next .candidate")
    expect(bars.nth(1)).to_contain_text(f"→ {100 * trace.chances[0, -1, 1]:.1f}%")
    expect(bars.nth(2)).to_contain_text("top-k")
    expect(bars.last).to_be_in_viewport(ratio=1)

    user.click("button", "Draw again")
    wanted = ex.translate(model, [DATE] * 10, temperature=3, top_k=2, seed=2)
    expect(page.locator(".draws button")).to_have_text(wanted)
    page.locator(".draws button").nth(6).click()
    user.settle()
    assert user.link["seed"] == ["8"]
    page.reload()
    expect(page.locator(".card.chosen")).to_contain_text(wanted[6])
    user.click("button", "Reset")
    assert "seed" not in user.link


def test_the_host_adds_folders_chooses_languages_and_compares(visit, tiny_folder, tmp_path):
    folders = [shutil.copytree(tiny_folder("m2m100"), tmp_path / name) for name in ("one", "two")]
    with serving() as server:
        user = visit(server.address)
        page = user.open("models")
        for typed in (tmp_path / "none", *folders):
            page.get_by_label("Add a model").fill(str(typed))
            user.click("button", "Add")
            said = "is listed for every visitor" if typed.exists() else "Nothing was added"
            expect(page.get_by_text(said)).to_be_visible()
        user.open("", model="two", text="a bed")
        page.get_by_label("into").select_option("hi")
        expect(page.locator(".chip[data-step='0']")).to_have_text("⟨hi⟩")
        user.settle()
        assert (user.link["source_language"], user.link["target_language"]) == (["en"], ["hi"])
        user.edit("Feed-forward")
        user.click("button", "decoder feed-forward L1 off")
        user.go("Attention heads")
        page.get_by_label("Compare with").select_option("one")
        user.settle()
        page.get_by_role("button", name="of its weight elsewhere").first.click()
        user.settle()
        assert user.link["head"][0].startswith("2.")  # the only layer above the edit


def test_the_costs_of_a_long_file_wait_for_a_press_and_stop_leaves_no_bar(visit):
    user = visit()
    page = user.open("attention", model="en-fr-transformer", tab="report", mode="file")
    content = "".join(f"I saw {n} houses.\tJ'ai vu {n} maisons.\n" for n in range(1500)).encode()
    file = {"name": "long.tsv", "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("on 1,500 inputs 32 times")).to_be_visible()
    user.settle()
    measure, bar = (
        page.get_by_role("button", name="Measure the heads"),
        page.get_by_text("Press Stop"),
    )
    for _ in range(2):
        measure.click()
        expect(bar).to_be_visible()
        page.get_by_role("button", name="Stop").click()
        expect(bar).to_be_hidden()
        user.settle()
