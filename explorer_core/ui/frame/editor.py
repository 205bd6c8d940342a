"""The strip that **Edit** opens: a form for each edit that the chosen model can take."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from explorer_core import tasks
from explorer_core.decoding.edit_syntax import format_edit, parse_edit, parse_indices
from explorer_core.decoding.edits import (
    KIND_NAMES,
    AblateFeedForward,
    AblateHead,
    BlendContext,
    ClampGate,
    ModelEdit,
    PositionsOff,
    RedirectAttention,
    ShiftContext,
    StopEncoder,
)
from explorer_core.decoding.inputs import clean
from explorer_core.errors import InputError
from explorer_core.limits import MAX_BEAM
from explorer_core.models.model import Model
from explorer_core.models.sites import SIDES
from explorer_core.trace import Trace, head_label
from explorer_core.ui.frame import sampling
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import view
from explorer_core.ui.state.view import View
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import numbered

MOST_HEAD_BUTTONS = 8  # of one kind
_KINDS = {"cross": "Cross", "encoder": "Encoder", "decoder": "Decoder"}
# The fields in which two edits of a class must agree for the newer to replace the older.
_SAME_PLACE: dict[type, tuple[str, ...]] = {
    AblateFeedForward: ("side", "layer"),
    AblateHead: ("kind", "layer", "head"),
    RedirectAttention: ("step", "layer", "head"),
    ClampGate: ("side", "gate", "units", "tokens", "cell"),
}

Filled = Mapping[str, str]


def show(model: Model, now: View, trace: Trace | None) -> None:
    sites = model.sites
    panes = {
        "Heads": sites.attention and _heads(model, now),
        "Redirect": sites.attention and trace and _redirect(model, trace),
        "Encoder": sites.stages("encoder") and _encoder(model, now),
        "Feed-forward": sites.norm and _feed_forward(model, now),
        "Gates": sites.gates and _clamp(model),
        "Blend": sites.fixed_context and _blend(model, now),
        "Shift": sites.fixed_context and _shift(model, now),
        "Search": _search(now),
        "Sampling": sampling.controls_for(now),
    }
    offered = {title: pane for title, pane in panes.items() if isinstance(pane, list) and pane}
    parts = []
    for index, (title, pane) in enumerate(offered.items()):
        choice = tag("input", type="radio", name="edit", checked=not index)
        parts += [tag("label", choice, title), tag("div", *pane, classes="pane")]
    components.live(
        "editor",
        # Under a new key the forms start afresh, so that a date never stays in a sentence's blend.
        tag("div", *parts, classes="editor", data_key=" ".join([model.task, *offered])),
        toggle=lambda text: view.toggle_edit(parse_edit(text)),
        add=_add_all,
        beam=lambda slid: view.change(beam=int(slid[1])),
        prefix=lambda typed: view.change(prefix=typed[1].strip()),
        **sampling.SETTINGS,
        **{name: _submitted(read) for name, read in _FORMS.items()},
    )


def _add(edit: ModelEdit) -> None:
    fields = _SAME_PLACE.get(type(edit), ())
    view.set_edit(edit, lambda old: all(getattr(old, f) == getattr(edit, f) for f in fields))


def _add_all(texts: Sequence[str]) -> None:
    for text in texts:
        _add(parse_edit(text))


def _submitted(read: Callable[[Filled], ModelEdit]) -> Handler:
    def submit(filled: Filled) -> None:
        try:
            _add(read(filled))
        except InputError as error:
            view.notify(f"Nothing was edited. {error}")

    return submit


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise InputError(f"“{text[:20]}” is not a number.") from None


def _indices(text: str) -> tuple[int, ...] | None:
    return None if text.strip().lower() in ("", "all") else parse_indices(text)


_FORMS: dict[str, Callable[[Filled], ModelEdit]] = {
    "ablate": lambda f: AblateHead(int(f["layer"]), int(f["head"]), f["kind"]),
    "redirect": lambda f: RedirectAttention(
        int(f["step"]), int(f["source"]), *map(int, f.get("head", "").split())
    ),
    "clamp": lambda f: ClampGate(
        f["side"], f["gate"], _number(f["value"]), _indices(f["units"]), _indices(f["tokens"])
    ),
    "blend": lambda f: BlendContext(f["other"], _number(f["share"])),
    "shift": lambda f: ShiftContext(f["plus"], f["minus"], _number(f["scale"])),
    "stop": lambda f: StopEncoder(int(f["layer"])),
}


def _switch(label: str, edit: ModelEdit, now: View, **attributes: Any) -> Html:
    state = controls.pressed(edit in now.edits)
    return controls.button(label, send="toggle", value=format_edit(edit), **state, **attributes)


def _ready_made(label: str, *edits: ModelEdit) -> Html:
    return controls.button(label, send="add", value=list(map(format_edit, edits)))


def _counted(count: int) -> dict[int, str]:
    return {index: str(index) for index in range(count)}


def _heads(model: Model, now: View) -> list[Html]:
    shapes = model.sites.attention
    if any(layers * heads > MOST_HEAD_BUTTONS for layers, heads in shapes.values()):
        most_layers, most_heads = map(max, zip(*shapes.values(), strict=True))
        fields = (
            controls.select("In", "kind", {kind: KIND_NAMES[kind] for kind in shapes}),
            controls.select("layer", "layer", _counted(most_layers)),
            controls.select("head", "head", _counted(most_heads)),
        )
        return [controls.form("ablate", *fields, submit="Switch off")]
    groups = [tag("span", "Switch off:")]
    for kind, shape in shapes.items():
        edits = (AblateHead(layer, head, kind) for layer, head in product(*map(range, shape)))
        buttons = (
            _switch(head_label(edit.layer, edit.head), edit, now, aria_label=edit.describe())
            for edit in edits
        )
        groups.append(
            tag("span", tag("b", _KINDS[kind]), *buttons, classes="switches", data_roving=True)
        )
    return groups


def _feed_forward(model: Model, now: View) -> list[Html]:
    groups = [tag("span", "Switch off:")]
    for side in SIDES:
        edits = (AblateFeedForward(at, side) for at in range(model.sites.attention[side][0]))
        buttons = (_switch(f"L{one.layer}", one, now, aria_label=one.describe()) for one in edits)
        groups.append(
            tag("span", tag("b", _KINDS[side]), *buttons, classes="switches", data_roving=True)
        )
    return groups


def _redirect(model: Model, trace: Trace) -> list[Html]:
    layers, heads = model.sites.attention["cross"]
    who = {f"{a} {b}": head_label(a, b) for a, b in product(range(layers), range(heads))}
    form = controls.form(
        "redirect",
        controls.select("At step", "step", numbered(trace.output_tokens)),
        controls.select("make", "head", {"": "every head"} | who) if len(who) > 1 else "",
        controls.select("look at", "source", numbered(trace.source_tokens)),
        submit="Redirect",
    )
    fields = {field.name: field for field in tasks.of(model).fields(trace.source)}
    if "day" not in fields or "year" not in fields:
        return [form]
    pairs = zip(fields["day"].steps, fields["year"].characters[-2:], strict=True)
    edits = (RedirectAttention(step, source) for step, source in pairs)
    return [form, _ready_made("Point the day's steps at the year", *edits)]


def _encoder(model: Model, now: View) -> list[Html]:
    layers, _ = model.sites.attention["encoder"]
    after = controls.select("Let the decoder read layer", "layer", _counted(layers))
    stop = controls.form("stop", after, submit="Stop the encoder there")
    if "encoder.positions" not in model.sites.all:
        return [stop]
    return [_switch("Positions off", PositionsOff(), now), stop]


def _clamp(model: Model) -> list[Html]:
    gates = list(model.sites.gates)
    form = controls.form(
        "clamp",
        controls.select("Hold the", "side", {side: f"{side}'s" for side in model.sites.cells}),
        controls.select("gate", "gate", {gate: gate for gate in gates}, gates[:2][-1]),
        controls.field("at", "value", "0", size=3, inputmode="decimal"),
        controls.field("in units", "units", placeholder="all, or 0-9, 40", size=11),
        controls.field("at tokens", "tokens", placeholder="all, or 2-5", size=8),
        submit="Clamp",
    )
    labels = {"update": "Freeze the encoder", "forget": "Wipe the encoder's memory"}
    shut = (gate for gate in labels if gate in gates)
    return [form, *(_ready_made(labels[gate], ClampGate("encoder", gate, 0.0)) for gate in shut)]


def _other_input(model: Model, now: View) -> str:
    return next((text for text in tasks.of(model).examples() if text != clean(now.text[:99])), "")


def _blend(model: Model, now: View) -> list[Html]:
    active = next((edit for edit in now.edits if isinstance(edit, BlendContext)), None)
    blend = active or BlendContext(_other_input(model, now), 0.5)
    fields = (
        controls.field("Mix in the context vector of", "other", blend.other, size=28),
        controls.slider("Its share (1 swaps the two)", blend.share, 0, 1, 0.05, name="share"),
    )
    return [controls.form("blend", *fields, submit="Blend")]


def _shift(model: Model, now: View) -> list[Html]:
    active = next((edit for edit in now.edits if isinstance(edit, ShiftContext)), None)
    shift = active or ShiftContext(_other_input(model, now), now.text[:200])
    fields = (
        controls.field("Add the context vector of", "plus", shift.plus, size=20),
        controls.field("less that of", "minus", shift.minus, size=20),
        controls.field("times", "scale", f"{shift.scale:g}", size=3, inputmode="decimal"),
    )
    return [controls.form("shift", *fields, submit="Shift")]


def _search(now: View) -> list[Html]:
    typed = now.prefix if isinstance(now.prefix, str) else ""
    return [
        controls.slider("Beam width (1 is greedy)", now.beam, 1, MAX_BEAM, 1, data_send="beam"),
        tag("label", "Force the output to start with", controls.text(typed, "prefix", size=28)),
    ]
