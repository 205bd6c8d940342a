"""Layer by layer: the logit lens, and the output when the encoder stops early."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from explorer_core.analysis import lens
from explorer_core.decoding.edits import StopEncoder
from explorer_core.figures import studies
from explorer_core.models.model import Model
from explorer_core.text.words import joined, shortened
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
    return results.draws(model, replace(view, edits=(*others, StopEncoder(layer))), 1)[0]


def _when_settled(stream: lens.Stream) -> str:
    """Say after which sub-layer the likeliest token stops changing, at most of the steps."""
    likeliest = np.array([[guesses[0][0] for guesses in stage] for stage in stream.guesses])
    settled = np.logical_and.accumulate((likeliest == likeliest[-1])[::-1])[::-1].sum(axis=1)
    steps = len(stream.written)
    first = int((2 * settled > steps).argmax())
    where = stream.stages[first].title
    return f"After the decoder's {where}, {settled[first]} of {steps} tokens no longer change."


def _layers_needed(outputs: Sequence[str]) -> str:
    first = max((at + 1 for at, output in enumerate(outputs) if output != outputs[-1]), default=0)
    if first == len(outputs) - 1:
        return "This output needs the encoder's last layer."
    return f"From L{first} on, stopping the encoder early changes nothing."


def _stages(model: Model) -> int:
    return len(model.sites.stages("decoder"))


def _draw() -> None:
    if (run := frame.current().having("residual stream", _stages)) is None:
        return
    model, start = run.model, joined(run.trace.output_tokens[: run.trace.forced]).strip()
    forced = f" “{shortened(start, 30)}” is forced." if run.trace.forced else ""
    decoder, encoder = st.columns([68, 32], gap="medium")
    with decoder, st.spinner("Reading each sub-layer."):
        stream = _lens(model, run.view)
    with decoder:
        markup.caption(
            _when_settled(stream),
            "A cell is what it would write if it stopped there. The yellower, the likelier the "
            f"token that was really written.{forced}",
        )
        figures.show(studies.guesses_by_stage(stream), "lens", changes=run.changes)
    with encoder:
        layers, outputs = model.sites.attention["encoder"][0], []
        with markup.progress("Decoding from each layer.") as report:
            for layer in range(layers):
                report(layer / layers)
                outputs.append(_stopped(model, run.view, layer))
        markup.caption(
            _layers_needed(outputs),
            f"The decoder reads each layer's output in turn.{forced}{differences.note(model)}",
        )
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
