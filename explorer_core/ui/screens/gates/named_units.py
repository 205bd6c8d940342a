"""Units that mean something: those stored with a model, and those that tell two inputs apart."""

from collections.abc import Callable, Iterable

import streamlit as st

from explorer_core.analysis.findings import units, wording
from explorer_core.analysis.findings.store import NamedUnit
from explorer_core.errors import InputError
from explorer_core.text.numbers import signed
from explorer_core.ui import markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.gates import gated, holding, one_unit
from explorer_core.ui.state import findings, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import contrast, controls, formulas
from explorer_core.ui.widgets.row import row

MOST_RANKED = 8
OWN = "own"  # in place of a feature
FEATURE = Choice("feature", OWN, belongs_to=("task",))
RANK = Choice("rank", 0, belongs_to=("model", holding.OTHER))
_COLUMNS = [10, 54]
_separate = results.shared(64)(units.separate)
_READING = "A red state is above 0, and a blue one below. A yellow gate is open."
_METHOD = (
    "A bar marks the tokens that differ, and outputs are greedy. Gates are held in 1, 2, 3, 4, 8, "
    "16… units, and in counts between the two where the output first changes."
)


def _entry(title: str, note: str, value: object, is_chosen: bool) -> Html:
    parts = tag("b", title), tag("small", note)
    return controls.button(*parts, send="unit", value=value, **controls.pressed(is_chosen))


def _list(heading: str, entries: Iterable[Html], on_unit: Callable[[str], object]) -> None:
    html = tag("div", tag("small", heading), *entries, classes="units", data_one_of=True)
    components.live("units", html, unit=on_unit)


def _choose_feature(feature: str) -> None:
    view.choose(FEATURE, feature)
    for place in (holding.SHUT, holding.INSIDE, holding.COUNT):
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


def found_unit(run: Run) -> int | None:
    """Give the unit that this tab shows, as a place in the row of all the encoder's units."""
    found = {unit.feature: unit for unit in findings.of(run.model).units}
    features = [*found, OWN]
    if unit := found.get(view.chosen(FEATURE, features, features[0])):
        return unit.ranking[0]
    suggested = run.task.contrasting(run.model.tokenizer, run.trace.source)
    try:
        apart = _separate(run.model, run.trace.source, view.typed(holding.OTHER, suggested))
    except InputError:
        return None
    return apart.ranking[view.chosen(RANK, range(min(MOST_RANKED, len(apart.ranking))))]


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
                wording.unit_name(run.model, one.ranking[0]),
                one.feature,
                one is unit,
            )
            for one in every
        )
        own = _entry("Find my own", "from any two inputs", OWN, False)
        _list("What a unit follows", [*entries, own], _choose_feature)
    suggested = run.task.contrasting(run.model.tokenizer, run.trace.source, unit.feature)
    with main:
        name = wording.unit_name(run.model, unit.ranking[0])
        markup.caption(
            f"{name[0].upper()}{name[1:]} follows “{unit.feature}”.",
            f"{wording.cause(unit)} {_READING}",
        )
        with st.container():
            if not view.typed(holding.OTHER, suggested):
                _offer_example(run, unit)
        one_unit.show(run, unit.ranking, unit.needed, suggested)
    formulas.of_cell(
        run.model,
        "A unit is named from pairs of inputs that differ in one feature, and then checked on "
        f"other pairs. {wording.evidence(unit)} Its group is the units that the feature explains "
        f"best, as many as swap half of the outputs. {_METHOD}",
    )


def _own(run: Run, first_feature: str | None) -> None:
    listing, main = st.columns(_COLUMNS)
    if first_feature:
        with listing, row("named-units") as line:
            line.button("← Named units", lambda: _choose_feature(first_feature))
    suggested = run.task.contrasting(run.model.tokenizer, run.trace.source)
    try:
        apart = _separate(run.model, run.trace.source, view.typed(holding.OTHER, suggested))
    except InputError as error:
        with main:
            with row("unit-controls") as line:
                contrast.box(line, holding.OTHER, suggested)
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
        markup.caption(wording.separation(apart), _READING)
        one_unit.show(
            run, [unit, *(one for one in apart.ranking if one != unit)], apart.needed, suggested
        )
    formulas.of_cell(
        run.model,
        f"{_METHOD} The untouched model's units are ranked on this one pair, and nothing checks "
        "them on others: change both inputs in the same way to see whether a unit stays on top.",
    )


FOUND = FEATURE, RANK, holding.OTHER  # what decides the unit
_EXPERIMENT = holding.SHUT, holding.VALVES, holding.COUNT, holding.INSIDE
TAB = gated.tab("named", "One unit", _show, *FOUND, *_EXPERIMENT)
