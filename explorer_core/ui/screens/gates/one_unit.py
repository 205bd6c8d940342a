"""One unit painted over two inputs, and its circuit with valves that hold its gates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from explorer_core.analysis import effects
from explorer_core.analysis.cases import unshared
from explorer_core.analysis.findings import shutting, states, wording
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.words import joined, shortened, visible, word_groups
from explorer_core.trace import Trace
from explorer_core.ui import markup
from explorer_core.ui.glue import components
from explorer_core.ui.screens.gates import holding
from explorer_core.ui.screens.gates.holding import OTHER, SHUT, Shut
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import contrast, controls, figures, painted
from explorer_core.ui.widgets.row import row

_telling = results.shared(128)(shutting.telling)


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
        if not view.typed(SHUT):
            return None
        shut, gates = holding.read_shut(), shutting.gates_of(self.model)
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

    def telling(self, gate: str, ranking: tuple[int, ...], group: int) -> Shut:
        """Where shutting the gate shows.

        That is the moment's word, or the other input's own word if only there the unit's group is
        enough. If neither shows, it is the nearest word that does.
        """
        which, token = self.moment()
        words = self.words_near(which, token)
        here = Shut(gate, which, tuple(words[0]))
        needed = self.units_needed(here, ranking, group)
        if needed > group and len(self.views) > 1 and (own := self.own_tokens(1 - which)):
            moves = states.moves(self.model, self.trace(1 - which), self.unit)
            word = self.words_near(1 - which, max(own, key=lambda at: moves[at]))[0]
            if (
                self.units_needed(there := Shut(gate, 1 - which, tuple(word)), ranking, group)
                <= group
            ):
                return there
        if needed < math.inf:
            return here
        tokens = _telling(self.model, self.ids(which), gate, words[1:], self.views[which].edits)
        return Shut(gate, which, tuple(tokens))

    def words_near(self, which: int, token: int) -> tuple[range, ...]:
        """Each word's tokens in one input, the nearest to ``token`` first."""
        words = word_groups(self.trace(which).source_tokens)
        return tuple(sorted(words, key=lambda word: min(abs(at - token) for at in word)))

    def units_needed(self, shut: Shut, ranking: tuple[int, ...], group: int) -> float:
        """How many units must be shut to change the output. The ladder is cached for drawing."""
        source, edits = self.ids(shut.which), self.views[shut.which].edits
        levels = ((shut.gate, 0.0),)
        rungs = holding.ladder(self.model, source, levels, ranking, shut.tokens, edits, (group,))
        return rungs[1].fewest if len(rungs) > 1 else math.inf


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
    inputs: _Inputs, ranking: tuple[int, ...], group: int, shut: Shut | None, suggested: str | None
) -> None:
    """Looking for a place takes many decodes, so it waits for the click."""

    def shut_gate(gate: str | None) -> None:
        holding.set_shut(inputs.telling(gate, ranking, group) if gate else None)
        view.choose(holding.COUNT, None)

    levels = holding.read_levels(inputs.model, shut) if shut else ()
    with row("unit-controls") as line:
        contrast.box(line, OTHER, suggested)
        for gate in shutting.gates_of(inputs.model):
            is_shut = (gate, 0.0) in levels
            title, value = f"Shut the {gate} gate", None if is_shut else gate
            button = controls.button(title, send="gate", value=value, **controls.pressed(is_shut))
            line.add(button, gate=shut_gate)


def _keep(edited: View, own_text: str) -> None:
    """Edits belong to the shared input, so an edited other input changes places with it."""
    view.change(model=edited.model, text=edited.text, edits=edited.edits)
    if edited.text != own_text:
        view.choose(OTHER, own_text)
    holding.set_shut(None)


def show(run: Run, ranking: Sequence[int], needed: int | None, suggested: str | None) -> None:
    """``ranking`` opens with the unit to paint. Its first ``needed`` units are its group."""
    model, ranking, group = run.model, tuple(ranking), needed or len(ranking)
    inputs, notices = _inputs(run, view.typed(OTHER, suggested), ranking[0])
    shut, views, own_text = inputs.asked(), list(inputs.views), run.trace.source
    _controls(inputs, ranking, group, shut, suggested)
    if shut:
        found = holding.outcome(model, views[shut.which], shut, inputs.place(shut), ranking, group)
        views[shut.which] = found.edited
    else:
        found = holding.invitation(views[0], len(ranking), group)
    traces = [results.trace(model, one) for one in views]
    places = [(n, at) for n, trace in enumerate(traces) for at in range(len(trace.source_tokens))]
    which, token = view.chosen(holding.INSIDE, places, inputs.moment(shut))
    painted.show(model, ranking[0], traces, holding.click_cell, picked=(which, token))
    advice = "Click another token to see it here."
    if shutting.gates_of(model):
        outcome, inside = st.columns([2, 5], gap="xsmall")
        with outcome:
            components.live(
                "unit-outcome",
                found.account,
                count=partial(view.choose, holding.COUNT),
                release=lambda _: holding.set_shut(None),
                keep=lambda _: _keep(found.edited, own_text),
            )
    else:
        inside = st.container()
        advice += " A plain cell has no gate to shut: every token rewrites every unit."
    with inside:
        name, at = wording.unit_name(model, ranking[0]), traces[which].source_tokens[token]
        markup.caption(f"Inside {name} at “{visible(at)}”.", advice)
        cell, unit = states.locate(model, ranking[0])
        valve = partial(holding.turn_valve, model, which, token, found.count)
        figures.circuit(traces[which], "encoder", cell, token, unit, valve=valve)
    markup.notices(notices)
