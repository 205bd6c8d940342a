"""Why gates exist: the gradient against distance, for three cells, untrained and trained."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import streamlit as st

from explorer_core.analysis import gradients
from explorer_core.models.model import Model
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.screens.gates import gated
from explorer_core.ui.state import library, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import figures, formulas
from explorer_core.ui.widgets.gradient_curves import COMPARED, FAR, STARTS, at_far, chart, shares
from explorer_core.ui.widgets.row import row

CLEAR_GAIN = 10  # times the plain cell's share, before the gates get the credit


START = Choice("start", "ours", {name: title for name, (title, _) in STARTS.items()})


def _finding(far: Mapping[str, float]) -> str:
    """``far`` holds the untrained models' shares, the plain cell's first."""
    (plain, own), *gated_cells = far.items()
    name, best = max(gated_cells, key=lambda one: one[1])
    if best < CLEAR_GAIN * own:
        return f"Started like this, gates carry a training signal little further than {plain}."
    return (
        f"Before training, {markup.power_of_ten(best / own)} times as much of a training signal "
        f"reaches {FAR} tokens back in the {name} as in {plain}'s plain cell."
    )


def _show(run: Run) -> None:
    models = [library.model(name) for name in COMPARED]
    own = run.model in library.stand_ins(models[0])
    text = gradients.long_input(run.trace.source if own else "")
    left: dict[bool, dict[Model, Array]] = {False: {}, True: {}}
    with row("starts") as line:
        _, shut = STARTS[view.chosen(START)]
        with markup.progress("Taking the gradients.") as report:
            for done, (model, trained) in enumerate(product(models, left)):
                report(done / (2 * len(models)))
                left[trained][model] = shares(model, text, trained, 1.0 if trained else shut)
        untouched = " The models are untouched." if run.view.edits else ""
        reading = "Where a curve is low, training can hardly learn from that token."
        line.caption(_finding(at_far(left[False])), reading + untouched)
        line.add(markup.tag("span", "The gates start"))
        line.pick("How the gates start", START)
    # One axis for both charts, so that they compare.
    every = np.concatenate([some for by_model in left.values() for some in by_model.values()])
    domain = float(every[every > 0].min()), float(every.max())
    for column, trained in zip(st.columns(2, gap="medium"), left, strict=True):
        state, far = "trained" if trained else "untrained", at_far(left[trained])
        listed = ", ".join(f"{name} {markup.power_of_ten(share)}" for name, share in far.items())
        with column:
            title = "Trained, from our start." if trained else "Untrained."
            markup.caption(title, f"{FAR} tokens back, the share that is left: {listed}.")
            about = f"The share of the gradient that is left, by distance, {state}"
            figures.show(chart(left[trained], 350, domain), f"gradient-{state}", about)
    markup.how_to_read(
        "The signal is the gradient of the summary $c$ with respect to each token's embedding, by "
        "autograd. Its norm is drawn as a share of that at the last character. The input is "
        f"{gradients.REACH} characters of dates{', ending in yours' if own else ''}. "
        "Each token further back multiplies the gradient by one more matrix. In a plain cell that "
        "is $U$ times tanh's slope, so it fades geometrically: a straight line here. A gate adds a "
        "path that is multiplied only by $1 - z$ or $f$, which can stay near 1. A half-open gate "
        "halves it at every token instead, so the first biases decide. The gap is in the "
        "untrained models, where learning has to begin. On inputs as short as dates, training "
        "lifts the plain cell too." + formulas.departures(models[1], "start"),
        r"\frac{\partial h_T}{\partial h_j} = \prod_{t=j+1}^{T} "
        r"\frac{\partial h_t}{\partial h_{t-1}}",
    )


TAB = gated.tab("gradient", "Why gates exist", _show, START)
