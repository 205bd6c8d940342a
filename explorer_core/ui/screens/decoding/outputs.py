"""Every model's output for the input, side by side."""

import streamlit as st

from explorer_core.catalog.loading import BUNDLED
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.decoding import pretrained
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run

_MARKS = {
    None: "",
    True: tag("span", "✓ right", classes="verdict"),
    False: tag("span", "✗ wrong", classes="verdict wrong"),
}


def side_by_side(run: Run) -> None:
    texts = {model: _output(run, model) for model in run.family}
    size = "output long" if max(map(len, texts.values())) > 40 else "output"
    place, beside = (st.container(), None) if run.task.trained_here else st.columns(2)
    with place:
        markup.card_row(_card(run, model, text, size) for model, text in texts.items())
    if beside:
        with beside:
            pretrained.show(run)


def _output(run: Run, model: Model) -> str:
    if model is run.model:
        return run.trace.text
    try:
        return results.translations(model, [run.view.text], run.view.beam, run.view.length_penalty)[
            0
        ]
    except InputError as error:  # its own tokenizer may make more tokens of the input
        return f"({error})"


def _card(run: Run, model: Model, text: str, size: str) -> Html:
    right = run.task.verdict(run.trace.source, text)
    output = tag("p", text or "(nothing)", _MARKS[right], classes=size)
    roomy = model.name in BUNDLED and len(run.family) <= 3
    title = model.network.title if roomy else library.title(model)
    chosen = model is run.model
    note = "edited" if chosen and run.view != run.view.untouched() else model.network.paper
    return markup.card(title, model.network.colour, output, note=note, chosen=chosen)
