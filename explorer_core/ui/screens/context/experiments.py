"""The context page's experiments on the user's own text."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import streamlit as st

from explorer_core.analysis import context
from explorer_core.charts import curves, heatmaps
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.limits import MAX_CHARACTERS
from explorer_core.text.normalize import normalize
from explorer_core.ui import markup
from explorer_core.ui.screens.context.bottleneck import comparable
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures

MOST_LINES = 40


def _point(
    series: str, length: float, shifts: Sequence[context.Shift], part: str
) -> list[dict[str, object]]:
    """The mean of the shifts of one part, if there are any."""
    chosen = [(shift.context, shift.log_prob) for shift in shifts if shift.part == part]
    if not chosen:
        return []
    moved, drop = np.mean(chosen, axis=0).tolist()
    return [{"part": part, "series": series, "x": length, "context": moved, "log_prob": drop}]


def change_one_part(run: Run) -> None:
    family = comparable(run)
    parts, unit = run.task.changeable_parts(run.model.tokenizer), run.model.tokenizer.length_unit
    work = [
        (model, group) for model in family for group in range(len(results.graded_inputs(model)))
    ]
    points, own, variants = [], [], dict[str, str]()
    with markup.progress("Changing the sample inputs.") as report:
        for done, (model, group) in enumerate(work):
            report(done / len(work))
            length = context.mean_length(model, results.graded_inputs(model)[group])
            for part in parts:
                points += _point(
                    library.title(model), length, results.graded_shifts(model, group), part
                )
        for model, part in product(family, parts):
            shifts = results.shifts(model, (run.trace.source,))
            own += _point(
                library.title(model), model.tokenizer.length(run.trace.source), shifts, part
            )
            variants |= {shift.part: shift.variant for shift in shifts}
    if not points:
        markup.notices(["This model's folder holds no sample inputs to change."], "hint")
        return
    markup.caption(
        "How far does one change reach the decoder?",
        "Top: how far the context moves, at the step where it moves most. Bottom: how much less "
        "likely the original output becomes. Lines average "
        f"{run.task.changes_per_length} inputs a "
        "length; ◆ is yours. A bottom line near 0 means that the "
        "decoder missed the change.",
    )
    measures = {"context": "largest 1 − cosine", "log_prob": "change in log p"}
    for column, part in zip(st.columns(len(parts)), parts, strict=True):
        with column:
            variant = variants.get(part, "your input has none")
            markup.caption(f"Change the {part}:", markup.around_change(run.trace.source, variant))
            for measure, title in measures.items():
                every = [0.0, *(float(point[measure]) for point in points + own)]  # type: ignore[arg-type]
                lines, marks = (
                    [point | {"y": point[measure]} for point in some if point["part"] == part]
                    for some in (points, own)
                )
                top = measure == "context"
                chart = curves.lines(
                    lines,
                    library.colours(family),
                    (f"length in {unit}", title),
                    225 if top else 200,
                    own=marks,
                    domain=(min(every), max(every)),
                    legend=top,
                )
                name = f"{measure}-{part.split()[0]}"
                figures.show(chart, name, f"{title} when the {part} changes, by length")
    markup.how_to_read(
        "Each model's own output for the original input is forced on both inputs, so the steps "
        "line up, and what is compared is what the decoder really read at each one. The largest "
        "change counts, because a mean would shrink with length. Compare how each curve bends, "
        "not its height: every model has a space of its own.",
        r"\max_t \big(1 - \cos(c_t, c'_t)\big), \qquad \log p(y \mid x') - \log p(y \mid x)",
    )


def formation(run: Run) -> None:
    markup.caption(
        "The summary after each token, against the finished one.",
        "At 1 they point the same way. A jump marks a token that rewrote the summary; a flat "
        "stretch, tokens that changed little.",
    )
    found = {}
    for model in run.family:
        if (other := run.of(model)).trace.source_tokens == run.trace.source_tokens:
            with st.spinner("Encoding each prefix."):
                summaries = context.formation(model, other.trace)
            for name, curve in summaries.items():
                found[f"{library.title(model)}: {name}"] = (
                    curve,
                    model.network.colour,
                    name.endswith(("←", "layer 0")),
                )
    figure = heatmaps.token_curves(
        found, run.trace.source_tokens, ("source token", "cosine with the final vector")
    )
    figures.show(figure, "formation", "Cosine of the running summary with the final one")
    markup.how_to_read(
        "A recurrent encoder has a state after every token, and its last one is the summary. A "
        "backward encoder finishes at the first token. A Transformer keeps no running state, so "
        "each prefix is encoded afresh and compared by what the decoder reads at its first step.",
        r"\cos(h_j,\, h_T), \qquad j = 1, \dots, T",
    )


def _usable_lines(run: Run, typed: str) -> list[str]:
    """Shortest first. Raises InputError on a line that the model cannot read."""
    if len(typed) > MOST_LINES * MAX_CHARACTERS:
        raise InputError(f"The limit is {MOST_LINES} lines of {MAX_CHARACTERS:,} characters.")
    lines = {number: normalize(line) for number, line in enumerate(typed.splitlines(), 1)}
    lines = {number: line for number, line in lines.items() if line}
    if len(lines) > MOST_LINES:
        raise InputError(f"There are {len(lines):,} lines. The limit is {MOST_LINES}.")
    for number, line in lines.items():
        try:
            read_source(run.model, line)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    own = [] if run.trace.source in lines.values() else [run.trace.source]
    return sorted([*own, *lines.values()], key=run.model.tokenizer.length)


def own_lines(run: Run) -> None:
    model = run.model
    matrix, plane, entry = st.columns([9, 7, 5])
    typed = entry.text_area(
        "Your lines, compared with the input above",
        "\n".join(run.task.lines),
        height=450,
        key=f"lines {model.task}",
        persist_state="session",
    )
    try:
        lines = _usable_lines(run, typed)
    except InputError as error:
        with matrix:
            markup.notices([str(error)], "problem")
        return
    with matrix, st.spinner("Encoding the lines."):
        vectors = context.context_vectors(model, lines)
    with matrix:
        markup.caption(
            "Similarity, shortest line first.", "The nearer to 1, the more alike to the decoder."
        )
        similarity = context.cosines(vectors, vectors)
        numbers = [str(number) for number in range(1, len(lines) + 1)]
        labels = [f"{number} {line}" for number, line in zip(numbers, lines, strict=True)]
        figure = heatmaps.token_map(
            similarity,
            labels,
            numbers,
            ("", "line"),
            (520, 420),
            quantity="cosine",
            limits=(-1 if similarity.min() < -0.05 else 0, 1),
            label_room=150,
        )
        figures.show(figure, "matrix", "Cosine similarity between the lines")
    with plane:
        if (projected := context.plane(vectors)) is None:
            markup.notices(["A map needs at least two lines whose vectors differ."], "hint")
        else:
            markup.caption(
                "A map.",
                f"Near lines have like vectors. It keeps {projected[1]:.0%} of their variance.",
            )
            points = [
                {
                    "x": x,
                    "y": y,
                    "number": number,
                    "text": line,
                    "length": model.tokenizer.length(line),
                }
                for number, (line, (x, y)) in enumerate(
                    zip(lines, projected[0].tolist(), strict=True), 1
                )
            ]
            chart = curves.scatter(points, model.tokenizer.length_unit, 420)
            figures.show(chart, "plane", "The lines on a plane")
    markup.how_to_read(
        "Each line is encoded, and stands here as what the decoder reads at its first step. With "
        "attention that is mostly about the words that get translated first; the GRU's vector "
        "has to hold the whole line. Cosines compare within a model, not between models.",
        r"S_{ab} = \cos(c_a, c_b)",
    )
