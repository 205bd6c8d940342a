"""The player draws each style of recorded model, and claims only what was measured."""

import pytest
from playwright.sync_api import expect
from student_models import OUTPUT, STYLES, WORDS, Stock, forced, ids, seeded

import explorer_core as ex

EVERY_MOMENT = """() => {
  const { transport, data } = seq2seqPlayer;
  return Array.from({ length: data.output.length - transport.first }, (_, at) => {
    transport.seek(transport.first + at);
    return document.querySelector(".player").innerText;
  }).join(" ");
}"""
# What each style's player must say, and whether it can be looked inside.
SAYS = {
    "stock": ("2 layers, masked from later tokens", True),
    "note": ("2 layers, masked from later tokens", False),
    "tutorial": ("In PyTorch z keeps", True),
    "luong": ("2 layers of PyTorch GRU, both ways", True),
    "sutskever": ("2 layers of LSTM, left to right", True),
    "cho": ("the same at every step", True),
    "elman": ("no attention was recorded", True),
    "projected": ("one recurrent cell", False),
    "cells": ("two PyTorch GRU cells, one reading each way", True),
    "own cell": ("was not recorded", False),
}


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page(viewport={"width": 1280, "height": 720}) as opened:
        yield opened


@pytest.fixture(scope="module")
def played(page, tmp_path_factory):
    """Trace -> all that its player says at any moment, and whether it has Look inside."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))

    def play(trace):
        ex.save_trace(trace, path := tmp_path_factory.mktemp("recorded") / "run.html")
        page.goto(path.as_uri())
        expect(page.locator(".narration")).not_to_be_empty()
        said = page.locator("body").inner_text() + page.evaluate(EVERY_MOMENT)
        if opens := bool(page.locator("button.look").count()):
            page.locator("button.look").click()
            said += page.evaluate(EVERY_MOMENT) + page.locator(".inside").text_content()
        assert not faults and "undefined" not in said and "NaN" not in page.inner_html("main")
        return said, opens

    return play


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@pytest.mark.parametrize("style", STYLES)
def test_every_style_plays(played, style):
    (said, opens), (wanted, should_open) = played(STYLES[style]()), SAYS[style]
    assert wanted in said and opens == should_open
    assert "Edited" not in said and "?" not in said


def test_a_faulty_model_is_not_captioned_as_a_healthy_one(played):
    said, _ = played(forced(seeded(Stock, causal=False), shifted=False))
    assert "of the weight goes to later tokens" in said and "unmasked" in said
    assert "Fed “le”, the decoder attends" in said
    for claim in ("masked from later tokens", "is fed back", "a start token"):
        assert claim not in said


@pytest.mark.parametrize("last", ["c", "<pad>"])
def test_a_sources_last_token_keeps_its_name(page, played, last):
    model = seeded(Stock)
    with ex.record(model) as run:
        logits = model(ids(OUTPUT[:3]), ids(["SOS", *OUTPUT[:-1]]))
    played(run.trace(["a", "b", last], OUTPUT, logits, WORDS))
    for labels in (".head .words span", ".map .column-label"):
        expect(page.locator(labels).last).to_have_text(last)
