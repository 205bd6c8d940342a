import pytest
from playwright.sync_api import expect

import explorer_core as ex

PAGES = [
    "Gates",
    "Context vectors",
    "Attention heads",
    "Trace a fact",
    "Search and scoring",
    "Training lab",
    "Models",
]
OWN_INPUT = ["Start here: lessons", "Homework", "Transformer families"]
HOSTILE = 'a<b "c" </s> $5 *x* :red[y] <img src=x onerror=alert(1)>'


def test_the_player_plays_steps_and_hovers_without_the_server(visit):
    user = visit(motion="no-preference")
    page = user.open()
    expect(page.locator(".card .output")).to_have_text(["2026-12-25✓ right"] * 3)
    expect(page.locator(".counter")).to_contain_text("step ")
    before = len(user.sent)
    page.get_by_role("button", name="Pause").click()
    page.locator('.chip[data-step="0"]').click()
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".chip.now")).to_have_text("1")
    expect(page.locator(".chip.future")).to_have_count(5)
    expect(page.locator(".candidate.written")).to_contain_text("1")
    page.locator('.chip[data-source="3"]').hover()
    expect(page.locator(".hovered:not(path)")).to_have_text(["D", "D"])
    page.get_by_role("button", name="Enlarge L0 H2").click()
    expect(page.locator(".map header")).to_contain_text("L0 H2")
    page.get_by_role("slider", name="Step").fill("8")
    weights = ex.decode(ex.load("date-transformer"), "25 December 2026").cross_attention[0, 2, 8]
    expect(page.locator(".map footer")).to_contain_text(f"source token {weights.argmax()}")
    assert len(user.sent) == before
    expect(page.locator(".panels")).to_be_in_viewport(ratio=1)


def test_each_architecture_shows_what_it_has(visit):
    user = visit()
    page = user.open(model="date-gru", text="03/04/2026")
    expect(page.locator(".map header")).to_contain_text("the same at every step")
    expect(page.locator(".gates figure")).to_have_count(4)
    expect(page.locator(".notice")).to_contain_text("two ways")
    expect(page.locator(".verdict")).to_have_count(0)
    user.choose("model", "Attention")
    expect(page.locator(".map header")).to_contain_text("Cross-attention")
    user.choose("task", "English → French")
    expect(page.locator(".card .output")).to_have_text(["La maison est bleue."] * 3)


@pytest.mark.parametrize(
    ("model", "text"), [("date-attention", "22 February 2022"), ("en-fr-transformer", HOSTILE)]
)
def test_the_input_survives_every_page_and_tab(visit, model, text):
    user = visit()
    page = user.open(model=model)
    user.type(text)
    page.wait_for_function("text => window.seq2seqPlayer.data.input === text", arg=text)
    chips = page.locator(".chip[data-source]").all_inner_texts()[:-1]
    assert "".join(chips).replace("␣", "") == text.replace(" ", "")
    check = user.check_accessibility if text != HOSTILE else lambda: None  # once is enough
    check()
    for title in PAGES:
        user.go(title)
        user.every_tab(check)
        expect(page.locator(".bar .input input")).to_have_value(text)
        # The GRU stands in where there are no gates, and on Arithmetic, which needs a single c.
        lacking = {"Gates": ["transformer"], "Context vectors": ["transformer", "attention"]}
        task, _, architecture = model.rpartition("-")
        shown = f"{task}-gru" if architecture in lacking.get(title, ()) else model
        assert (user.link["model"], user.link["text"]) == ([shown], [text])
        assert page.get_by_test_id("stMain").locator("img").count() == 0
    for title in OWN_INPUT if text != HOSTILE else ():
        user.go(title)
        check()


def test_a_picked_attention_cell_is_worked_through(visit, load):
    user, text = visit(), "the cat saw the cat <b>$"
    trace = ex.decode(load("en-fr-transformer"), text)
    page = user.open("attention", model="en-fr-transformer", text=text)
    labels = [token.strip() or "␣" for token in trace.source_tokens]
    expect(page.locator(".st-key-plot-head .xtick")).to_have_text(labels)
    user.choose("kind", "Encoder self")
    user.click("button", "Enlarge L2 H1")
    user.click_cell("head", 4.5 / len(labels), 1.5 / len(labels))
    expect(page.locator(".worked")).to_contain_text(f"{trace.encoder_attention[2, 1, 1, 4]:.4f}")
    page.get_by_text("Hide special tokens").click()
    expect(page.get_by_text("of the weight is hidden")).to_be_visible()
    user.choose("kind", "Decoder self, masked")
    user.click_cell("head", 0.97, 0.03)
    expect(page.locator(".worked")).to_contain_text("exp(−∞)")


def test_a_picked_unit_is_worked_through(visit, load):
    user = visit()
    page = user.open("gates", model="date-attention", tab="units")
    user.choose("cell", "Encoder ←")
    user.choose("order", "Longest memory")
    page.get_by_role("button", name="Zoom in").click()
    states = page.locator(".unit-maps image").last
    box = states.bounding_box()
    states.click(position={"x": box["width"] * 3.5 / 17, "y": box["height"] * 0.4})
    user.settle()
    heading = page.locator(".caption b", has_text="at “D”")
    expect(heading).to_be_visible()
    state = ex.decode(load("date-attention"), "25 December 2026").encoder_gates["state"]
    shown = state[1, 3, int(heading.inner_text().split()[1])]
    expect(page.locator(".worked strong").last).to_have_text(f"{shown:z.3f}".replace("-", "−"))
    page.mouse.move(box["x"] + box["width"] * 3.6 / 17, box["y"] + box["height"] * 0.4)
    said = f"state h is {shown:z.2f}.".replace("-", "−")
    expect(page.locator(".unit-maps footer")).to_contain_text(said)
    expect(page.get_by_role("button", name="Zoom out")).to_be_in_viewport(ratio=1)


def test_inputs_at_and_past_the_limits(visit):
    user = visit()
    page = user.open(model="en-fr-transformer")
    for text, message in [
        (" \u200b", "Type something"),
        ("a " * 600, "limit is 512"),
        ("a" * 10**6, "limit is 10,000"),
    ]:
        user.type(text)
        expect(page.locator(".problem")).to_contain_text(message)
    for text, columns in (("a", 2), ("the cat " * 30, 61)):
        user.type(text)
        expect(page.locator(".column-label")).to_have_count(columns)
        assert page.locator(".column-label").first.bounding_box()["width"] >= 14
    user.type("the cat " * 250)
    expect(page.locator(".notice")).to_contain_text("longer than any in training")
    expect(page.locator(".column-label")).to_have_count(501)
    assert page.locator(".column-label").first.bounding_box()["width"] >= 14
    user.click("button", "Enlarge L1 H2")
    expect(page.locator(".map header")).to_contain_text("L1 H2")
    for title, tab, labels in (
        ("Gates", "Every unit", ".unit-maps svg > g:first-child .label"),
        ("Attention heads", "Heads", ".st-key-plot-head .xtick"),
    ):
        user.go(title)
        user.click("tab", tab)
        expect(page.locator(labels).first).to_be_visible()
        assert page.locator(labels).count() <= 45


def test_own_lines_that_coincide_get_a_sentence(visit):
    user = visit()
    box = user.own_lines(model="date-gru", text="1 May 2000", detail=1)
    box.fill("1 May 2000\n\n1 MAY 2000")
    box.press("Enter")
    expect(user.page.get_by_text("A map needs at least two texts")).to_be_visible()


def test_a_mangled_link_falls_back_with_a_notice(visit):
    page = visit().open(model="../x", beam="wide", edit="ablate layer=0 head=9", tokens="[1]")
    for cause in ("“../x”", "“beam”", "no head 9", "“tokens”"):
        expect(page.locator(".notice")).to_contain_text(cause)
    expect(page.locator(".card.chosen .output")).to_contain_text("2026-12-25")


def test_a_cold_deep_link_opens_a_users_model_on_every_page(visit, cold_server):
    user = visit(cold_server)
    page = user.open("gates", model="my-gru", text="42")
    expect(page.locator(".units b")).to_have_count(8)
    user.every_tab()
    expect(page.locator(".notice").first).to_contain_text("broken/model.safetensors is damaged")
    user.choose("model", "my-transformer")
    for title in PAGES[1:]:
        user.go(title)
        user.every_tab()
    user.go("Live decoding")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator(".head")).to_have_count(8)
