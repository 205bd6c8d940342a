"""The measured parts of a model's card."""

from typing import Any

import streamlit as st

from explorer_core import tasks
from explorer_core.catalog import cards
from explorer_core.charts import curves
from explorer_core.decoding.edits import KIND_NAMES
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import library, results
from explorer_core.ui.widgets import figures

MOST_FAILURES = 4
HEADLINE_ROWS = 4


def training_curves(family: list[Model]) -> None:
    points = [
        {
            "series": library.title(model),
            "x": point["tokens"] / 1e6,
            "y": point.get("dev_loss", point["train_loss"]),
        }
        for model in family
        for point in cards.read(model, "training").get("curve", ())
    ]
    if points:
        markup.caption(
            "Learning curves.", "The loss on held-out pairs as training went on: lower is better."
        )
        titles = "target tokens seen, millions", "loss, nats a token"
        chart = curves.lines(points, library.colours(family), titles, 225)
        figures.show(chart, "learning", "Loss during training")


def _figure(figure: dict[str, Any] | None) -> str:
    if figure is None:
        return ""
    interval = f" {figure['low']:.1f}–{figure['high']:.1f}" if "low" in figure else ""
    return tag(
        "span",
        tag("b", f"{figure['value']:.{2 if figure['value'] > 99 else 1}f}"),
        tag("small", interval),
    )


def scores(family: list[Model]) -> None:
    found = [cards.read(model, "metrics").get("scores", {}) for model in family]
    keys = dict.fromkeys((test, name) for some in found for test in some for name in some[test])
    if not keys:
        markup.notices(["No scores are stored yet. Run seq2seq-explorer evaluate."], "hint")
        return
    head = ["", *map(library.title, family)]
    rows = [
        [f"{test}: {name}", *(_figure(some.get(test, {}).get(name)) for some in found)]
        for test, name in keys
    ]
    markup.caption("Scores, out of 100.", "Small figures are 95% bootstrap intervals.")
    st.html(markup.table([head, *rows[:HEADLINE_ROWS]]))
    if rows[HEADLINE_ROWS:]:
        with st.expander("Careless typing, names and numbers"):
            st.html(markup.table([head, *rows[HEADLINE_ROWS:]]))
            signatures = (
                figure.get("signature")
                for some in found
                for test in some.values()
                for figure in test.values()
            )
            markup.notices(list(dict.fromkeys(filter(None, signatures))), "hint list")


def contest(family: list[Model]) -> None:
    """Say so where the older attention model beats the Transformer."""
    bleu = {
        model.sites.additive: {
            test: found["BLEU"]["value"]
            for test, found in list(cards.read(model, "metrics").get("scores", {}).items())[:2]
            if "BLEU" in found
        }
        for model in family
        if model.sites.attention
    }
    ahead = [
        test
        for test, value in bleu.get(True, {}).items()
        if value > bleu.get(False, {}).get(test, 100)
    ]
    if ahead:
        markup.notices(
            [
                f"The attention model beats the Transformer on {' and '.join(ahead)}. A likely "
                "reason: a recurrent network has word order and nearness built in, while a "
                "Transformer must learn them from examples, and these models are small and saw "
                "few. The Transformer's edge is that it trains in parallel, and so can be scaled "
                "up."
            ],
            "hint",
        )


def failures(model: Model) -> None:
    failed, tried = results.failures(model)
    if not tried:
        return
    what = tasks.of(model).hard_cases_title
    some = f"The first {MOST_FAILURES}:" if len(failed) > MOST_FAILURES else ""
    markup.caption(f"{model.name} gets {len(failed)} wrong out of {tried} {what}.", some)
    if failed:
        rows = [
            [failure.source, failure.output, failure.wanted] for failure in failed[:MOST_FAILURES]
        ]
        st.html(markup.table([["Input", "Its output", "A right output"], *rows]))


def pretrained(model: Model) -> None:
    heads = [
        [KIND_NAMES[kind].capitalize(), *map(str, shape)]
        for kind, shape in model.sites.attention.items()
    ]
    st.html(markup.table([["Attention", "Layers", "Heads in each"], *heads]))
    settings = [[name, str(value)] for name, value in model.network.rules.items()]
    effect = "These can overrule its likeliest token." if settings else "None overrules the model."
    markup.caption("Generation settings.", effect)
    if settings:
        st.html(markup.table([["Setting", "Value"], *settings]))
    markup.caption(
        "Trained elsewhere.",
        "Its own model card gives its data, terms and scores. To measure it on pairs of yours:",
    )
    st.code(f"seq2seq-explorer evaluate {model.name} --pairs FILE", "bash", wrap_lines=True)
