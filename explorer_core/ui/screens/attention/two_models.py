"""**Compare with**: both models' outputs, each token's gain, and the heads that moved most."""

from math import exp

import streamlit as st

from explorer_core.analysis import comparison
from explorer_core.analysis.comparison import Comparison
from explorer_core.analysis.patching import Head
from explorer_core.figures import studies
from explorer_core.text.numbers import percent
from explorer_core.text.words import shortened, visible
from explorer_core.ui import markup
from explorer_core.ui.state import library, results
from explorer_core.ui.state.library import Offer
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import figures

NO_CHANGE = 0.005  # nats: what rounds to 0 on the board


def compare(run: Run, offer: Offer) -> tuple[Run, Comparison]:
    """Run the offered model on the same input, in the same languages if it takes any."""
    with st.spinner(f"Running {markup.literal(offer.name)}."):
        model, ours = offer.open(), run.model.tokenizer.languages
        shared = (ours.source, ours.target) if ours and model.tokenizer.languages else ("", "")
        other = run.of(library.in_languages(model, shared))
        found = comparison.of_traces(run.model, other.model, run.trace, other.trace, results.along)
    return other, found


def _result(found: Comparison) -> str:
    first, other = studies.model_names(found)
    same = "The outputs are the same." if found.trace.text == found.other_trace.text else ""
    if (change := found.change) is None:
        return f"{same} {comparison.TOKENIZERS_DIFFER}"
    if abs(change[step := int(abs(change).argmax())]) < NO_CHANGE:
        return f"{same} Both models give every token about the same probability."
    token, own = visible(found.trace.output_tokens[step]), found.trace.log_probs[step]
    ours, theirs = percent(exp(own)), percent(exp(own - change[step]))
    return f"{same} The models differ most on “{token}”: {ours} in {first}, {theirs} in {other}."


def show(run: Run, other: Run, found: Comparison, picked: Head | None, on_head: Handler) -> None:
    read = shortened(other.view.text, 60)
    respelt = f"{other.model.name} reads “{read}”." if other.view.text != run.view.text else ""
    markup.caption(_result(found).strip(), respelt)
    figure = studies.two_models(found, [picked] if picked else [])
    figures.show(figure, "comparison", cell=on_head)
    own = (notice for notice in other.trace.notices if notice not in run.trace.notices)
    markup.notices([f"{other.model.name}: {notice}" for notice in own], "hint")
