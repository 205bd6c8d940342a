"""The measured parts of a model's card."""

from math import isclose
from typing import Any

import streamlit as st

from explorer_core import tasks
from explorer_core.catalog import cards, commands
from explorer_core.decoding.edits import KIND_NAMES
from explorer_core.figures import curves, diagram
from explorer_core.models.model import Model
from explorer_core.text.numbers import out_of_100
from explorer_core.ui import frame, markup
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.models import adding
from explorer_core.ui.state import library, results
from explorer_core.ui.state.site import Tab
from explorer_core.ui.widgets import figures

MOST_FAILURES = 4
HEADLINE_ROWS = 4


def _lowest_loss(ends: dict[str, float]) -> str:
    best = min(ends, key=ends.__getitem__)
    if len({f"{end:.2f}" for end in ends.values()}) == 1:
        return f"Training brings the loss to {ends[best]:.2f}."
    return f"Training brings the loss lowest in {best}, to {ends[best]:.2f}."


def training_curves(family: list[Model]) -> None:
    """Held-out loss if every model has it; else the training loss, so that like meets like."""
    recorded = {
        library.title(model): cards.read(model, "training").get("curve", ()) for model in family
    }
    held_out = all("dev_loss" in point for curve in recorded.values() for point in curve)
    loss = "dev_loss" if held_out else "train_loss"
    points = [
        {"series": name, "x": point["tokens"] / 1e6, "y": point[loss]}
        for name, curve in recorded.items()
        for point in curve
    ]
    pairs = "held-out pairs" if held_out else "the training pairs themselves"
    if curves.has_a_line(points):
        ends = {name: curve[-1][loss] for name, curve in recorded.items() if curve}
        markup.caption(_lowest_loss(ends), f"It is measured on {pairs}.")
        titles = "target tokens seen, millions", "loss, nats a token"
        chart = curves.lines(points, library.colours(family), titles, 225)
        figures.show(chart, "learning", "Loss during training")
    elif points:
        losses = ", ".join(f"{point['series']} {point['y']:.2f}" for point in points)
        markup.caption("Too short a run for a curve.", f"The loss on {pairs}: {losses}.")


def training(model: Model) -> None:
    if not (record := cards.read(model, "training")):
        return
    earlier = sum(run["tokens"] for run in record.get("earlier", ()))
    after = f", carrying on from weights that had seen {earlier:,}" if earlier else ""
    markup.caption(
        "Training.",
        f"{record['tokens']:,} target tokens in {record['steps']:,} steps{after}. {record['data']}",
    )
    with st.expander("Sources, terms and the command"):
        markup.caption("", record["terms"])
        st.code(record["command"], None, wrap_lines=True)


def departures(model: Model) -> None:
    if found := model.network.departures:
        with st.expander(f"Where it departs from the paper ({len(found)})"):
            for part, text in found.items():
                markup.caption(f"{part.capitalize()}.", text)


def _figure(figure: dict[str, Any] | None) -> str:
    if figure is None:
        return ""
    interval = "–".join(out_of_100(figure[end]) for end in ("low", "high") if end in figure)
    return tag("span", tag("b", out_of_100(figure["value"])), " ", tag("small", interval))


def _best_score(family: list[Model], found: list[Any], test: str, name: str) -> str:
    values = {
        library.title(model): some[test][name]["value"]
        for model, some in zip(family, found, strict=True)
        if name in some.get(test, {})
    }
    best = out_of_100(max(values.values()))
    names = [title for title, value in values.items() if out_of_100(value) == best]
    verb = "scores" if len(values) == 1 else "leads with" if len(names) == 1 else "lead with"
    return f"{' and '.join(names)} {verb} {best} on {test} ({name})."


def scores(family: list[Model]) -> None:
    found = [cards.read(model, "metrics").get("scores", {}) for model in family]
    keys = dict.fromkeys((test, name) for some in found for test in some for name in some[test])
    if not keys:
        markup.notices([commands.no_scores(family[0])], "hint")
        return
    head = ["", *map(library.title, family)]
    rows = [
        [f"{test}: {name}", *(_figure(some.get(test, {}).get(name)) for some in found)]
        for test, name in keys
    ]
    # One figure for each test set leads: the first of those that are no variation of another.
    leading = {test: name for test, name in reversed(keys) if ", " not in test}
    first = [row for row, key in zip(rows, keys, strict=True) if key in leading.items()]
    first = rows if len(rows) <= HEADLINE_ROWS else first
    rest = [row for row in rows if row not in first]
    markup.caption(_best_score(family, found, *next(iter(keys))), "Scores are out of 100.")
    st.html(markup.table([head, *first]))
    if rest:
        with st.expander(f"{len(rest)} more figures"):
            st.html(markup.table([head, *rest]))
            signatures = (
                figure.get("signature")
                for some in found
                for test in some.values()
                for figure in test.values()
            )
            markup.notices(list(dict.fromkeys(filter(None, signatures))), "hint list")


def _budget(model: Model) -> tuple[object, int]:
    record = cards.read(model, "training")
    runs = [*record.get("earlier", ()), record] if record else []
    return record.get("data"), sum(run["tokens"] for run in runs)


def _bleu(model: Model) -> dict[str, float]:
    """By test set, without their careless retypings."""
    found = cards.read(model, "metrics").get("scores", {})
    return {test: some["BLEU"]["value"] for test, some in found.items() if "chrF" in some}


def contest(family: list[Model]) -> str:
    """What to say where the older attention model beats the Transformer."""
    by_kind = {model.sites.additive: model for model in family if model.sites.attention}
    if len(by_kind) < 2:
        return ""
    older, newer = _bleu(by_kind[True]), _bleu(by_kind[False])
    if not (ahead := [test for test in older if older[test] > newer.get(test, 100)]):
        return ""
    result = f"The attention model beats the Transformer on {' and '.join(ahead)}."
    (data, tokens), (other_data, other_tokens) = _budget(by_kind[True]), _budget(by_kind[False])
    if data != other_data or not isclose(tokens, other_tokens, rel_tol=0.05):
        return (
            f"{result} That says little about the two designs, because they were not trained "
            f"alike: on {tokens:,} and {other_tokens:,} target tokens"
            f"{'' if data == other_data else ', of different data'}."
        )
    return (
        f"{result} Both had the same data and budget. A likely reason: a recurrent network has "
        "word order and nearness built in, while a Transformer must learn them from examples, and "
        "these models are small and saw few. The Transformer's edge is that it trains in "
        "parallel, and so can be scaled up."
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
    st.code(commands.to_evaluate(model), None, wrap_lines=True)


def _draw() -> None:
    model, family = frame.chosen()
    network = model.network
    adding.show()

    about, measured = st.columns(2, gap="medium")
    with about:
        size = f"{network.parameter_count():,} parameters, {len(model.tokenizer):,} tokens."
        markup.caption(f"{model.name}: {network.title} ({network.paper}).", size)
        elsewhere = not tasks.of(model).trained_here  # with no curves, its diagram gets their room
        chart = diagram.flow(network.diagram(), network.colour, upright=elsewhere)
        figures.show(chart, "diagram")
        training_curves(family)
        training(model)
        departures(model)
    with measured:
        if elsewhere:
            pretrained(model)
        else:
            scores(family)
        if verdict := contest(family):
            markup.notices([verdict], "hint")
        failures(model)

    markup.how_to_read(
        "Every figure here is read from the model's folder, where `train` and `evaluate` wrote it; "
        "the failures are decoded live. Small figures are 95% bootstrap intervals. Training lowers "
        "the loss: the model's mean surprise at the right next token, given those before it.",
        r"\mathcal{L} = -\frac{1}{|y|} \sum_t \log p(y_t \mid y_{<t}, x)",
    )


TAB = Tab("", "", _draw)
