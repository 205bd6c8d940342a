"""Why gates exist: the gradient against distance, for three cells, untrained and trained."""

from itertools import product

import streamlit as st

from explorer_core.analysis import gradients
from explorer_core.ui import markup
from explorer_core.ui.screens.gates import gated
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import figures, formulas
from explorer_core.ui.widgets.gradient_curves import COMPARED, STARTS, chart, shares_left
from explorer_core.ui.widgets.row import row

# A name in the link -> its title, and the factor on the gates' first biases.


START = Choice("start", "ours", {name: title for name, (title, _) in STARTS.items()})


def _show(run: Run) -> None:
    models = [library.model(name) for name in COMPARED]
    own = run.model in library.stand_ins(models[0])
    text = gradients.long_input(run.trace.source if own else "")
    markup.caption(
        "How much of a training signal reaches an early token?",
        "The gradient of the summary c with respect to each token's embedding, by autograd. Where "
        "a curve is low, training can hardly learn from that token. The input is "
        f"{gradients.REACH} characters of dates{', ending in yours' if own else ''}."
        + (" The models are untouched." if run.view.edits else ""),
    )
    with row("starts") as line:
        _, shut = STARTS[line.pick("How the gates start", START)]
        line.caption(
            "How the gates start.",
            "Gates help here only because ours start partly shut. Try them half open, with their "
            "biases at 0.",
        )
    states = ("untrained", False, shut), ("trained", True, 1.0)
    # One axis for both charts, so that they compare.
    curves, every = list(product(models, states)), []
    with markup.progress("Taking the gradients.") as report:
        for done, (model, (_, trained, start)) in enumerate(curves):
            report(done / len(curves))
            every.append(results.reach(model, text, trained, start))
    domain = float(min(n[n > 0].min() for n in every)), float(max(n.max() for n in every))
    for column, (state, trained, start) in zip(st.columns(2, gap="medium"), states, strict=True):
        with column:
            title = "Trained, from our start." if trained else "Untrained."
            markup.caption(title, shares_left(models, text, trained, start))
            drawn = chart(models, text, trained, 350, domain, start)
            figures.show(drawn, f"gradient-{state}", f"Gradient norm by distance, {state}")
    markup.how_to_read(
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
