"""The curves under Length's picture: quality and similarity, over many more inputs."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from explorer_core.analysis import context, growing
from explorer_core.analysis.findings import lengths, wording
from explorer_core.analysis.progress import part_of
from explorer_core.catalog import cards, commands
from explorer_core.figures import curves
from explorer_core.models.model import Model
from explorer_core.tasks.base import PER_LENGTH
from explorer_core.text.numbers import percent
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.state import findings, library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, switch
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.row import Row, row

HEIGHT = 300
CURVE = Choice("curve", "joined", linked=False)
DETAIL = switch("detail")
UNTOUCHED = "These curves are of the untouched models."
NO_SAMPLES = (
    "This needs sample inputs from the model's training file, which a shared server never reads. "
    "Its owner can store the curves with the discover command."
)


def comparable(run: Run) -> list[Model]:
    """The models that count length as the chosen one does."""
    return [model for model in run.family if model.tokenizer.unit == run.model.tokenizer.unit]


def _what_is_lost(run: Run) -> None:
    for model in run.family:
        if recall := findings.of(model).recall:
            markup.caption(f"What the {library.title(model)} loses.", wording.recall(recall))


def point_to_sentences(line: Row, run: Run) -> None:
    """Lead from a bundled task whose inputs cannot be lengthened to one whose inputs can."""
    growing_tasks = (offer.task for offer in library.available()[0].values() if offer.task.grows)
    if run.task.bundled and (task := next(growing_tasks, None)):
        line.button("Lengthen sentences instead", partial(view.choose_task, task.name))


def show(run: Run, lines: Mapping[int, str], added: int, vectors: Array) -> None:
    """``vectors`` [line, dim] are those of ``lines``, each with ``added`` more sentences."""
    longer = growing.all_grown(list(lines.values()), added)
    with row("curves") as line:
        line.caption("Over many more inputs.", UNTOUCHED if run.view.edits else "")
        detailed = line.toggle("Show the spread, untrained models and a map of the texts", DETAIL)
    *quality, similarity = st.columns(1 + run.task.trained_here, gap="medium")
    for column in quality:  # we store no scores for a model that was trained elsewhere
        with column:
            _quality(run, detailed)
    with similarity:
        _similarity(run, longer[0], detailed)
    if detailed:
        _plane(run, dict(zip(lines, longer, strict=True)), vectors)
    if run.task.grows:
        _what_is_lost(run)
    markup.how_to_read(
        "Each text stands for what the decoder reads at its first step. The GRU encoder–decoder "
        "has that one vector $c$ for the whole text. Attention reads the source afresh at each "
        "step, so its first vector is mostly about the first word; the mean of all its steps would "
        "grow alike too. No two texts gain the same sentence. The curves use up to "
        f"{PER_LENGTH} other inputs a length. Compare within a model, since each has a space of "
        "its own. A high cosine alone proves no loss: the translations show that.",
        r"\cos(c, c') = \frac{c \cdot c'}{\lVert c \rVert\, \lVert c' \rVert}",
    )


def _largest_move(points: Sequence[curves.Point], quantity: str, digits: int = 0) -> str:
    """Say which curve changes most from its shortest inputs to its longest, and how."""
    by_series: dict[str, list[float]] = {}
    for point in sorted(points, key=lambda point: point["x"]):
        by_series.setdefault(point["series"], []).append(point["y"])
    name, values = max(by_series.items(), key=lambda one: abs(one[1][-1] - one[1][0]))
    first, last = (f"{value:z.{digits}f}" for value in (values[0], values[-1]))
    if not curves.has_a_line(points):
        each = ", ".join(f"{one} {only:z.{digits}f}" for one, (only, *_) in by_series.items())
        return f"The inputs are all of about one length, where {quantity} is: {each}."
    if first == last:
        return f"{quantity.capitalize()} stays level as the inputs grow."
    way = "rises" if values[-1] > values[0] else "falls"
    return f"{name}: {quantity} {way} from {first} to {last} as the inputs grow."


def _quality(run: Run, detailed: bool) -> None:
    measured = {model: found for model in run.family if (found := cards.read(model, "metrics"))}
    if not measured:
        markup.notices([commands.no_scores(run.model)], "hint")
        return
    first = next(iter(measured.values()))
    kinds = {"joined": "Joined sentences", "natural": "Single ones"}
    kinds = {kind: title for kind, title in kinds.items() if kind in first["by_length"]}
    kind = view.chosen(CURVE, kinds) if len(kinds) > 1 else "natural"
    points = [
        point | {"series": library.title(model), "x": point["length"], "y": point["value"]}
        for model, metrics in measured.items()
        if metrics["measure"] == first["measure"]
        for point in metrics["by_length"].get(kind, ())
    ]
    if not points:
        return
    if not detailed:
        points = [{key: point[key] for key in ("series", "x", "y")} for point in points]
    with row("quality") as line:
        higher = "Higher BLEU is better." if first["measure"] == "BLEU" else ""
        bands = " Bands are 95% intervals." if detailed else ""
        line.caption(_largest_move(points, "the score"), higher + bands)
        if len(kinds) > 1:
            line.pick("Test inputs", CURVE, kinds)
    if not curves.has_a_line(points):
        return
    measure = "BLEU" if first["measure"] == "BLEU" else "exact match, %"
    titles = f"source length in {first['length_unit']}", measure
    limit = run.model.longest_length, "longest in training"
    chart = curves.lines(points, library.colours(list(measured)), titles, HEIGHT, limit=limit)
    figures.show(chart, "quality", "Translation quality against source length, for each model")


def _similarity(run: Run, text: str, detailed: bool) -> None:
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
    means, untrained, own = [], [], []
    for model, curve in found.items():
        for one in curve:
            point = {"series": library.title(model), "x": one.length}
            spread = {"low": one.low, "high": one.high} if detailed else {}
            means.append(point | {"y": one.mean} | spread)
            if detailed and one.untrained is not None:
                untrained.append(point | {"y": one.untrained, "baseline": True})
        if detailed:
            length = model.tokenizer.length(text)
            cosine = lengths.place(length, results.vectors(model, [text])[0], curve)
            own.append({"series": library.title(model), "x": length, "y": cosine})
    dashed = ", dashed lines are untrained encoders," if untrained else ","
    reading = f"Bands are the middle 80%{dashed} and ◆ is the first text." if detailed else ""
    with row("similarity") as line:
        line.caption(_largest_move(means, "the mean cosine", 2), reading)
    if not curves.has_a_line(means):
        return
    titles = f"source length in {run.model.tokenizer.length_unit}", "cosine of first contexts"
    chart = curves.lines(means + untrained, library.colours(family), titles, HEIGHT, own=own)
    figures.show(
        chart,
        "similarity-by-length",
        "Cosine similarity between different inputs' contexts, by length",
    )


def _plane(run: Run, lines: Mapping[int, str], vectors: Array) -> None:
    if (projected := context.plane(vectors)) is None:
        markup.notices(["A map needs at least two texts whose vectors differ."], "hint")
        return
    places, kept, tokenizer = *projected, run.model.tokenizer
    markup.caption(
        f"Texts that lie near each other look alike to {library.title(run.model)}.",
        f"This flat map keeps {percent(kept)} of the variance of their vectors.",
    )
    points = [
        {"x": x, "y": y, "number": number, "text": line, "length": tokenizer.length(line)}
        for (number, line), (x, y) in zip(lines.items(), places.tolist(), strict=True)
    ]
    chart = curves.scatter(points, tokenizer.length_unit, HEIGHT)
    figures.show(chart, "plane", "The texts on a plane")
