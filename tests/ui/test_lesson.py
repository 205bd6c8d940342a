"""Every claim of the lessons, on the shipped weights, in the state that its step asks about."""

import re

import numpy as np
import pytest
from explorer_core.ui.screens.lesson.attention_pictures import ANAGRAMS
from explorer_core.ui.screens.lesson.recurrent_pictures import OTHER_DATES
from explorer_core.ui.screens.lesson.step import as_link

import explorer_core as ex
from explorer_core.analysis import attention, context, gradients, growing
from explorer_core.analysis.findings import store as findings
from explorer_core.catalog import cards
from explorer_core.catalog.hub import store
from explorer_core.decoding.edit_syntax import parse_edit
from explorer_core.trace import recorded
from explorer_core.ui.screens.lesson.walkthrough import LESSONS, STEPS
from explorer_core.ui.state import results

CLAIMS = {}


def claim(number, answer):
    return lambda check: CLAIMS.setdefault(number, (answer, check))


def run(step, settings, load):
    link = as_link(step.base, settings)
    model, edits = load(link["model"][0]), [parse_edit(edit) for edit in link.get("edit", ())]
    prefix = link.get("prefix", [""])[0]
    return model, ex.decode(model, link["text"][0], prefix=prefix, edits=edits), edits


def played(number, load):
    return [run(STEPS[number], settings, load)[1] for settings in STEPS[number].play.values()]


@claim(11, "Just as many")
def _(model, trace, edits, load):
    short = played(11, load)[0]
    assert len(trace.source) == 3 * len(short.source) and trace.text == short.text == "1776-07-04"
    assert trace.contexts.shape == short.contexts.shape


@claim(12, "They are identical")
def _(model, trace, edits, load):
    twos = [at for at, token in enumerate(trace.source_tokens) if token == "2"]
    held, learned = (
        one.encoder_gates["candidate"][0, twos] for one in (trace, played(12, load)[0])
    )
    assert len(twos) == 3 and held.any() and np.allclose(held, held[0], atol=1e-6)
    assert np.ptp(learned, axis=0).max() > 0.5
    assert np.ptp(trace.encoder_gates["state"][0, twos], axis=0).max() > 0.1


@claim(13, "The month alone")
def _(model, trace, edits, load):
    assert "".join(trace.source_tokens[at] for at in edits[0].tokens).lower() == "december"
    assert re.fullmatch(r"2026-(?!12)\d\d-25", trace.text)
    (unit,) = (one for one in findings.read(model).units if one.feature == "month")
    assert unit.explained > 0.9


@claim(14, "1776-12-25")
def _(model, trace, edits, load):
    assert trace.text == "1776-12-25"
    assert [one.text for one in played(14, load)] == ["2026-12-25", "2026-12-25", "2026-07-25"]


@claim(15, "2026-12-26")
def _(model, trace, edits, load):
    assert trace.text == "2026-12-26" and trace.source_tokens[edits[0].source] == "6"
    assert [one.text[:4] for one in played(15, load)] == ["2026", "2025", "2020"]


@claim(16, "Only the queries")
def _(model, trace, edits, load):
    other = ex.decode(model, trace.source, target="1999-01-01")
    for site, same in (("key", True), ("value", True), ("query", False)):
        assert np.allclose(*(recorded(one, f"cross.1.{site}") for one in (trace, other))) == same
    assert np.ptp(recorded(trace, "cross.1.query"), axis=1).max() > 0.5


@claim(17, "All get the same output")
def _(model, trace, edits, load):
    assert len({"".join(sorted(text)) for text in ANAGRAMS}) == 1
    assert ex.translate(model, ANAGRAMS) == ["2026-05-12", "2026-05-21", "2012-05-26"]
    assert set(ex.translate(model, ANAGRAMS, edits=edits)) == {trace.text}


@claim(1, "The very same vector")
def _(model, trace, edits, load):
    assert trace.text == "2026-12-25"
    assert (trace.contexts == trace.encoder_gates["state"][0, -1]).all()
    assert np.ptp(trace.decoder_gates["state"], axis=1).max() > 0.5


@claim(2, "1776-07-04")
def _(model, trace, edits, load):
    assert trace.text == "1776-07-04"


@claim(3, "All get the same output")
def _(model, trace, edits, load):
    assert not trace.contexts.any()
    assert set(ex.translate(model, OTHER_DATES, edits=edits)) == {trace.text}


@claim(4, "Far less")
def _(model, trace, edits, load):
    text = gradients.long_input(trace.source)

    def left(cell, shut=1.0):
        norms = gradients.by_distance(context.untrained(load(f"date-{cell}"), shut), text)
        return norms[50] / norms[1]

    plain, gated = left("elman"), (left("gru"), left("lstm"))
    assert 100 * plain < min(gated) and max(gated) < 0.1
    assert left("gru", shut=0) < plain


@claim(5, "Under half")
def _(model, trace, edits, load):
    parts = growing.grown(trace.source, int(STEPS[5].asked[1]["added"]))
    models = [load(f"en-fr-{name}") for name in ("gru", "attention", "transformer")]
    found = results.departures(dict.fromkeys(models, ()), parts)
    gru, *others = (found[one].kept for one in models)
    assert len(parts) == 5 and len(" ".join(parts).split()) < model.longest_length
    assert 0 < gru < 0.5 and min(others) > 0.7
    assert len({cards.read(one, "training")["data"] for one in models}) == 1


@claim(6, "At the year")
def _(model, trace, edits, load):
    peaks = trace.cross_attention[0, 0].argmax(axis=-1)
    assert peaks[8] < 3 <= peaks[5] < 12 <= peaks[0] < 16
    assert all(one.cross_attention[0, 0, 0].argmax() < 4 for one in played(6, load))


@claim(7, "Cross over")
def _(model, trace, edits, load):
    maps = attention.maps(trace, "cross", words=True)
    peaks = (maps.columns.labels[at] for at in maps.weights[0, 0].argmax(axis=-1))
    looked = dict(zip(maps.rows.labels, peaks, strict=True))
    assert "un chapeau noir" in trace.text
    assert (looked[" chapeau"], looked[" noir"]) == (" hat", " black")
    assert "un petit chapeau" in played(7, load)[1].text


@claim(8, "Only the last two")
def _(model, trace, edits, load):
    assert not np.triu(trace.decoder_attention, 1).any()
    change = abs(trace.decoder_attention - played(8, load)[0].decoder_attention).mean(axis=(0, 1))
    assert (change.max(axis=1) > 1e-4).tolist() == [False] * 9 + [True] * 2


@claim(9, "The date stays right")
def _(model, trace, edits, load):
    assert trace.cross_attention.shape[:2] == (2, 4)
    assert edits == [ex.AblateHead(*cards.best_head(model))] == [ex.AblateHead(1, 0)]
    assert trace.text == "2026-12-25"
    every = [ex.AblateHead(*head) for head in np.ndindex(2, 4)]
    assert ex.decode(model, trace.source, edits=every).text != trace.text


@claim(10, "One word of the input")
def _(model, trace, edits, load):
    assert (trace.text, trace.cross_attention.shape[:2]) == ("Das Haus ist blau.", (6, 8))
    assert ex.translate(model, [trace.source.replace("German", "French")]) == [
        "La maison est bleue."
    ]
    pairs = (
        f"stsb sentence1: A boy feeds the ducks. sentence2: {x}"
        for x in ("A boy feeds ducks.", "Rents rose.")
    )
    alike, unlike = map(float, ex.translate(model, pairs))
    assert alike > 3 > unlike


@pytest.mark.parametrize("number", STEPS)
def test_the_step_is_true(load, downloaded, number):
    step, (answer, check) = STEPS[number], CLAIMS[number]
    if store.is_hub_id(step.base["model"]):
        downloaded(step.base["model"])
    assert [option.text for option in step.options if option.right] == [answer]
    assert len({option.reply for option in step.options}) == len(step.options)
    check(*run(step, step.asked[1], load), load)


def test_the_first_releases_links_open_the_same_topics():
    topics = "fixed message gate exist bottleneck Attention Alignment mask heads T5".split()
    assert all(topic in STEPS[number].title for number, topic in enumerate(topics, 1))


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.title)
def test_a_term_is_defined_no_later_than_it_is_used(lesson):
    """Each lesson may be taught alone, so the second defines the basic terms again."""
    defined = ""
    for step in lesson.steps:
        defined += " ".join(re.findall(r"\*\*(.+?)\*\*", step.explanation)).lower() + " "
        said = " ".join([step.explanation, step.question, *(one.reply for one in step.options)])
        for (
            term
        ) in "token state encoder decoder unit gate candidate gradient quer head mask".split():
            assert term in defined or not re.search(rf"\b{term}", said), (step.title, term)
