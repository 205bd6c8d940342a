"""The sentence above each picture says what is so, on a tab's own example and on other inputs."""

import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import streamlit as st
from bs4 import BeautifulSoup
from streamlit.delta_generator import DeltaGenerator
from streamlit.testing.v1 import AppTest

import explorer_core as ex
from explorer_core import tasks
from explorer_core.analysis import gradients
from explorer_core.catalog import cards
from explorer_core.catalog.hub import families
from explorer_core.decoding.edits import StopEncoder
from explorer_core.decoding.inputs import read_source
from explorer_core.figures import style
from explorer_core.limits import MAX_TOKENS
from explorer_core.text.numbers import signed
from explorer_core.training import lab
from explorer_core.ui import markup, server
from explorer_core.ui.frame import tabs
from explorer_core.ui.glue import components
from explorer_core.ui.screens import SITE
from explorer_core.ui.screens.context import length_texts, summary
from explorer_core.ui.screens.gates import unit_maps
from explorer_core.ui.screens.lab import lab_queue, live_training
from explorer_core.ui.state import findings, hosting

DATE = "25 December 2026"


def _call(main):
    main()


@pytest.fixture
def shown(monkeypatch):
    """Run a page with no server. Gives its text, and the numbers of its figures by name."""

    def run(page, **link):
        texts, numbers = [], {}

        def read(html):
            texts.append(BeautifulSoup(html, "html.parser").get_text())

        def mount(name, key, data, rows=None, /, **_):
            if name == "live":
                read(data["html"])
            elif rows:
                numbers[data["name"]] = list(rows(None))

        chosen = SimpleNamespace(url_path=page, run=lambda: tabs.show(SITE.pages[page]))
        monkeypatch.setattr(st, "navigation", lambda *_, **__: chosen)
        monkeypatch.setattr(st, "html", read)
        monkeypatch.setattr(DeltaGenerator, "html", lambda _, html: read(html))
        monkeypatch.setattr(components, "mount", mount)
        session = AppTest.from_function(_call, args=(server.main,), default_timeout=120)
        session.query_params.update(link)
        assert not session.run().exception
        return "\n".join(texts), numbers

    return run


@pytest.mark.parametrize(("text", "is_said"), [("We ate.", True), ("They ate.", False)])
def test_length_explains_why_texts_that_start_alike_look_alike(shown, monkeypatch, text, is_said):
    monkeypatch.setattr(length_texts, "box", lambda *_: "We sing.\nWe ran.\nDogs bark.")
    said, _ = shown("context", model="en-fr-gru", text=text, added="0")
    assert ("Most of these texts start alike" in said) == is_said


@pytest.mark.parametrize("spare_tokens", [1, 25])
def test_length_adds_only_the_sentences_that_a_long_input_has_room_for(shown, load, spare_tokens):
    text = " ".join(["the"] * (MAX_TOKENS - 1 - spare_tokens))
    assert len(read_source(load("en-fr-gru"), text).ids) == MAX_TOKENS - spare_tokens
    said, _ = shown("context", model="en-fr-gru", text=text)
    assert "The limit is" not in said and "Over many more inputs" in said
    assert ("Sentences added" in said) == (spare_tokens == 25)


def test_beam_search_opens_where_the_beam_beats_greedy_decoding(shown, load):
    """If new weights fail this, put another sentence first under "beam" in tasks/sentences.py."""
    model = load("en-fr-transformer")
    text = tasks.of(model).examples("beam")[0]
    beam, greedy = (ex.decode(model, text, beam=width) for width in (4, 1))
    assert beam.log_probs.sum() > greedy.log_probs.sum()
    own, other = (signed(one.log_probs.mean(), 3) for one in (beam, greedy))
    said, _ = shown("search")
    assert f"beats greedy decoding: its “{beam.text}” scores {own}" in said
    assert f"against {other} for “{greedy.text}”" in said
    assert "nothing better than greedy" in shown("search", model="date-gru", text=DATE)[0]


def test_the_gradients_chart_plots_the_shares_that_its_caption_gives(shown, load):
    text, numbers = shown("gates", tab="gradient")
    norms = gradients.by_distance(load("date-gru"), gradients.long_input(DATE))
    rows = (list(row.values()) for row in numbers["gradient-trained"])
    plotted = {back: share for series, _, back, share in rows if series == "GRU"}
    assert plotted[1] == 1 and plotted[50] == pytest.approx(norms[50] / norms[1])
    assert f"GRU {markup.power_of_ten(plotted[50])}," in text
    assert "times as much of a training signal" in text
    assert "little further" in shown("gates", tab="gradient", start="open")[0]


def test_text_that_is_forced_in_a_trace_is_not_called_the_models(shown, load):
    text, _ = shown("trace", after="1999-")
    rest = ex.decode(load("date-transformer"), DATE, prefix="1999-1").text.removeprefix("1999-1")
    assert f"Yours goes on…{rest}" in text and "Yours gives" not in text
    assert "forced to start “1999-" in text
    assert "Yours gives2026-12-25" in shown("trace")[0]


def test_a_forced_token_trails_its_rival(shown, load):
    text, _ = shown("trace", tab="why", prefix="1", step="0", foil="2")
    first, forced = (
        ex.decode(load("date-transformer"), DATE, prefix=start).log_probs[0] for start in "21"
    )
    assert f"The forced “1” trails “2” by {first - forced:.1f} logits." in text


@pytest.mark.parametrize("beam", [1, 3])
def test_early_stops_keep_the_forced_text(shown, load, beam):
    text, _ = shown("trace", tab="layers", prefix="19", beam=str(beam))
    for layer in (0, 1):
        stopped = ex.decode(
            load("date-transformer"), DATE, beam=beam, prefix="19", edits=[StopEncoder(layer)]
        )
        assert stopped.text.startswith("19") and f"after L{layer}{stopped.text}" in text


def test_inputs_of_one_length_get_a_sentence_and_no_curve(shown, monkeypatch):
    read, crowding = cards.read, findings.crowding

    def one_length(model, card):
        found = read(model, card)
        if card != "metrics":
            return found
        return found | {"by_length": {kind: some[:1] for kind, some in found["by_length"].items()}}

    monkeypatch.setattr(cards, "read", one_length)
    monkeypatch.setattr(findings, "crowding", lambda *asked: crowding(*asked)[:1])
    text, numbers = shown("context", model="date-gru")
    assert text.count("all of about one length") == 2
    assert not [rows for rows in numbers.values() if "drawn as" in rows[0]]


@pytest.mark.parametrize("head", ["0.1", "mean"])
def test_a_model_with_no_best_head_is_averaged_only_on_request(shown, monkeypatch, head):
    monkeypatch.setattr(findings, "best_head", lambda _: None)
    text, _ = shown("attention", model="en-fr-transformer", head=head, compare="date-transformer")
    assert text.count("the mean over its heads") == (2 if head == "mean" else 0)


@pytest.mark.parametrize(
    ("kind", "layer", "words"),
    [("t5", "relu", None), ("t5", "gated-gelu", "a GELU by"), ("mt5", "gated-silu", "a SiLU by")],
)
def test_a_gated_feed_forward_layer_is_a_departure(kind, layer, words):
    about = families.of_config("it", {"model_type": kind, "feed_forward_proj": layer}).about
    assert (
        words in about.departures["feed-forward"]
        if words
        else "feed-forward" not in about.departures
    )
    assert "positions" in about.departures


@pytest.mark.parametrize(
    ("page", "tab", "finding"),
    [
        ("gates", "units", r"Unit \d+ changes most at “[Dec]”"),
        ("context", "summary", "is sure of the day after “.”, the month after “[Dec]”, the year"),
        ("context", "arithmetic", "turns “2026-12-25” into “2026-07-25”"),
        ("attention", "heads", r"L\d H\d looks most at “[Decmbr]” for “1”"),
        ("trace", "heads", r"L\d H\d does most to decide “1” against “2”"),
        ("trace", "layers", r"After the decoder's L1 [\w-]+, \d+ of 11 tokens no longer change"),
        ("trace", "why", "In the source, “[Dec]” speaks for it most"),
        ("search", "file", r"writes the right output for [1-6] of 7 rows"),
        ("lab", "forcing", "most to learn at step 0, where it expects “.” and the target has “0”"),
        ("models", "", r"with 100\.0 on Dates test"),
    ],
)
def test_each_tab_opens_on_a_finding(shown, page, tab, finding):
    assert re.search(finding, shown(page, **({"tab": tab} if tab else {}))[0])


@pytest.mark.parametrize(
    ("state", "side", "cell", "said"),
    [
        ([0.9, 0.7, 0.8], "encoder", "forward", "Unit 3 changes most at “a”, from 0.00 to +0.90."),
        ([0.1, 0.7, 0.8], "encoder", "forward", "Unit 3 changes most at “b”, from +0.10 to +0.70."),
        ([0.1, 0.7, 0.8], "encoder", "backward", "Unit 3 changes most at “c”, from 0.00 to +0.80."),
        (
            [0.9, 0.7, 0.8],
            "decoder",
            "forward",
            "After the first step, unit 3 changes most at “b”, from +0.90 to +0.70.",
        ),
        ([0.9], "decoder", "forward", "After the first step, unit 3 stays at +0.90."),
    ],
)
def test_an_encoders_first_token_moves_a_unit_from_zero(state, side, cell, said):
    assert unit_maps._largest_move(3, np.array(state), "abc", side, cell) == said


@pytest.mark.parametrize(
    ("outputs", "said"),
    [
        (
            ["", "La maison.", "Le", "La maison est bleue."],
            "Of 3 shorter starts of your input, 1 gives ",
        ),
        (["La", "La maison", "La maison est bleue."], "Of 2 shorter starts of your input, 2 give "),
        ([".", "Bonjour."], "The one shorter start of your input does not give "),
        (["Bonjour."], "This input has no shorter start."),
    ],
)
def test_an_empty_output_is_no_start_of_the_whole_one(outputs, said):
    assert summary._starts_kept(outputs).startswith(said)


@pytest.mark.parametrize("ends", [(0, 1), (-1, 1)])
def test_text_on_any_shade_has_wcags_contrast(ends):
    def luminance(colour):
        digits = colour[1:] if len(colour) == 7 else 2 * colour[1:]
        channels = np.array(list(bytes.fromhex(digits))) / 255
        linear = np.where(
            channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4
        )
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    for value in np.linspace(*ends, 101):
        darker, lighter = sorted(map(luminance, style.shade(value, ends)))
        assert lighter / darker >= 4.5


@pytest.mark.parametrize("is_host", [True, False])
def test_only_the_host_is_offered_to_train_a_finished_run_again(shown, monkeypatch, is_host):
    monkeypatch.setattr(lab_queue, "Experiment", partial(lab.Experiment, steps=0))
    monkeypatch.setattr(live_training, "BENCH", lab_queue.Bench())
    monkeypatch.setattr(hosting, "is_host", lambda: is_host)
    assert ("Train again" in shown("lab", tab="train")[0]) == is_host
