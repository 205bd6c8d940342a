"""Arithmetic on c: add the difference between two other inputs, and decode."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core.analysis import steering
from explorer_core.decoding.edits import ShiftContext
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.figures import style
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent
from explorer_core.text.words import shortened
from explorer_core.ui import frame, markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import controls, differences, formulas
from explorer_core.ui.widgets.row import row

SCALES = tuple(step / 10 for step in range(-10, 31))
PLUS, MINUS = (Choice(name, "", belongs_to=("task",)) for name in ("plus", "minus"))
SCALE = Choice("scale", 1.0, SCALES, belongs_to=("task",))
LONG = 30  # characters of output, past which it is set smaller
_steer = results.shared(32)(steering.steer)


def _type(choice: Choice[str], text: str) -> None:
    """An empty box goes back to the suggestion."""
    view.choose(choice, text if text.strip() else None)


def _has_one_vector(model: Model) -> bool:
    return model.sites.fixed_context


def _keep(shown: View, shift: ShiftContext) -> None:
    view.change(model=shown.model, text=shown.text)
    view.set_edit(shift, lambda old: True)


def _stretches(model: Model, outputs: Sequence[str], plain: str, scale: float) -> Html:
    """A click on a line moves the slider there."""
    lines = []
    for first, last, output in steering.stretches(SCALES, outputs):
        scales = (f"{first:g}" if first == last else f"{first:g} to {last:g}").replace("-", "−")
        lines.append(
            controls.button(
                tag("span", scales),
                differences.marked(model, plain, output, glossed=False),
                send="scale",
                value=[None, min(max(1.0 if first > 0 else 0.0, first), last)],
                **controls.pressed(first <= scale <= last),
            )
        )
    return tag("div", *lines, classes="amounts", data_roving=True, data_one_of=True)


def _sum(found: steering.Steered, scale: float) -> Html:
    """A stripe for each unit, in order of how far the difference moves it."""
    order, shift = found.difference.argsort(), scale * found.difference
    ends, parts = style.limits(found.own, signed=True), []
    rows = {"c": found.own, f"+ {scale:g} × the difference": shift, "= c′": found.own + shift}
    for label, values in rows.items():
        stops = ",".join(
            f"{style.shade(value, ends)[0]} 0 {(at + 1) / len(order):.2%}"
            for at, value in enumerate(values[order].tolist())
        )
        stripes = tag("span", style=f"background: linear-gradient(90deg,{stops})", role="img",
                      aria_label=f"The units of {label}")  # fmt: skip
        parts += [tag("span", label.replace("-", "−")), stripes]
    reading = f"The {len(order)} units, sorted by the difference. Red is above 0, and blue below."
    return tag("div", *parts, tag("span"), tag("small", reading), classes="stripes")


def _set_scale(sent: Sequence[Any]) -> None:
    view.choose(SCALE, round(float(sent[1]), 1) + 0.0)  # never −0.0


def _finding(plain: str, output: str, scale: float) -> tuple[str, str]:
    adding = "Adding the difference" if scale == 1 else f"Adding {scale:g} × the difference"
    adding = adding.replace("-", "−")
    if output == plain:
        advice = "Try more of it, or inputs that differ in something that yours has."
        return f"{adding} to c changes nothing.", advice
    before, after = markup.around_change(output, plain), markup.around_change(plain, output)
    return f"{adding} to c turns “{shortened(before, 60)}” into “{shortened(after, 60)}”.", ""


def _by_chance(found: steering.Steered) -> str:
    plain, whole = (found.outputs[SCALES.index(at)] for at in (0.0, 1.0))
    same = f"{found.by_chance.count(whole)} give the output that it gives at 1, and "
    return (
        f"The difference is {percent(found.moved)} as long as c. Of {len(found.by_chance)} random "
        f"directions of that length, {'' if whole == plain else same}"
        f"{found.by_chance.count(plain)} change nothing."
    )


def _draw() -> None:
    if (run := frame.current().having("single context vector", _has_one_vector)) is None:
        return
    plus, minus = map(view.typed, (PLUS, MINUS), run.task.shift(run.trace.source))
    scale = view.chosen(SCALE)
    with row("shift-texts") as line:
        line.text("Your input, plus", plus, partial(_type, PLUS))
        line.text("minus", minus, partial(_type, MINUS))
    for name, text in (("plus", plus), ("minus", minus)):
        try:
            read_source(run.model, text)
        except InputError as error:
            raise InputError(f"In the “{name}” box: {error}") from None
    others = tuple(edit for edit in run.view.edits if not isinstance(edit, ShiftContext))
    found = _steer(run.model, run.trace.source, plus, minus, SCALES, others)
    plain, output = (found.outputs[SCALES.index(at)] for at in (0.0, scale))
    result, every = st.columns([3, 2], gap="large")
    with result:
        markup.caption(*_finding(plain, output, scale))
        slider = controls.slider("How much", scale, SCALES[0], SCALES[-1], 0.1, data_send="scale")
        size = "result long" if len(plain) > LONG else "result"
        keep = controls.button("Keep as an edit", send="keep")
        outputs = (
            tag("small", "From c"),
            tag("span", differences.marked(run.model, plain, plain), classes="before"),
            tag("small", "From c′"),
            tag("span", differences.marked(run.model, plain, output)),
        )
        parts = (
            tag("div", slider, keep, classes="line scale"),
            _sum(found, scale),
            tag("div", *outputs, classes=size),
        )
        shown, shift = replace(run.view, edits=others), ShiftContext(plus, minus, scale)
        components.live(
            "shift",
            tag("div", *parts),
            scale=_set_scale,
            keep=lambda _: _keep(shown, shift),
        )
    with every:
        markup.caption(
            "The output at every amount.", "What differs from the output at 0 is marked."
        )
        amounts = _stretches(run.model, found.outputs, plain, scale)
        components.live("amounts", amounts, scale=_set_scale)
    markup.how_to_read(
        "Subtracting two inputs' vectors cancels what they share, and leaves a direction for what "
        "they do not. If adding it to a third input changes just that, the encoder stores the fact "
        "in the same way whatever surrounds it. Nobody trained it to. Outputs here are greedy. "
        + _by_chance(found)
        + differences.note(run.model)
        + formulas.departures(run.model, "context"),
        r"c' = c + \lambda\, \big(c_\text{plus} - c_\text{minus}\big)",
    )


TAB = Tab(
    "arithmetic",
    "Arithmetic on c",
    _draw,
    (PLUS, MINUS, SCALE),
    suits=_has_one_vector,
    opens_on=("date-gru",),
)
