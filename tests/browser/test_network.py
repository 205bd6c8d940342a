"""What the unrolled network draws, read back from the page and compared with the trace."""

import re
from dataclasses import asdict
from pathlib import Path
from string import whitespace

import numpy as np
import pytest
from playwright.sync_api import expect

import explorer_core as ex
from explorer_core.analysis import lens
from explorer_core.figures import player
from explorer_core.figures.player import packing, unrolling, wording
from explorer_core.figures.style import SIGNED_COLOURS

DATE = "4 May 1776"
GATES = {"GRU": ("reset", "update"), "LSTM": ("input", "forget", "output"), "Elman": ()}
RECURRENT = ("elman", "gru", "lstm", "sutskever", "attention")
FILLS = "node => [...node.querySelectorAll('.mosaic rect')].map(r => r.getAttribute('fill'))"
LINES = "all => all.map(line => [+line.dataset.key, +line.getAttribute('stroke-width')])"


@pytest.fixture
def play(visit, tmp_path):
    """A trace as a file, in a window wide enough for every column to be drawn."""

    def play(trace, width=1600, motion="reduce", **more):
        data = packing.pack(trace, (0, 0), terms=bool(trace._sites)) | more
        (tmp_path / "run.html").write_text(player.figure(trace, data).html(), "utf-8")
        page = visit(tmp_path.as_uri(), motion).page
        page.set_viewport_size({"width": width, "height": 720})
        page.goto((tmp_path / "run.html").as_uri())
        expect(page.locator(".counter")).not_to_be_empty()
        return page

    return play


def seek(page, moment):
    page.get_by_role("slider", name="Step").fill(str(moment))


def number(text):
    return float(text.replace("−", "-"))


def sampled(values):
    """Sixteen evenly spaced units of the last axis."""
    return values[..., np.arange(16) * values.shape[-1] // 16]


def assert_painted(fills, values):
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in SIGNED_COLOURS])
    wanted = [np.interp(values.ravel(), np.linspace(-1, 1, len(stops)), part) for part in stops.T]
    found = [list(map(int, re.findall(r"\d+", fill))) for fill in np.ravel(fills)]
    np.testing.assert_allclose(found, np.transpose(wanted), atol=4)


def assert_token(label, token):
    assert (token.strip(whitespace) or "␣").startswith(label.text_content().removesuffix("…"))


def assert_lines(lines, weights, thickest, most, faintest):
    """The strongest are drawn, each as thick as its weight."""
    found = {key: (width - 1) / (thickest - 1) for key, width in lines.evaluate_all(LINES)}
    assert found == pytest.approx({key: weights[key] for key in found}, abs=0.0075)
    weakest = min(found.values()) if len(found) == most else faintest
    assert np.delete(weights, list(found)).max(initial=0) < weakest + 0.0075


@pytest.mark.parametrize("name", RECURRENT)
def test_every_cell_shows_its_own_state_and_gates_and_c_its_own_numbers(play, load, name):
    trace = ex.decode(load(f"date-{name}"), DATE)
    page = play(trace)
    for side, gates in (("encoder", trace.encoder_gates), ("decoder", trace.decoder_gates)):
        for row, states in enumerate(gates["state"]):
            cells = page.locator(f'.{side} .cell[data-row="{row}"]').evaluate_all(
                f"""all => all.map(cell => [
                    Number(cell.closest("[data-column]").dataset.column), ({FILLS})(cell),
                    [...cell.querySelectorAll(".opening")].map(bar =>
                        bar.getBBox().height / bar.previousSibling.getBBox().height)])"""
            )
            _, fills, bars = zip(*sorted(cells), strict=True)
            assert_painted(fills, sampled(states))
            for at, gate in enumerate(GATES[trace.wiring.cell]):
                means = gates[gate][row].mean(axis=-1)
                np.testing.assert_allclose(np.array(bars)[:, at], means, atol=0.0051)

    seek(page, 2)
    encoder = trace.encoder_gates["state"]
    if name == "attention":
        weights = trace.cross_attention[0, 0, 2]
        assert_lines(page.locator("path.cross"), weights, 8, 24, 0.01)
        c = weights @ encoder
    else:
        c = encoder[:, 0 if name == "sutskever" else -1]
    assert_painted(page.locator(".bridge .context").evaluate(FILLS), sampled(c))
    if name != "attention":
        carried = trace.decoder_gates["state"][-1] if name == "sutskever" else trace.contexts
        box = page.locator(".sheet > .picture").bounding_box()
        page.mouse.move(box["x"] + 99, box["y"] + box["height"] * 1.5 / len(carried))
        unit, value = re.search(r"unit (\d+) is (.+)\.", page.inner_text(".map footer")).groups()
        assert number(value) == pytest.approx(carried[1, int(unit)], abs=0.011)
    reached = len(trace.output_tokens) if name in ("elman", "gru", "lstm") else 0
    expect(page.locator(".to-step")).to_have_count(reached)
    expect(page.locator(".decoder .fed:not(.future)")).to_have_count(3)


@pytest.mark.parametrize(
    ("name", "columns"), [("gru", [1]), ("sutskever", [9, 9]), ("attention", [1, 9])]
)
def test_the_encoder_reads_in_its_true_direction(play, load, name, columns):
    trace = ex.decode(load(f"date-{name}"), DATE)
    page = play(trace)
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    found = page.locator(".encoder .cell.now").evaluate_all(
        "all => all.map(cell => Number(cell.closest('[data-column]').dataset.column))"
    )
    assert sorted(found) == columns
    expect(page.locator(".encoder .cell.past")).to_have_count(len(columns))
    expect(page.locator(".decoder .cell:not(.future)")).to_have_count(0)
    expect(page.locator(".row-label:not(.future)")).to_have_count(2)

    states = trace.encoder_gates["state"][-1]
    box = page.locator(".sheet > .picture").bounding_box()
    position = {"x": box["width"] / 2, "y": box["height"] * (columns[-1] + 0.5) / len(states)}
    page.locator(".sheet > .picture").hover(position=position)
    unit, value = re.search(r"unit (\d+) is (.+)\.", page.inner_text(".map footer")).groups()
    assert number(value) == pytest.approx(states[columns[-1], int(unit)], abs=0.0051)
    for gate, shown in zip(
        trace.encoder_gates.values(), page.locator(".average").all_inner_texts(), strict=True
    ):
        assert number(shown[5:]) == pytest.approx(gate[-1, columns[-1]].mean(), abs=0.0051)


@pytest.mark.parametrize(
    ("name", "side", "row", "at", "before"),
    [
        ("gru", "encoder", 0, 4, 3),
        ("attention", "encoder", 1, 4, 5),
        ("lstm", "decoder", 0, 2, 1),
        ("sutskever", "decoder", 1, 0, None),
        ("elman", "decoder", 0, 0, None),
    ],
)
def test_a_circuit_holds_the_traces_numbers_and_they_add_up(
    play, load, name, side, row, at, before
):
    trace = ex.decode(load(f"date-{name}"), DATE)
    page, column = play(trace), at + (side == "decoder")
    page.locator(f'.{side} [data-column="{column}"] .cell[data-row="{row}"]').click()
    page.locator(".picker .mosaic rect").nth(5).click()
    unit = int(re.search(r"unit (\d+) of", page.inner_text(".story"))[1])
    shown = page.locator("[data-wire]").evaluate_all(
        "all => all.map(part => [part.dataset.wire, part.querySelector('.number').textContent])"
    )
    on, gates = {wire: number(text) for wire, text in shown}, getattr(trace, f"{side}_gates")
    wanted = {gate: values[row, at, unit] for gate, values in gates.items()}
    previous = trace.first_state["state"] if before is None else gates["state"][:, before]
    wanted["previous"] = previous[row, unit]
    assert {wire: on[wire] for wire in wanted} == pytest.approx(wanted, abs=0.0051)
    assert_painted(
        page.locator('[data-wire="state"]').evaluate(FILLS), sampled(gates["state"][row, at])
    )
    if name == "elman":
        sums = {"sum": on["from_state"] + on["from_input"], "state": np.tanh(on["sum"])}
    elif "cell" in on:
        sums = {
            "kept": on["forget"] * on["previous_cell"],
            "written": on["input"] * on["candidate"],
            "cell": on["kept"] + on["written"],
            "state": on["output"] * on["squashed"],
        }
    else:
        sums = {
            "seen": on["reset"] * on["previous"],
            "kept": on["keeping"] * on["previous"],
            "written": on["update"] * on["candidate"],
            "state": on["kept"] + on["written"],
        }
    assert {wire: on[wire] for wire in sums} == pytest.approx(sums, abs=0.025)


@pytest.mark.parametrize(("name", "norm"), [("date-transformer", "pre"), ("bart", "post")])
def test_a_transformers_lines_and_guesses_are_the_models(play, load, any_tiny, name, norm):
    model, text = (any_tiny(name), "a bed") if name == "bart" else (load(name), DATE)
    trace = ex.decode(model, text, target="a bad bed" if name == "bart" else None)
    stream = lens.logit_lens(model, trace)
    page, step = play(trace, lens=unrolling.lens(stream)), 2
    seek(page, step)
    page.get_by_role("button", name="Enlarge L1 H1").click()
    weights = trace.cross_attention[1, 1, step]
    assert_lines(page.locator("path.cross"), weights, 8, 24, 0.01)
    strongest = page.locator(f'.weight[data-key="{weights.argmax()}"]')
    expect(strongest).to_have_text(f"{weights.max():.2f}")
    trail = [key for key, _ in page.locator("path.trail").evaluate_all(LINES)]
    earlier = trace.cross_attention[1, 1, :step]
    np.testing.assert_allclose(earlier[range(step), trail], earlier.max(axis=1), atol=0.008)
    seen = trace.decoder_attention[1, :, step].mean(axis=0)
    assert_lines(page.locator(".decoder path.self"), seen, 6, 8, 0.03)
    for layer, heads in enumerate(trace.encoder_attention):
        lines = page.locator(f'.encoder [data-layer="{layer}"] path.self[data-source="1"]')
        assert_lines(lines, heads[:, 1].mean(axis=0), 4, 3, 0.03)

    page.locator(".decoder .cell.now").click()
    guesses = [stage[step][0] for stage in stream.guesses]
    assert_token(page.locator(".sublayers > .guess .token").first, guesses[0][0])
    for layer in range(2):
        for index, kind in enumerate(("decoder", "cross", "feed")):
            part = page.locator(f'.sublayer.{kind}[data-layer="{layer}"]')
            token, probability = guesses[1 + 3 * layer + index]
            assert_token(part.locator(".token"), token)
            percent = float(part.locator(".guess .name").text_content().strip("<> %"))
            assert percent == pytest.approx(100 * probability, abs=0.11)
            if kind != "feed":
                mean = getattr(trace, f"{kind}_attention")[layer, :, step].mean(axis=0)
                expect(part.locator(".seen")).to_contain_text(f"{mean.max():.2f} to")
            normed, summed = (part.locator(one).bounding_box() for one in (".norm", ".operation"))
            assert (normed["x"] < summed["x"]) == (norm == "pre")


def test_edits_show_where_they_act_and_the_file_says_so(play, load):
    clamp = ex.ClampGate("encoder", "update", 0, tokens=(2, 3))
    edits = [clamp, ex.BlendContext("1 June 2000", 0.5)]
    page = play(ex.decode(load("date-gru"), DATE, edits=edits, prefix="19"))
    marked = page.locator("[data-column]:has(.cell.edited)")
    assert sorted(marked.evaluate_all("all => all.map(g => g.dataset.column)")) == ["2", "3"]
    expect(page.locator(".context.edited")).to_have_count(1)
    expect(page.locator(".chip.forced")).to_have_text(["1", "9"])
    expect(page.locator("body > ul")).to_contain_text(re.compile("Edited: .*forced .*“19”"))
    marked.first.locator(".cell").click()
    expect(page.locator('.edited[data-wire="update"] .number')).to_have_text("0.00")

    edits = [ex.PositionsOff(), ex.StopEncoder(0), ex.AblateHead(0, 0)]
    page = play(ex.decode(load("date-transformer"), DATE, edits=edits))
    expect(page.locator(".role.edited")).to_contain_text(["positions off", "stopped", "L0 H0 off"])
    expect(page.locator('.encoder [data-layer="1"] path.self')).to_have_count(0)


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_a_long_input_scrolls_with_the_step_and_moves_only_if_it_may(play, load, motion):
    trace = ex.decode(load("en-fr-attention"), "the cat " * 20, target="le chat " * 20)
    page = play(trace, width=390, motion=motion)
    expect(page.locator(".toggle")).to_have_attribute(
        "aria-label", "Play" if motion == "reduce" else "Pause"
    )
    for step in (30, 3):
        seek(page, step)
        peak = int(re.search(r"source token (\d+)", page.inner_text(".map footer"))[1])
        weights = trace.cross_attention[0, 0, step]
        assert weights[peak] == pytest.approx(weights.max(), abs=0.008)
        expect(page.locator(".chip.now")).to_be_in_viewport(ratio=0.95)
        expect(page.locator(f'.chip[data-source="{peak}"]')).to_be_in_viewport(ratio=0.95)
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector(".player.playing")
    moves = "getComputedStyle(document.querySelector('.chip.now')).animationName != 'none'"
    assert page.evaluate(moves) == (motion != "reduce")
    page.wait_for_selector('.chip[data-step="6"]:not(.future)')
    expect(page.locator(".chip.now")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_words_get_their_gloss_once_written_and_a_mark_if_unsure(play, load):
    trace = ex.decode(load("en-fr-gru"), "The house is blue.", target="La maison est xylophone.")
    glossary = {"maison": "<b>house", "xylophone": "xylophone"}
    words = wording.words(trace, glossary, threshold=1e-4)
    assert [word.text.strip() for word in words if word.unsure] == ["xylophone"]
    page, odd = play(trace, words=list(map(asdict, words))), words[3]
    expect(page.locator("i.gloss:visible")).to_have_text(["<b>house", "xylophone"])
    expect(page.locator(".chip.unsure")).to_have_count(odd.stop - odd.start)
    seek(page, odd.stop - 2)
    expect(page.locator("i.gloss:visible")).to_have_text(["<b>house"])
    page.get_by_label("Speed and downloads").click()
    page.get_by_label("English glosses").uncheck()
    expect(page.locator("i.gloss:visible")).to_have_count(0)


def test_a_trace_of_the_first_release_plays_and_opens(play):
    trace = ex.load_trace(Path(__file__).parents[1] / "data" / "trace-1.json")
    page = play(trace)
    expect(page.locator(".decoder .cell")).to_have_count(len(trace.output_tokens))
    page.locator(".decoder .cell").first.click()
    expect(page.locator(".inside .drawing svg")).to_be_visible()


def test_in_the_app_a_link_names_the_decoders_step_and_the_lens_comes_when_asked(visit, load):
    user, model = visit(motion="no-preference"), load("date-transformer")
    page = user.open(model=model.name, text=DATE, step=5)
    expect(page.locator('.chip.now[data-step="5"]')).to_be_visible()
    page.get_by_role("button", name="Look inside").press("Enter")
    stream = lens.logit_lens(model, ex.decode(model, DATE))
    guesses = [stage[5][0][0].strip() or "␣" for stage in stream.guesses]
    expect(page.locator(".sublayer .guess .token")).to_have_text(guesses[1:])
    expect(page.locator(".look")).to_be_focused()
    expect(page.locator(".inside")).to_be_in_viewport(ratio=1)
