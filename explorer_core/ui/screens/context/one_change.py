"""Change one part of an input, and see how far that reaches the decoder."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import streamlit as st

from explorer_core.analysis import context
from explorer_core.charts import curves
from explorer_core.ui import markup
from explorer_core.ui.screens.context.bottleneck import UNTOUCHED, comparable
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures


def _point(
    series: str, length: float, shifts: Sequence[context.Shift], part: str
) -> list[dict[str, object]]:
    """The mean of the shifts of one part, if there are any."""
    chosen = [(shift.context, shift.log_prob) for shift in shifts if shift.part == part]
    if not chosen:
        return []
    moved, drop = np.mean(chosen, axis=0).tolist()
    return [{"part": part, "series": series, "x": length, "context": moved, "log_prob": drop}]


def show(run: Run) -> None:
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
    markup.notices([UNTOUCHED] if run.view.edits else [], "hint")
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
