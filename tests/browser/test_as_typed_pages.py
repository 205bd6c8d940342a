"""What is typed on a page is what the model reads."""

from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.catalog.hub import store
from explorer_core.tasks.pretrained import T5_PREFIX


def test_shift_and_enter_puts_a_line_break_in_a_pretrained_models_input(visit, offline_server):
    user = visit(offline_server)
    page = user.open(model="my-bart", text="a")
    box = page.locator(".bar .input textarea")
    for key in ("End", "Shift+Enter", "b", "Enter"):
        box.press(key)
    user.settle()
    assert user.link["text"] == ["a\nb"]
    page.reload()
    expect(box).to_have_value("a\nb")
    expect(page.get_by_text("↵", exact=True).first).to_be_attached()


def test_a_typed_rival_is_spaced_as_the_step_is(visit, load):
    user, text = visit(), "The old woman is tired because she worked all night."
    page = user.open("trace", model="en-fr-transformer", text=text)
    user.click("tab", "Why this token?")
    page.locator(".written").get_by_role("button", name="elle", exact=True).click()
    user.settle()
    model = load("en-fr-transformer")
    trace = ex.decode(model, text)
    step = trace.output_tokens.index("elle")

    def lead(rival):
        forced = ex.decode(model, text, prefix=[*trace.output_tokens[:step], rival])
        return f"“elle” leads “on” by {trace.log_probs[step] - forced.log_probs[step]:.1f} logits"

    assert lead("on") != lead(" on")
    for typed, shown in [
        ("on", lead("on")),
        (" on", lead(" on")),
        ("anticonstitutionnellement", "its first piece stands in"),
    ]:
        user.type(typed, ".foils input")
        expect(page.get_by_text(shown)).to_be_visible()


def test_the_other_input_is_read_after_t5s_prefix(visit, downloaded):
    downloaded(store.T5)
    text, other = f"{T5_PREFIX}The singer lost his keys.", "The singer lost her keys."
    page = visit().open("trace", model=store.T5, text=text, other=other)
    expect(page.get_by_text(f"read after “{T5_PREFIX.strip()}”, as yours is")).to_be_visible()
    expect(page.get_by_text("“La” against “Le” at the start")).to_be_visible()


def test_a_links_unfit_part_gets_a_notice_that_stays(visit):
    user = visit()
    for part, link in [
        ("head", {"head": "99999"}),
        ("tab", {"tab": "abc"}),
        ("sort", {"tab": "report", "sort": "99"}),
    ]:
        page = user.open("attention", model="date-transformer", **link)
        user.settle()
        said = "has no tab “abc”" if part == "tab" else f"The link's “{part}” does not fit"
        assert page.get_by_text(said).count() == 1, part
