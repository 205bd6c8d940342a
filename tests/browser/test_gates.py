"""Named units on the page, against the model's own traces. No unit's number is assumed."""

from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.decoding.edit_syntax import parse_edit
from explorer_core.text.numbers import signed

DATE = "25 December 2026"


def states(page, whose):
    return page.get_by_role("button", name="The state after").filter(has_text=f"of {whose}")


def test_gates_opens_on_a_named_unit_and_a_shut_gate_becomes_an_edit(visit, load):
    user, model = visit(), load("date-gru")
    page, unit = user.open("gates"), ex.findings(model).units[0].ranking[0]
    assert user.link["model"] == ["date-gru"]
    expect(page.locator(".hint, .notice")).to_have_count(0)
    along = ex.decode(model, DATE).encoder_gates["state"][0, :, unit]
    notes = states(page, "your input").locator("text:last-of-type")
    expect(notes).to_have_text([signed(value) for value in along])
    expect(page.locator("svg.circuit")).to_be_in_viewport(ratio=1)
    states(page, "your input").nth(12).click()
    expect(page.locator('[data-wire="state"]')).to_contain_text(
        f"{along[12]:z.3f}".replace("-", "−")
    )

    user.click("button", "Shut the reset gate")
    expect(page.locator(".outcome")).to_be_in_viewport(ratio=1)
    expect(page.locator("svg.circuit")).to_be_in_viewport(ratio=1)
    expect(page.locator(".rungs mark").first).to_be_visible()
    user.click("button", "Shut the update gate")
    chosen = page.locator('.rungs [aria-pressed="true"] b')
    before, after = page.locator(".rungs b").first.inner_text(), chosen.inner_text()
    page.reload()
    expect(chosen).to_have_text(after)
    user.click("button", "Keep as an edit")
    edits = list(map(parse_edit, user.link["edit"]))
    assert unit in edits[0].units and "shut" not in user.link
    assert before == "2026-12-25" != after == ex.decode(model, DATE, edits=edits).text
    expect(page.locator(".board .held")).not_to_have_count(0)
    other = next(one for one in ex.findings(model).units if one.ranking[0] not in edits[0].units)
    page.locator(".units button", has_text=other.feature.capitalize()).click()
    expect(page.locator(".board .held, .circuit .edited")).to_have_count(0)


def test_a_gate_is_shut_in_the_input_where_the_units_group_is_enough(visit):
    user = visit()
    page = user.open("gates", model="en-fr-gru", text="The house is blue.", feature="past tense")
    user.click("button", "Shut the update gate")
    expect(page.locator(".outcome")).to_contain_text("at 0 on “was”")
    expect(page.locator(".rungs mark").first).to_contain_text("est")


def test_keeping_an_edit_of_the_other_input_loses_neither_input(visit):
    user, other = visit(), "9 July 1987"
    page = user.open("gates", model="date-gru", text=DATE, other=other, shut="update.1.3")
    user.click("button", "Swap inputs and keep")
    expect(page.get_by_role("textbox", name="The other input")).to_have_value(DATE)
    assert user.link["text"] == [other] and user.link["edit"]


def test_a_valve_is_dragged_or_keyed_for_a_unit_or_its_group(visit, load):
    user, model = visit(), load("date-gru")
    page, month = user.open("gates"), ex.findings(model).units[0]
    valve = page.get_by_role("slider", name="The update gate")
    box = valve.bounding_box()
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20)
    expect(page.locator(".outcome")).to_contain_text("update gate at 0.5")
    page.mouse.move(box["x"], box["y"] + 20)  # the same drag, after the server has answered
    page.mouse.up()
    expect(page.locator(".outcome")).to_contain_text("update gate at 0 ")
    page.get_by_role("slider", name="The reset gate").press("End")
    expect(page.locator(".outcome")).to_contain_text("reset gate at 1 ")
    token = int(user.link["inside"][0].partition(".")[2])
    for title, count in (("Its group", month.needed), ("This unit", 1)):
        user.click("button", title)
        edits = [
            ex.ClampGate("encoder", gate, level, month.ranking[:count], [token])
            for gate, level in (("update", 0), ("reset", 1))
        ]
        trace = ex.decode(model, DATE, edits=edits)
        notes = states(page, "your input").locator("text:last-of-type")
        along = trace.encoder_gates["state"][0, :, month.ranking[0]]
        expect(notes).to_have_text([signed(value) for value in along])
        expect(page.locator('.rungs [aria-pressed="true"] b')).to_have_text(trace.text)


def test_a_found_unit_stays_picked_in_every_unit_with_its_direction(visit, load):
    model = load("en-fr-attention")
    size = model.sites.units["encoder"]
    unit = next(one for one in ex.findings(model).units if one.ranking[0] >= size)
    user = visit()
    page = user.open("gates", model=model.name, feature=unit.feature)
    user.click("tab", "Every unit")
    expect(page.get_by_role("combobox", name="Unit")).to_have_value(str(unit.ranking[0] - size))
    expect(page.get_by_role("button", name="Encoder ←")).to_have_attribute("aria-pressed", "true")


def test_the_model_that_a_page_set_aside_comes_back(visit):
    user = visit()
    user.open(model="date-transformer")
    for place, name, model in (
        ("link", "Gates", "date-gru"),
        ("link", "Context vectors", "date-transformer"),
        ("tab", "Arithmetic on c", "date-gru"),
        ("tab", "Length", "date-transformer"),
    ):
        user.click(place, name)
        assert user.link["model"] == [model]


def test_every_named_unit_of_sentences_is_offered_with_a_contrast(visit, load):
    user = visit()
    page = user.open("gates", model="en-fr-gru", text="She is in the garden.")
    for unit in ex.findings(load("en-fr-gru")).units:
        page.locator(".units button", has_text=unit.feature.capitalize()).click()
        expect(page.get_by_text(f"Unit {unit.ranking[0]} follows")).to_be_visible()
        user.settle()
        if page.locator(".hint button").count():  # this input has nothing of it to change
            user.click("button", "Try “")
        expect(states(page, "the other input").first).to_be_visible()


def test_a_typed_input_outlasts_a_click_on_a_unit_but_not_its_pair_or_its_tab(visit):
    user, box = visit(), ".st-key-unit-controls input"
    page = user.open("gates")
    user.type("4 July 1776", box)
    for entry in (1, -1):  # another named unit, and "Find my own"
        page.locator(".units button").nth(entry).click()
        user.settle()
        expect(page.locator(box)).to_have_value("4 July 1776")
    user.go("Trace a fact")
    assert "other" not in user.link
    page.go_back()
    expect(page.locator(box)).to_have_value("4 July 1776")
    user.type("1 May 2000")
    assert "other" not in user.link
    user.edit("Blend").get_by_role("textbox").fill("9 May 1950")
    user.choose("task", "English → French")
    expect(user.edit("Blend").get_by_role("textbox")).not_to_have_value("9 May 1950")


def test_finding_my_own_ranks_units_and_survives_bad_inputs(visit, load):
    user, box = visit(), ".st-key-unit-controls input"
    page = user.open("gates", model="date-lstm", feature="own", shut="update.7.900", inside="x")
    expect(page.locator(".notice")).to_contain_text(["“shut”", "“inside”"])
    user.type("25 December 1926", box)
    ranking = ex.separate(load("date-lstm"), DATE, "25 December 1926").ranking
    expect(page.locator(".units b")).to_have_text([f"unit {unit}" for unit in ranking[:8]])
    assert user.link["other"] == ["25 December 1926"]
    for text, message in ((DATE, "same tokens"), ("1 " * 300, "limit is 512")):
        user.type(text, box)
        expect(page.locator(".problem")).to_contain_text(message)
    user.click("button", "Suggest one")
    expect(page.locator(".units b")).to_have_count(8)


def test_gates_that_start_half_open_lose_the_gradient(visit):
    def exponents():
        line = page.locator(".caption", has_text="Untrained.").inner_text()
        raised = (part.partition("× 10")[2].strip(" .") for part in line.split(",")[1:])
        return [
            int(one.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0) for one in raised
        ]

    user = visit()
    page = user.open("gates", tab="gradient")
    elman, gru, _ = exponents()
    user.choose("start", "Half open")
    same, half_open, _ = exponents()
    assert half_open < elman == same < gru
    assert user.link["start"] == ["open"]
