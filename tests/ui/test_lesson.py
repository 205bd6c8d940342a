"""Every claim of the lesson, against the shipped weights, in the state that its link names."""

import numpy as np
import pytest

import explorer_core as ex
from explorer_core.analysis import attention, context, gradients, growing
from explorer_core.catalog import cards
from explorer_core.catalog.hub import store
from explorer_core.decoding.edit_syntax import parse_edit
from explorer_core.ui.screens.lesson.lesson_steps import CLAUSES_ADDED, OTHER_DATES, STEPS
from explorer_core.ui.state import results

CLAIMS = {}


def claim(name, answer):
    return lambda check: CLAIMS.setdefault(name, (answer, check))


@claim("vector", "The very same vector")
def _(model, trace, edits, load):
    assert trace.text == "2026-12-25"
    assert (trace.contexts == trace.encoder_gates["state"][0, -1]).all()
    assert np.ptp(trace.decoder_gates["state"], axis=1).max() > 0.5


@claim("swap", "1776-07-04")
def _(model, trace, edits, load):
    assert trace.text == "1776-07-04"


@claim("gates", "All get the same output")
def _(model, trace, edits, load):
    assert not trace.contexts.any()
    assert set(ex.translate(model, OTHER_DATES, edits=edits)) == {trace.text}


@claim("gradient", "The plain cell")
def _(model, trace, edits, load):
    text = gradients.long_input(trace.source)
    models = (context.untrained(load(f"date-{cell}")) for cell in ("elman", "gru", "lstm"))
    plain, *gated = (
        norms[50] / norms[1] for norms in (gradients.by_distance(m, text) for m in models)
    )
    assert 100 * plain < min(gated) and max(gated) < 0.1


@claim("bottleneck", "The GRU encoder–decoder")
def _(model, trace, edits, load):
    parts = growing.grown(trace.source, CLAUSES_ADDED)
    models = [load(f"en-fr-{name}") for name in ("gru", "attention", "transformer")]
    gru, *others = (results.departure(one, parts, 1).kept for one in models)
    assert len(parts) == 5 and len(" ".join(parts).split()) < model.longest_length
    assert gru < 0.5 and min(others) > 0.7
    assert len({cards.read(one, "training")["data"] for one in models}) == 1


@claim("attention", "At the year")
def _(model, trace, edits, load):
    peaks = trace.cross_attention[0, 0].argmax(axis=-1)
    assert peaks[8] < 3 <= peaks[5] < 12 <= peaks[0] < 16


@claim("order", "It crosses over")
def _(model, trace, edits, load):
    maps = attention.maps(trace, "cross", words=True)
    peaks = (maps.columns.labels[at] for at in maps.weights[0, 0].argmax(axis=-1))
    looked = dict(zip(maps.rows.labels, peaks, strict=True))
    assert "un chapeau noir" in trace.text
    assert (looked[" chapeau"], looked[" noir"]) == (" hat", " black")


@claim("mask", "Exactly none")
def _(model, trace, edits, load):
    assert not np.triu(trace.decoder_attention, 1).any()


@claim("heads", "It stays right")
def _(model, trace, edits, load):
    assert trace.cross_attention.shape[:2] == (2, 4)
    assert edits == [ex.AblateHead(*cards.best_head(model))] == [ex.AblateHead(1, 0)]
    assert trace.text == "2026-12-25"
    every = [ex.AblateHead(*head) for head in np.ndindex(2, 4)]
    assert ex.decode(model, trace.source, edits=every).text != trace.text


@claim("t5", "One word of the input")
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


@pytest.mark.parametrize("name", STEPS)
def test_the_step_is_true(load, downloaded, name):
    step, (answer, check) = STEPS[name], CLAIMS[name]
    if store.is_hub_id(step.link["model"]):
        downloaded(step.link["model"])
    model = load(step.link["model"])
    edits = [parse_edit(step.link["edit"])] if "edit" in step.link else []
    assert step.options[step.right] == answer
    check(model, ex.decode(model, step.link["text"], edits=edits), edits, load)
