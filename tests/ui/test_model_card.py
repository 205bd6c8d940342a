"""A model's card claims no more than its folder records."""

import json
from dataclasses import replace

import pytest

from explorer_core.ui import markup
from explorer_core.ui.screens.models import model_card
from explorer_core.ui.widgets import figures


@pytest.fixture
def carded(load, tmp_path):
    def carded(name, tokens=1000, bleu=0, curve=()):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        training = {"command": "", "data": "pairs", "terms": "", "steps": 1, "minutes": 1}
        scores = {"Test": {"BLEU": {"value": bleu}, "chrF": {"value": 0}}}
        for card, content in {
            "training": training | {"tokens": tokens, "curve": curve},
            "metrics": {"scores": scores, "by_length": {}, "length_unit": "", "measure": ""},
        }.items():
            (folder / f"{card}.json").write_text(json.dumps(content | {"format_version": 1}))
        return replace(load(name), folder=folder)

    return carded


def test_a_win_is_put_down_to_the_design_only_between_equal_budgets(carded):
    def said(tokens, bleu):
        return model_card.contest(
            [carded("date-attention", tokens, bleu), carded("date-transformer", 1000, 20)]
        )

    assert "A likely reason" in said(1000, 30)
    assert "5,000 and 1,000" in said(5000, 30) and "reason" not in said(5000, 30)
    assert said(1000, 10) == ""


@pytest.mark.parametrize(
    ("point", "count", "words", "charts"),
    [
        ({"train_loss": 1, "dev_loss": 2}, 2, "held-out pairs", 1),
        ({"train_loss": 1}, 2, "the training pairs themselves", 1),
        ({"train_loss": 1}, 1, "Too short a run", 0),
    ],
)
def test_the_loss_is_called_what_it_is(carded, monkeypatch, point, count, words, charts):
    captions, drawn = [], []
    monkeypatch.setattr(markup, "caption", lambda *parts: captions.extend(parts))
    monkeypatch.setattr(figures, "show", lambda *chart: drawn.append(chart))
    curve = [point | {"tokens": tokens} for tokens in range(count)]
    model_card.training_curves([carded("date-gru", curve=curve)])
    assert words in " ".join(captions) and len(drawn) == charts
