"""The active edits, and what they did: the output before and after."""

import re
from collections.abc import Sequence

from explorer_core.decoding.edit_syntax import format_edit, parse_edit
from explorer_core.models.model import Model
from explorer_core.text.words import changed, shortened, visible
from explorer_core.trace import Array, Trace
from explorer_core.ui.frame import sampling
from explorer_core.ui.markup import Html, marked, tag
from explorer_core.ui.state import actions, results, view
from explorer_core.ui.state.view import View
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import controls

FULL_HEAT = 5.0  # nats
WORDS_AROUND = 2
MOST_WORDS = 9
_WORD = re.compile(r"\s*(?:\w+|\S)")


def token_figures(tokens: Sequence[str], figures: Array, marks: Sequence[bool] = ()) -> Html:
    """Tokens, each above a log-probability or its change, shaded by how far below 0 it is."""
    cells = []
    for index, (token, figure) in enumerate(zip(tokens, figures.tolist(), strict=True)):
        heat = f"--heat: {70 * min(max(-figure, 0) / FULL_HEAT, 1):.0f}%"
        number = "0" if abs(figure) < 0.05 else f"{figure:+.1f}".replace("-", "−")
        label = marked([(visible(token), bool(marks) and marks[index])])
        classes = "word" if token.startswith(" ") else ""
        cells.append(tag("span", label, tag("small", number, style=heat), classes=classes))
    return tag("div", *cells, classes="tokens")


HANDLERS: dict[str, Handler] = {
    "reset": lambda _: view.change(edits=(), prefix="", sampling=None),
    "drop": lambda text: view.act(actions.drop_edit, parse_edit(text)),
    "unforce": lambda _: view.change(prefix=""),
    **sampling.HANDLERS,
}


def html(model: Model, now: View, compare: bool) -> Html:
    chips = [
        controls.button(edit.describe(), " ✕", send="drop", value=format_edit(edit))
        for edit in now.edits
    ]
    if now.prefix:
        start = "".join(now.prefix).strip()
        start = shortened(start, 30)
        chips.append(controls.button(f"forced start “{start}” ✕", send="unforce"))
    if now.sampling:
        chips.append(controls.button(f"{now.sampling.describe()} ✕", send="greedy"))
    change, figures = _comparison(model, now) if compare else ("", "")
    parts = (
        controls.button("Reset", send="reset", classes="primary"),
        controls.button("Draw again", send="draw") if now.sampling and compare else "",
        tag("span", change, classes="change"),
        tag("span", *chips, classes="active-edits"),
        tag("details", tag("summary", "log p")) if compare else "",
        figures,
        sampling.draws(model, now) if compare else "",
    )
    return tag("div", *parts, classes="edit-bar", data_key="edits")


def before_and_after(before: str, after: str) -> Html:
    """Both outputs from just before their first difference, with what differs marked."""
    if before == after:
        return Html("The output is unchanged.")
    old, new = _WORD.findall(before), _WORD.findall(after)
    pairs = enumerate(zip(old, new, strict=False))
    first = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
    start = max(first - WORDS_AROUND, 0) if max(len(old), len(new)) > MOST_WORDS else 0

    def excerpt(words: list[str], other: list[str]) -> Html:
        shown = list(zip(words, changed(other, words), strict=True))[start : start + MOST_WORDS]
        opening, closing = "…" if start else "", " …" if len(words) > start + MOST_WORDS else ""
        return tag("b", opening, marked(shown) or "(nothing)", closing)

    return Html(f"{excerpt(old, new)} → {excerpt(new, old)}")


def _comparison(model: Model, now: View) -> tuple[Html, Html]:
    plain, edited = results.trace(model, now.untouched()), results.trace(model, now)
    # Without an edit inside the model, the untouched output is exactly as likely as it was.
    figures = results.log_prob_change(model, now) if now.edits else plain.log_probs
    runs = (
        _run("Untouched", "change in log p" if now.edits else "log p", plain, figures, edited),
        _run("Edited", "log p", edited, edited.log_probs, plain),
    )
    return before_and_after(plain.text, edited.text), tag("div", *runs, classes="comparison")


def _run(name: str, quantity: str, trace: Trace, figures: Array, other: Trace) -> Html:
    total = f"{quantity}, {figures.sum():+z.1f} in all".replace("-", "−")
    marks = changed(other.output_tokens, trace.output_tokens)
    tokens = token_figures(trace.output_tokens, figures, marks)
    return tag("div", tag("small", tag("b", name), total), tokens, classes="run")
