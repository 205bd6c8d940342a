"""Units that mean something: those stored with a model, and those that tell two inputs apart."""

from collections.abc import Callable, Iterable

import streamlit as st

from explorer_core.analysis.findings import units, wording
from explorer_core.analysis.findings.store import NamedUnit
from explorer_core.errors import InputError
from explorer_core.text.numbers import percent, signed
from explorer_core.ui import markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.gates import gated, one_unit
from explorer_core.ui.state import findings, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import contrast, controls, formulas
from explorer_core.ui.widgets.row import row

MOST_RANKED = 8
OWN = "own"  # in place of a feature
FEATURE = Choice("feature", OWN, belongs_to=("task",))
RANK = Choice("rank", 0, belongs_to=("model", one_unit.OTHER))
_COLUMNS = [11, 50]
_separate = results.shared(64)(units.separate)
_READING = (
    "Red is a state above 0 and blue one below; yellow is an open gate and purple a shut one. A "
    "bar marks the tokens that differ. Outputs here are greedy."
)


def _entry(title: str, note: str, value: object, is_chosen: bool) -> Html:
    parts = tag("b", title), tag("small", note)
    return controls.button(*parts, send="unit", value=value, **controls.pressed(is_chosen))


def _list(heading: str, entries: Iterable[Html], on_unit: Callable[[str], object]) -> None:
    html = tag("div", tag("small", heading), *entries, classes="units", data_one_of=True)
    components.live("units", html, unit=on_unit)


def _choose_feature(feature: str) -> None:
    view.choose(FEATURE, feature)
    for place in (one_unit.SHUT, one_unit.INSIDE):
        view.choose(place, None)


def _offer_example(run: Run, unit: NamedUnit) -> None:
    """The input has nothing of this feature to change."""
    examples, tokenizer = run.task.examples("gates"), run.model.tokenizer
    suited = (text for text in examples if run.task.contrasting(tokenizer, text, unit.feature))
    if example := next(suited, None):
        hint = f"Nothing in your input has been found to change for “{unit.feature}”."
        button = controls.button(f"Try “{example}”", send="text", value=example)
        line = tag("div", hint, button, classes="line hint")
        components.live("unit-example", line, text=lambda text: view.change(text=text))


def _show(run: Run) -> None:
    found = {unit.feature: unit for unit in findings.of(run.model).units}
    features = [*found, OWN]
    if unit := found.get(view.chosen(FEATURE, features, features[0])):
        _named(run, unit, found.values())
    else:
        _own(run, next(iter(found), None))


def _named(run: Run, unit: NamedUnit, every: Iterable[NamedUnit]) -> None:
    listing, main = st.columns(_COLUMNS)
    with listing:
        entries = (
            _entry(
                one.feature.capitalize(),
                f"{wording.unit_name(run.model, one.ranking[0])} · {percent(one.explained)}",
                one.feature,
                one is unit,
            )
            for one in every
        )
        own = _entry("Find my own", "from any two inputs", OWN, False)
        _list("Unit · share explained", [*entries, own], _choose_feature)
    suggested = run.task.contrasting(run.model.tokenizer, run.trace.source, unit.feature)
    with main:
        name = wording.unit_name(run.model, unit.ranking[0])
        markup.caption(
            f"{name[0].upper()}{name[1:]} follows “{unit.feature}”.",
            f"{wording.evidence(unit)} {wording.cause(unit)}",
        )
        with st.container():
            if not view.typed(one_unit.OTHER, suggested):
                _offer_example(run, unit)
        one_unit.show(run, unit.ranking, suggested)
    formulas.of_cell(
        run.model,
        f"{_READING} A unit is named from pairs of inputs that differ in one feature, and then "
        "checked on other pairs. The “top” units are the ones that the feature explains best.",
    )


def _own(run: Run, first_feature: str | None) -> None:
    listing, main = st.columns(_COLUMNS)
    if first_feature:
        with listing, row("named-units") as line:
            line.button("← Named units", lambda: _choose_feature(first_feature))
    suggested = run.task.contrasting(run.model.tokenizer, run.trace.source)
    try:
        apart = _separate(run.model, run.trace.source, view.typed(one_unit.OTHER, suggested))
    except InputError as error:
        with main:
            with row("unit-controls") as line:
                contrast.box(line, one_unit.OTHER, suggested)
            markup.notices([f"The other input: {error}"], "problem")
        return
    top = apart.ranking[:MOST_RANKED]
    unit = top[view.chosen(RANK, range(len(top)))]
    with listing:
        entries = (
            _entry(
                wording.unit_name(run.model, one),
                " against ".join(map(signed, apart.finals[:, one].tolist())),
                rank,
                one == unit,
            )
            for rank, one in enumerate(top)
        )
        _list("The units that end furthest apart", entries, lambda at: view.choose(RANK, at))
    with main:
        markup.caption("What tells these two inputs apart?", wording.separation(apart))
        one_unit.show(run, [unit, *(one for one in apart.ranking if one != unit)], suggested)
    formulas.of_cell(
        run.model,
        f"{_READING} The untouched model's units are ranked on this one pair, and nothing checks "
        "them on others: change both inputs in the same way to see whether a unit stays on top.",
    )


TAB = gated.tab(
    "named", "One unit", _show, FEATURE, RANK, one_unit.OTHER, one_unit.SHUT, one_unit.INSIDE
)
