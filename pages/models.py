"""Models: a card for each, from the files in its folder."""

import streamlit as st

from explorer_core import tasks
from explorer_core.figures import diagram
from explorer_core.ui import frame, markup
from explorer_core.ui.screens.models import model_card
from explorer_core.ui.widgets import figures

model, family = frame.chosen()
network = model.network

about, measured = st.columns(2, gap="medium")
with about:
    size = f"{network.parameter_count():,} parameters, {len(model.tokenizer):,} tokens."
    markup.caption(f"{model.name}: {network.title} ({network.paper}).", size)
    elsewhere = not tasks.of(model).trained_here  # with no curves, its diagram gets their room
    chart = diagram.flow(network.diagram(), network.colour, upright=elsewhere)
    figures.show(chart, "diagram")
    model_card.training_curves(family)
    model_card.training(model)
    model_card.departures(model)
with measured:
    if elsewhere:
        model_card.pretrained(model)
    else:
        model_card.scores(family)
    if contest := model_card.contest(family):
        markup.notices([contest], "hint")
    model_card.failures(model)

markup.how_to_read(
    "Every figure here is read from the model's folder, where `train` and `evaluate` wrote it; "
    "the failures are decoded live. Training lowers the loss: the model's mean surprise at the "
    "right next token, given the right tokens before it.",
    r"\mathcal{L} = -\frac{1}{|y|} \sum_t \log p(y_t \mid y_{<t}, x)",
)
