"""Change one part of an input, and see how far that reaches the decoder."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import streamlit as st

from explorer_core.analysis.findings import lengths
from explorer_core.analysis.findings.store import Reach
from explorer_core.analysis.progress import part_of
from explorer_core.figures import curves
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.screens.context.length_curves import NO_SAMPLES, UNTOUCHED, comparable
from explorer_core.ui.state import findings, library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures


def _points(model: Model, found: Iterable[Reach]) -> list[dict[str, Any]]:
    return [asdict(one) | {"series": library.title(model), "x": one.length} for one in found]


def show(run: Run) -> None:
    family, text = comparable(run), run.trace.source
    parts, unit = run.task.changeable_parts(run.model.tokenizer), run.model.tokenizer.length_unit
    points, own, variants = [], [], dict[str, str]()
    with markup.progress("Changing the sample inputs.") as report:
        for done, model in enumerate(family):
            points += _points(model, findings.reach(model, part_of(report, done, len(family))))
            shifts = results.shifts(model, text)
            own += _points(model, lengths.mean_reach(model.tokenizer.length(text), shifts))
            variants |= {shift.part: shift.variant for shift in shifts}
    if not points:
        markup.notices([NO_SAMPLES], "hint")
        return
    markup.notices([UNTOUCHED] if run.view.edits else [], "hint")
    markup.caption(
        "Over many more inputs: does one change still reach the decoder?",
        "The upper charts show how far the context vector moves. The lower ones show how much "
        "less likely the first output becomes, so 0 means that the decoder missed the change. "
        "◆ is your input.",
    )
    measures = {"context": "largest 1 − cosine", "log_prob": "change in log p"}
    for column, part in zip(st.columns(len(parts)), parts, strict=True):
        with column:
            variant = variants.get(part, "your input has none")
            markup.caption(f"Change the {part}:", markup.around_change(text, variant))
            for measure, title in measures.items():
                every = [0.0, *(point[measure] for point in points + own)]
                lines, marks = (
                    [point | {"y": point[measure]} for point in some if point["part"] == part]
                    for some in (points, own)
                )
                chart = curves.lines(
                    lines,
                    library.colours(family),
                    (f"length in {unit}", title),
                    225,
                    own=marks,
                    domain=(min(every), max(every)),
                )
                name = f"{measure}-{part.split()[0]}"
                figures.show(chart, name, f"{title} when the {part} changes, by length")
    markup.how_to_read(
        "A model's own output for one input is forced on both twins, so that their steps line "
        "up. In the picture, that is its output for the text before any sentence was added. The "
        "two are compared at the step where their contexts differ most, because a mean over steps "
        f"would shrink with length. The curves average {run.task.changes_per_length} inputs a "
        "length. Compare how each bends, not its height: every model has a space of its own.",
        r"\max_t \big(1 - \cos(c_t, c'_t)\big), \qquad \log p(y \mid x') - \log p(y \mid x)",
    )
