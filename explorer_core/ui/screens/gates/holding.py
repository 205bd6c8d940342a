"""The experiment of holding gates at some tokens, in one unit or in more, and its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from explorer_core.analysis.findings import shutting, wording
from explorer_core.decoding.edit_syntax import format_indices, parse_indices
from explorer_core.decoding.inputs import read_source
from explorer_core.models.model import Model
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.site import Choice
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import contrast, controls, differences

SHORT_OUTPUT = 14  # characters; two such fit side by side
_HOLD_MORE = "Click this gate's numbers above to shut it on more tokens."
OTHER = contrast.other_input()
SHUT = Choice("shut", "", belongs_to=("model", OTHER))
VALVES = Choice("valves", "", belongs_to=(SHUT,))  # as update:0.4,reset:1
COUNT = Choice("units", 0, belongs_to=("model",))  # 0 is the fewest that change the output
INSIDE = Choice("inside", (0, 0), belongs_to=(SHUT,))
ladder = results.shared(128)(shutting.ladder)


class Shut(NamedTuple):
    gate: str
    which: int  # 0 is the shared input, and 1 the other
    tokens: tuple[int, ...]

    def __str__(self) -> str:
        """As in a link: update.0.3-10"""
        return f"{self.gate}.{self.which}.{format_indices(self.tokens)}"


def read_shut() -> Shut | None:
    try:
        gate, which, tokens = view.typed(SHUT).split(".")
        return Shut(gate, int(which), parse_indices(tokens))
    except ValueError:
        return None


def read_levels(model: Model, shut: Shut) -> shutting.Levels:
    """Give the gates that are held, and how far open. Until a valve is turned, one is shut."""
    try:
        parts = (part.split(":") for part in view.typed(VALVES).split(",") if part)
        levels = tuple((gate, float(level)) for gate, level in parts)
    except ValueError:
        levels = (("", 0.0),)
    if not all(gate in shutting.gates_of(model) and 0 <= level <= 1 for gate, level in levels):
        view.unfit(VALVES)
        levels = ()
    return levels or ((shut.gate, 0.0),)


def set_shut(shut: Shut | None) -> None:
    view.choose(SHUT, shut and str(shut))
    view.choose(VALVES, None)


def click_cell(sent: Sequence[Any]) -> None:
    """Take the circuit to that token. On a gate, the token joins those that are shut, or leaves."""
    gate, which, token = sent
    if gate != "state":
        old = read_shut()
        tokens = {*(old.tokens if old and old[:2] == (gate, which) else ())} ^ {token}
        set_shut(Shut(gate, which, tuple(sorted(tokens))) if tokens else None)
    view.choose(INSIDE, (which, token))


def turn_valve(model: Model, which: int, token: int, count: int, sent: Sequence[Any]) -> None:
    """Hold a gate at the circuit's token, in ``count`` units. The other valves there stay."""
    gate, level = sent
    old = read_shut()
    if old and old.which == which and token in old.tokens:
        levels = dict(read_levels(model, old))
    else:
        levels = {}
        set_shut(Shut(gate, which, (token,)))
    view.choose(VALVES, ",".join(f"{g}:{value:g}" for g, value in (levels | {gate: level}).items()))
    view.choose(INSIDE, (which, token))
    view.choose(COUNT, count)


@dataclass(frozen=True)
class Outcome:
    edited: View
    count: int  # of the ranking's units, in which the gates are held
    account: Html


def _count_title(count: int, group: int, total: int) -> str:
    if count == 1:
        return "This unit"
    if count == group:
        return f"Its group of {count}"
    return f"All {count} units" if count == total else f"{count} units"


def _count_button(count: int, chosen: int, title: str, *output: Html) -> Html:
    pressed = controls.pressed(count == chosen)
    return controls.button(tag("small", title), *output, send="count", value=count, **pressed)


def invitation(plain: View, total: int, group: int) -> Outcome:
    """Hold the outcome's place, so that turning a valve moves nothing."""
    counts = dict.fromkeys([1, group])
    chosen = view.chosen(COUNT, range(1, total + 1), group)
    chosen = chosen if chosen in counts else group
    buttons = (_count_button(one, chosen, _count_title(one, group, total)) for one in counts)
    parts = (
        tag("b", "Drag a yellow valve to open or shut its gate."),
        tag("span", "The painted state and the output will follow. The valve holds:"),
        tag("div", *buttons, classes="one-of", data_one_of=True),
    )
    return Outcome(plain, chosen, tag("div", *parts, classes="no-outcome"))


def outcome(
    model: Model, plain: View, shut: Shut, place: str, ranking: tuple[int, ...], group: int
) -> Outcome:
    """Hold the gates at ``place`` in more and more of the ``ranking``, and list every output."""
    levels, total = read_levels(model, shut), len(ranking)
    asked, source = view.chosen(COUNT, range(1, total + 1)), read_source(model, plain.text).ids
    wanted = (group,) if asked in (0, 1, group) else (group, asked)
    rungs = ladder(model, source, levels, ranking, shut.tokens, plain.edits, wanted)
    fewest = rungs[1].fewest if len(rungs) > 1 else total
    count, before = asked or fewest, rungs[0].output

    def output(units: int) -> Html:
        rung = next(rung for rung in rungs if units <= rung.most)
        return differences.marked(model, before, rung.output, glossed=units == count)

    # The chosen count leads, since a long list scrolls.
    counts = dict.fromkeys([count, *sorted({1, *wanted, *(rung.fewest for rung in rungs[1:])})])
    is_long = len(before) > SHORT_OUTPUT
    rows = [
        _count_button(one, count, _count_title(one, group, total), output(one))
        for one in (counts if is_long else sorted(counts))
    ]
    first = tag("div", tag("small", "With your edits" if plain.edits else "Before"), output(0))
    held = " and ".join(f"the {gate} gate at {level:g}" for gate, level in levels)
    if len(rungs) == 1:
        verdict = f"With {held} on {place}, even all {total} units leave the output as it is."
    else:
        verdict = f"With {held} on {place}, it takes "
        verdict += f"{wording.count_of_units(fewest)} to change the output."
    keep = "Keep as an edit" if shut.which == 0 else "Swap inputs and keep"
    buttons = controls.button("Let go", send="release"), controls.button(keep, send="keep")
    listed = tag(
        "div", first, *rows, classes="rungs long" if is_long else "rungs", data_roving=True
    )
    clamps = (
        clamp
        for gate, level in levels
        for clamp in shutting.clamps(model, gate, ranking[:count], shut.tokens, level)
    )
    parts = [tag("b", verdict), listed]
    if len(rungs) == 1 and len(shut.tokens) < len(source) and not is_long:
        parts.append(tag("small", _HOLD_MORE))
    account = tag("div", *parts, tag("footer", *buttons), classes="outcome")
    return Outcome(replace(plain, edits=(*plain.edits, *clamps)), count, account)
