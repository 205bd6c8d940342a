"""One unit painted over two inputs, and what shutting one of its gates does to the output."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import streamlit as st

from explorer_core.analysis import effects
from explorer_core.analysis.cases import unshared
from explorer_core.analysis.findings import shutting, states, wording
from explorer_core.decoding.edit_syntax import format_indices, parse_indices
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.words import joined, shortened, visible, word_groups
from explorer_core.trace import Trace
from explorer_core.ui import markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import contrast, controls, differences, figures, painted
from explorer_core.ui.widgets.row import row

MOST_RUNGS = 4
SHORT_OUTPUT = 40  # characters; two such fit side by side
OTHER = contrast.other_input()
SHUT = Choice("shut", "", belongs_to=("model", OTHER))
INSIDE = Choice("inside", (0, 0), belongs_to=(SHUT,))
_ladder = results.shared(128)(shutting.ladder)
_telling = results.shared(128)(shutting.telling)


class Shut(NamedTuple):
    gate: str
    which: int  # 0 is the shared input, and 1 the other
    tokens: tuple[int, ...]

    def __str__(self) -> str:
        """As in a link: update.0.3-10"""
        return f"{self.gate}.{self.which}.{format_indices(self.tokens)}"


def _read_shut(text: str) -> Shut | None:
    try:
        gate, which, tokens = text.split(".")
        return Shut(gate, int(which), parse_indices(tokens))
    except ValueError:
        return None


def _click(sent: Sequence[Any]) -> None:
    """The circuit goes to that token. On a gate, it joins those that are shut, or leaves them."""
    gate, which, token = sent
    if gate != "state":
        _toggle_token(gate, which, token)
    view.choose(INSIDE, (which, token))


def _toggle_token(gate: str, which: int, token: int) -> None:
    old = _read_shut(view.typed(SHUT))
    tokens = {*(old.tokens if old and old[:2] == (gate, which) else ())} ^ {token}
    _set_shut(str(Shut(gate, which, tuple(tokens))) if tokens else "")


def _set_shut(text: str) -> None:
    view.choose(SHUT, text or None)


@dataclass(frozen=True)
class _Inputs:
    """The shared input and the other one, decoded greedily under the edits that fit each."""

    model: Model
    views: Sequence[View]
    unit: int

    def trace(self, which: int) -> Trace:
        return results.trace(self.model, self.views[which])

    def ids(self, which: int) -> tuple[int, ...]:
        return read_source(self.model, self.views[which].text).ids

    def place(self, shut: Shut) -> str:
        tokens = self.trace(shut.which).source_tokens
        if len(shut.tokens) == len(tokens):
            return "every token"
        if shut.tokens[-1] - shut.tokens[0] >= len(shut.tokens):
            return f"{len(shut.tokens)} tokens"
        text = visible(joined([tokens[at] for at in shut.tokens]))
        return f"“{shortened(text, 16)}”"

    def asked(self) -> Shut | None:
        if not (text := view.typed(SHUT)):
            return None
        shut, gates = _read_shut(text), shutting.gates_of(self.model)
        fits = shut and shut.gate in gates and shut.which in range(len(self.views))
        if shut and fits and shut.tokens[-1] < len(self.ids(shut.which)):
            return shut
        view.unfit(SHUT)
        return None

    def own_tokens(self, which: int) -> list[int]:
        return unshared(self.trace(which).source_tokens, self.trace(which - 1).source_tokens)

    def moment(self, shut: Shut | None = None) -> tuple[int, int]:
        """The input and the token where the unit moves most, of those shut or those that differ."""
        sides = range(len(self.views))
        moves = [states.moves(self.model, self.trace(which), self.unit) for which in sides]
        if shut:
            return shut.which, max(shut.tokens, key=lambda at: moves[shut.which][at])
        places = [(which, at) for which in sides for at in self.own_tokens(which)]
        places = places or [(0, at) for at in range(len(moves[0]))]
        # The visitor's own input comes first, unless the unit does far more in the other.
        return max(places, key=lambda at: moves[at[0]][at[1]] * (1 if at[0] else 2))

    def telling(self, gate: str, ranking: tuple[int, ...]) -> Shut:
        """Where shutting the gate shows: at that moment's word, or else the nearest."""
        (which, token), model = self.moment(), self.model
        words = word_groups(self.trace(which).source_tokens)
        tried = tuple(sorted(words, key=lambda word: min(abs(at - token) for at in word)))
        source, edits = self.ids(which), self.views[which].edits
        # The first place mostly does, and its ladder is then the one that is drawn.
        if len(_ladder(model, source, gate, ranking, tuple(tried[0]), edits)) > 1:
            return Shut(gate, which, tuple(tried[0]))
        return Shut(gate, which, tuple(_telling(model, source, gate, tried[1:], edits)))


def _inputs(run: Run, other: str, unit: int) -> tuple[_Inputs, list[str]]:
    own = View(run.model.name, run.trace.source, edits=run.view.edits)
    if not other:
        return _Inputs(run.model, [own], unit), []
    try:
        edits = effects.fitting(run.model, own.edits, [other])
    except InputError as error:
        return _Inputs(run.model, [own], unit), [f"The other input cannot be shown. {error}"]
    second = replace(own, text=other, edits=edits)
    trace = results.trace(run.model, second)
    notices = [f"The other input: {text}" for text in trace.notices]
    return _Inputs(run.model, [own, second], unit), notices


def _controls(
    inputs: _Inputs, ranking: tuple[int, ...], shut: Shut | None, suggested: str | None
) -> None:
    """Looking for a place takes many decodes, so it waits for the click."""

    def shut_gate(gate: str | None) -> None:
        _set_shut(str(inputs.telling(gate, ranking)) if gate else "")

    with row("unit-controls") as line:
        contrast.box(line, OTHER, suggested)
        for gate in shutting.gates_of(inputs.model):
            is_shut = bool(shut and shut.gate == gate)
            title, value = f"Shut the {gate} gate", None if is_shut else gate
            button = controls.button(title, send="gate", value=value, **controls.pressed(is_shut))
            line.add(button, gate=shut_gate)


def _rungs(model: Model, rungs: Sequence[shutting.Rung], total: int) -> Html:
    def units(rung: shutting.Rung) -> str:
        if not rung.fewest:
            return (
                f"untouched, or up to {wording.count_of_units(rung.most)}"
                if rung.most
                else "before"
            )
        if rung.fewest == total:
            return f"all {total} units"
        return (
            f"top {rung.fewest} to {rung.most}" if rung.most > rung.fewest else f"top {rung.most}"
        )

    shown = rungs if len(rungs) <= MOST_RUNGS else [*rungs[: MOST_RUNGS - 1], rungs[-1]]
    outputs = (differences.marked(model, rungs[0].output, rung.output) for rung in shown)
    steps = (
        tag("div", tag("small", units(rung)), output)
        for rung, output in zip(shown, outputs, strict=True)
    )
    long = len(rungs[0].output) > SHORT_OUTPUT
    return tag("div", *steps, classes="rungs long" if long else "rungs")


def _experiment(inputs: _Inputs, shut: Shut, ranking: tuple[int, ...]) -> tuple[View, Html]:
    """The run with the fewest units shut that change the output, and the account of it."""
    model, plain = inputs.model, inputs.views[shut.which]
    rungs = _ladder(model, inputs.ids(shut.which), shut.gate, ranking, shut.tokens, plain.edits)
    count = rungs[1].fewest if len(rungs) > 1 else len(ranking)
    clamps = shutting.clamps(model, shut.gate, ranking[:count], shut.tokens)
    what = f"Shutting the {shut.gate} gate at {inputs.place(shut)}"
    if len(rungs) == 1:
        verdict = f"{what} leaves the output as it is, even in all {count} units."
    elif count == 1:
        verdict = f"{what} in this one unit changes the output."
    else:
        verdict = f"{what} changes the output once it is shut in the top {count} units."
    keep = "Keep as an edit" if shut.which == 0 else "Edit the other input like this"
    buttons = (
        controls.button("Open again", send="shut", value=""),
        controls.button(keep, send="keep"),
    )
    parts = tag("b", verdict), _rungs(model, rungs, len(ranking)), tag("footer", *buttons)
    return replace(plain, edits=(*plain.edits, *clamps)), tag("div", *parts, classes="outcome")


def _invitation() -> Html:
    """It holds the outcome's place, so that shutting a gate moves nothing."""
    advice = (
        "Shut one with its button, or click its number under a token to shut it only there. The "
        "output before and after will stand here."
    )
    return tag("div", tag("b", "What does a gate do?"), tag("span", advice), classes="no-outcome")


def _keep(edited: View) -> None:
    view.change(model=edited.model, text=edited.text, edits=edited.edits)
    _set_shut("")


def show(run: Run, ranking: Sequence[int], suggested: str | None) -> None:
    """``ranking`` opens with the unit to paint. The rest join it when a gate is shut."""
    inputs, notices = _inputs(run, view.typed(OTHER, suggested), ranking[0])
    shut, views = inputs.asked(), list(inputs.views)
    _controls(inputs, tuple(ranking), shut, suggested)
    account, edited = _invitation(), views[0]
    if shut:
        edited, account = _experiment(inputs, shut, tuple(ranking))
        views[shut.which] = edited
    traces = [results.trace(run.model, one) for one in views]
    places = [(n, at) for n, trace in enumerate(traces) for at in range(len(trace.source_tokens))]
    which, token = view.chosen(INSIDE, places, inputs.moment(shut))
    painted.show(run.model, ranking[0], traces, _click, picked=(which, token))
    advice = "Click another token to see it here."
    if shutting.gates_of(run.model):
        outcome, inside = st.columns([2, 3])
        with outcome:
            components.live("unit-outcome", account, shut=_set_shut, keep=lambda _: _keep(edited))
    else:
        inside = st.container()
        advice += " A plain cell has no gate to shut: every token rewrites every unit."
    with inside:
        name, at = wording.unit_name(run.model, ranking[0]), traces[which].source_tokens[token]
        markup.caption(f"Inside {name} at “{visible(at)}”.", advice)
        cell, unit = states.locate(run.model, ranking[0])
        figures.circuit(traces[which], "encoder", cell, token, unit)
    markup.notices(notices)
