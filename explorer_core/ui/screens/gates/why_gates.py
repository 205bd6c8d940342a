"""Why gates exist: the gradient against distance, for three cells, untrained and trained."""

import streamlit as st

from explorer_core.analysis import gradients
from explorer_core.ui import frame, markup
from explorer_core.ui.state import library, results
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.gradient_curves import COMPARED, chart, shares_left


def show() -> None:
    run, models = frame.current(), [library.model(name) for name in COMPARED]
    own = run.model in library.stand_ins(models[0])
    text = gradients.long_input(run.trace.source if own else "")
    markup.caption(
        "How much of a training signal reaches an early token?",
        "The gradient of the summary c with respect to each token's embedding, by autograd. Where "
        "a curve is low, training can hardly learn from that token. The input is "
        f"{gradients.REACH} characters of dates{', ending in yours' * own}.",
    )
    # One axis for both charts, so that they compare.
    every = [results.reach(model, text, state) for model in models for state in (True, False)]
    domain = float(min(n[n > 0].min() for n in every)), float(max(n.max() for n in every))
    for column, trained in zip(st.columns(2, gap="medium"), (False, True), strict=True):
        state = "trained" if trained else "untrained"
        with column:
            markup.caption(f"{state.capitalize()}.", shares_left(models, text, trained))
            drawn = chart(models, text, trained, 370, domain)
            figures.show(drawn, f"gradient-{state}", f"Gradient norm by distance, {state}")
    markup.how_to_read(
        "Each token further back multiplies the gradient by one more matrix. In a plain cell that "
        "is $U$ times tanh's slope, so it fades geometrically: a straight line here. A gate adds a "
        "path that is multiplied only by $1 - z$ or $f$, which can stay near 1. The gap is in the "
        "untrained models, where learning has to begin. On inputs as short as dates, training "
        "lifts the plain cell too.",
        r"\frac{\partial h_T}{\partial h_j} = \prod_{t=j+1}^{T} "
        r"\frac{\partial h_t}{\partial h_{t-1}}",
    )
