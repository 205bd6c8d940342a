"""The context page's opening view: quality and similarity by length, and a growing input."""

from contextlib import suppress

import streamlit as st

from explorer_core.analysis import growing
from explorer_core.analysis.findings import lengths, wording
from explorer_core.analysis.progress import part_of
from explorer_core.catalog import cards, commands
from explorer_core.errors import InputError
from explorer_core.figures import curves
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import tag
from explorer_core.ui.state import findings, library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import controls, figures
from explorer_core.ui.widgets.departures import departures
from explorer_core.ui.widgets.row import row

ADDED = Choice("added", 0, range(growing.MOST_ADDED + 1), belongs_to=("text",))
CURVE = Choice("curve", "joined", linked=False)
UNTOUCHED = "These curves are of the untouched models."
NO_SAMPLES = (
    "This needs sample inputs from the model's training file, which a shared server never reads. "
    "Its owner can store the curves with the discover command."
)


def _height(run: Run) -> int:
    return 226 if run.task.grows else 350  # sentences leave room for "make it longer"


def comparable(run: Run) -> list[Model]:
    """The models that count length as the chosen one does."""
    return [model for model in run.family if model.tokenizer.unit == run.model.tokenizer.unit]


def _what_is_lost(run: Run) -> None:
    for model in run.family:
        if recall := findings.of(model).recall:
            markup.caption(f"What the {library.title(model)} loses.", wording.recall(recall))


def _point_to_sentences(run: Run) -> None:
    """From a task whose inputs are too short to strain any model."""
    growing_tasks = (offer.task for offer in library.available()[0].values() if offer.task.grows)
    if run.task.bundled and (task := next(growing_tasks, None)):
        button = controls.button("See it fail on sentences", send="task", value=task.name)
        hint = f"{run.task.title} are short enough for one vector, so nothing fails here."
        line = tag("div", hint, button, classes="line hint")
        components.live("to-sentences", line, task=view.choose_task)


def show(run: Run) -> None:
    if not run.task.grows:
        _point_to_sentences(run)
    if not run.task.trained_here:  # we store no scores for it
        similarity = st.container()
    else:
        quality, similarity = st.columns(2, gap="medium")
        with quality:
            _quality(run)
    longer = run.trace.source
    if run.task.grows:
        longer = _make_it_longer(run)
        _what_is_lost(run)
    markup.how_to_read(
        "The GRU encoder–decoder must fit any input into one vector $c$: if the vectors of "
        "unrelated inputs grow alike with length, the decoder has less to tell them apart by. "
        "Attention reads the source afresh at each step, and is measured here on what it reads "
        "at the first. **Cosines compare within a model, not between models**, since each has a "
        "space of its own.",
        r"\cos(c, c') = \frac{c \cdot c'}{\lVert c \rVert\, \lVert c' \rVert}",
    )
    with similarity:
        _similarity(run, longer)


def _quality(run: Run) -> None:
    measured = {model: found for model in run.family if (found := cards.read(model, "metrics"))}
    if not measured:
        markup.notices([commands.no_scores(run.model)], "hint")
        return
    first = next(iter(measured.values()))
    kinds = {"joined": "Joined", "natural": "Natural"}
    kinds = {kind: title for kind, title in kinds.items() if kind in first["by_length"]}
    kind = view.chosen(CURVE, kinds) if len(kinds) > 1 else "natural"
    points = [
        point | {"series": library.title(model), "x": point["length"], "y": point["value"]}
        for model, metrics in measured.items()
        if metrics["measure"] == first["measure"]
        for point in metrics["by_length"].get(kind, ())
    ]
    inputs = (
        "The same test sentences, 1 to 8 at a time." if kind == "joined" else "Held-out inputs."
    )
    reading = "Higher is better; bands are 95% intervals."
    if min(point["y"] for point in points) > 99:
        reading = (
            "The curves lie on top of each other: these inputs are too short to strain any model."
        )
    with row("quality") as line:
        line.caption("Quality by length.", f"{inputs} {reading}")
        if len(kinds) > 1:
            line.pick("Test inputs", CURVE, kinds)
    measure = "BLEU" if first["measure"] == "BLEU" else "exact match, %"
    titles = f"source length in {first['length_unit']}", measure
    limit = run.model.longest_length, "longest in training"
    chart = curves.lines(points, library.colours(list(measured)), titles, _height(run), limit=limit)
    figures.show(chart, "quality", "Translation quality against source length, for each model")


def _similarity(run: Run, text: str) -> None:
    family = comparable(run)
    with markup.progress("Encoding the sample inputs.") as report:
        found = {
            model: curve
            for done, model in enumerate(family)
            if (curve := findings.crowding(model, part_of(report, done, len(family))))
        }
    if not found:
        markup.notices([NO_SAMPLES], "hint")
        return
    fewest = min(point.inputs for curve in found.values() for point in curve)
    dashed = "dashed lines untrained encoders, " if run.task.trained_here else ""
    longer = "" if text == run.trace.source else ", made longer"
    markup.caption(
        "Similarity of different inputs.",
        f"Higher is more crowded: compare along a curve, not across. {fewest} inputs a length; "
        f"bands are the middle 80%, {dashed}and ◆ is your input{longer}. "
        + (UNTOUCHED if run.view.edits else ""),
    )
    points, own = [], []
    for model, curve in found.items():
        for one in curve:
            point = {"series": library.title(model), "x": one.length}
            points.append(point | {"y": one.mean, "low": one.low, "high": one.high})
            if one.untrained is not None:
                points.append(point | {"y": one.untrained, "baseline": True})
        with suppress(InputError):  # made longer, it is over the limit, which is said below
            length = model.tokenizer.length(text)
            cosine = lengths.place(length, results.vector(model, text), curve)
            own.append({"series": library.title(model), "x": length, "y": cosine})
    titles = f"source length in {run.model.tokenizer.length_unit}", "cosine of first contexts"
    chart = curves.lines(points, library.colours(family), titles, _height(run), own=own)
    figures.show(
        chart, "similarity", "Cosine similarity between different inputs' contexts, by length"
    )


def _make_it_longer(run: Run) -> str:
    added = view.chosen(ADDED, default=growing.enough(run.trace.source))
    parts = growing.grown(run.trace.source, added)
    text = " ".join(parts)
    with row("longer") as line:
        label, scale = "Make it longer: clauses added", (0, growing.MOST_ADDED, 1)
        line.slider(label, added, scale, lambda new: view.choose(ADDED, int(new)))
        line.caption(f"{len(text.split())} words:", text)
    departures(run, parts)
    return text
