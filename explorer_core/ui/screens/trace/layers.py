"""Layer by layer: the logit lens, and the output when the encoder stops early."""

from dataclasses import replace

import streamlit as st

from explorer_core.analysis import lens
from explorer_core.decoding.edits import StopEncoder
from explorer_core.decoding.generation import translate
from explorer_core.figures import studies
from explorer_core.models.model import Model
from explorer_core.ui import frame, markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import results
from explorer_core.ui.state.site import Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import differences, figures, formulas


@results.shared(16)
def _lens(model: Model, view: View) -> lens.Stream:
    """Without its vectors, which are not drawn and can take 20 MB."""
    stream = lens.logit_lens(model, results.trace(model, view), view.edits)
    return replace(stream, values=stream.values[..., :0].copy())


@results.shared(256)
def _stopped(model: Model, view: View, layer: int) -> str:
    others = [edit for edit in view.edits if not isinstance(edit, StopEncoder)]
    edits, penalty = [*others, StopEncoder(layer)], view.length_penalty
    return translate(model, [view.text], view.beam, edits=edits, length_penalty=penalty)[0]


def _stages(model: Model) -> int:
    return len(model.sites.stages("decoder"))


def _draw() -> None:
    if (run := frame.current().having("residual stream", _stages)) is None:
        return
    model = run.model
    decoder, encoder = st.columns([68, 32], gap="medium")
    with decoder, st.spinner("Reading each sub-layer."):
        stream = _lens(model, run.view)
    with decoder:
        markup.caption(
            "If the decoder stopped early, what would it write?",
            "Each cell is the likeliest token after that sub-layer. The yellower it is, the "
            "likelier the token that was really written.",
        )
        figures.show(studies.guesses_by_stage(stream), "lens", changes=run.changes)
    with encoder:
        markup.caption(
            "If the encoder stopped early?",
            f"The whole decoder reads that layer's output instead.{differences.note(model)}",
        )
        layers, outputs = model.sites.attention["encoder"][0], []
        with markup.progress("Decoding from each layer.") as report:
            for layer in range(layers):
                report(layer / layers)
                outputs.append(_stopped(model, run.view, layer))
        lines = (
            tag("span", part)
            for layer, output in enumerate(outputs)
            for part in (f"after L{layer}", differences.marked(model, outputs[-1], output))
        )
        st.html(tag("div", *lines, classes="pairs large"))
    markup.how_to_read(
        "Every sub-layer adds to one running vector, the residual stream. The logit lens hands "
        "that vector to the output layer too soon. Early rows often show the token just read, or "
        "nonsense, because the output layer was trained on the last row alone."
        + formulas.departures(model, "positions", "norm"),
        r"p_\ell = \operatorname{softmax}\!\big(E\, \operatorname{norm}(x_\ell)\big)",
    )


TAB = Tab("layers", "Layer by layer", _draw, suits=_stages)
