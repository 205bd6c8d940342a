"""What a newcomer meets on a projector."""

import pytest
from playwright.sync_api import expect
from sacrebleu import sentence_chrf

import explorer_core as ex

CONTROLS = "a[href], button, input, select, textarea, summary, [role=button]"
TOKENS_AND_HEADS = ".candidate, .heads *"
IN_SIGHT = """(all, aside) => all.filter(one => {
    const { x, y, width, height } = one.getBoundingClientRect();
    const onTop = one.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
    return one.contains(onTop) && !one.matches(aside);
}).map(one => one.ariaLabel ?? one.innerText)"""
FRENCH = (
    "Ma sœur a acheté une petite maison près de la rivière. Elle a peint la cuisine en jaune. "
    "Ses enfants jouent dans le jardin, et le chien dort toute la journée."
)
HOVERED = """words => words.map((word) => {
  word.dispatchEvent(new PointerEvent("pointerover", { bubbles: true }));
  return Number(word.title);
})"""


def assert_above_the_fold(page, panels):
    expect(page.locator(".panels > :visible")).to_have_count(panels)
    for part in page.locator(".panels > :visible, .head .name, .candidate").all():
        expect(part).to_be_in_viewport(ratio=0.98)


def test_few_controls_show_and_one_click_makes_the_gru_fail(visit):
    user = visit()
    page = user.open()
    shown = page.locator(CONTROLS).evaluate_all(IN_SIGHT, TOKENS_AND_HEADS)
    assert 15 < len(shown) <= 25, shown
    assert_above_the_fold(page, 3)

    user.click("button", "Watch the GRU fail")
    expect(page.locator(".card.chosen")).to_contain_text("GRU encoder")
    outputs = page.locator(".card .output").all_text_contents()
    gru, *others = (sentence_chrf(output, [FRENCH]).score for output in outputs)
    assert gru < min(others) - 15, outputs
    assert_above_the_fold(page, 3)
    user.choose("model", "Transformer")
    assert_above_the_fold(page, 3)


def test_on_a_phone_a_cut_output_has_a_shadow_and_the_rows_names_stand_apart(visit):
    user = visit()
    user.page.set_viewport_size({"width": 390, "height": 844})
    page = user.open(model="en-fr-gru", text="The house is blue.")
    output = page.locator(".card.chosen .output")
    expect(output).to_have_css("box-shadow", "none")
    encoder, context, decoder = (
        page.locator(".role > b", has_text=name).bounding_box()
        for name in ("Encoder", "Context", "Decoder")
    )
    assert encoder["y"] + encoder["height"] < context["y"]
    assert context["y"] + context["height"] < decoder["y"]
    user.click("button", "Watch the GRU fail")
    expect(output).not_to_have_css("box-shadow", "none")


def test_glosses_are_a_dictionarys_and_go_off_everywhere_at_once(visit):
    user = visit()
    page = user.open(model="en-fr-transformer", text="The house is blue.", step=1)
    glosses = ['.card [data-gloss="house"]', '.word .gloss:text-is("house")']
    glosses += ['.candidate .gloss:text-is("house")', '.map footer:has-text("(house)")']
    for gloss in (*glosses, '.role:has-text("dictionary")'):
        expect(page.locator(gloss).first).to_be_visible()
    page.get_by_label("Speed and downloads").click()
    page.get_by_label("English glosses").uncheck()
    user.choose("model", "GRU with attention")
    expect(page.locator(", ".join(glosses)).filter(visible=True)).to_have_count(0)


def test_with_positions_off_two_orders_of_the_same_digits_give_one_output(visit):
    user = visit()
    page = user.open(model="date-transformer", text="12/03/2026")
    user.edit("Encoder").get_by_role("button", name="Positions off").click()
    user.settle()
    expect(page.locator(".role.edited")).to_contain_text("positions off")
    one = page.locator(".chip[data-step]").all_text_contents()
    user.type("21/30/2026")
    expect(page.locator(".chip[data-source]").first).to_have_text("2")
    expect(page.locator(".chip[data-step]")).to_have_text(one)


def test_the_first_screen_names_its_task_and_lights_each_heads_words(visit, load):
    user = visit()
    page = user.open(model=())
    assert user.link["model"] == ["date-attention"]
    expect(page.locator("h1")).to_contain_text("YYYY-MM-DD")
    user.choose("model", "Transformer")
    page.get_by_role("slider", name="Step").fill("5")
    weights = ex.decode(load("date-transformer"), "25 December 2026").cross_attention[:, :, 5]
    words = page.locator(".head .words span")
    lit = words.evaluate_all(HOVERED)
    dark = words.evaluate_all("words => words.map((word) => word.className === 'light')")
    assert dark == (weights.ravel() > 110.5 / 255).tolist()
    assert lit == pytest.approx(weights.ravel(), abs=0.006)
    user.click("button", "Watch the GRU fail")
    lost = page.locator(".lost").inner_text().removeprefix("Lost: ").split(", ")
    assert len(lost) > 2 and all(word in user.link["text"][0].lower() for word in lost)
