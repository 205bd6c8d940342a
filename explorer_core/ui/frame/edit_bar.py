"""The active edits, and what they did beside the untouched run."""

from collections.abc import Sequence

import streamlit as st

from explorer_core.models.model import Model
from explorer_core.text.words import changed, visible
from explorer_core.trace import Array
from explorer_core.ui.markup import Html, literal, marked, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.view import View

FULL_HEAT = 5.0  # nats


def token_figures(tokens: Sequence[str], figures: Array, marks: Sequence[bool] = ()) -> Html:
    """Tokens, each above a log-probability or its change, shaded by how far below 0 it is."""
    cells = []
    for index, (token, figure) in enumerate(zip(tokens, figures.tolist(), strict=True)):
        heat = f"--heat: {70 * min(max(-figure, 0) / FULL_HEAT, 1):.0f}%"
        number = "0" if abs(figure) < 0.05 else f"{figure:+.1f}".replace("-", "−")
        label = marked([(visible(token), bool(marks) and marks[index])])
        cells.append(
            tag(
                "span",
                label,
                tag("small", number, style=heat),
                classes="word" * token.startswith(" "),
            )
        )
    return tag("div", *cells, classes="tokens")


def show(model: Model, now: View, compare: bool) -> None:
    with st.container(key="edit-bar"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Reset",
                type="primary",
                size="small",
                on_click=lambda: view.change(edits=(), prefix=""),
            )
            for index, edit in enumerate(now.edits):
                label = f"{literal(edit.describe(), 80)} ✕"
                st.button(
                    label, f"drop {index}", size="small", on_click=view.toggle_edit, args=(edit,)
                )
            if now.prefix:
                start = literal("".join(now.prefix).strip(), 40)
                label = f"forced start “{start}” ✕"
                st.button(label, size="small", on_click=lambda: view.change(prefix=""))
        if compare:
            _comparison(model, now)


def _comparison(model: Model, now: View) -> None:
    plain, edited = results.trace(model, now.untouched()), results.trace(model, now)
    before, after = plain.output_tokens, edited.output_tokens
    # Without an edit inside the model, the untouched output is exactly as likely as it was.
    figures = results.log_prob_change(model, now) if now.edits else plain.log_probs
    legend = f"{'change in ' if now.edits else ''}log p, {round(figures.sum(), 1) + 0:+.1f} in all"
    runs = (
        ("Untouched", legend, token_figures(before, figures, changed(after, before))),
        (
            "Edited",
            f"log p, {round(edited.log_probs.sum(), 1) + 0:+.1f} in all",
            token_figures(after, edited.log_probs, changed(before, after)),
        ),
    )
    halves = (
        tag("div", tag("small", tag("b", name), note.replace("-", "−")), tokens, classes="run")
        for name, note, tokens in runs
    )
    st.html(tag("div", *halves, classes="comparison"))
