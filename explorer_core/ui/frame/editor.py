"""The "Edit the model" panel: a form for each edit that the chosen model can take."""

from functools import partial
from itertools import product
from typing import Any

import streamlit as st

from explorer_core import tasks
from explorer_core.decoding.edit_syntax import parse_indices
from explorer_core.decoding.edits import (
    KIND_NAMES,
    AblateHead,
    BlendContext,
    ClampGate,
    RedirectAttention,
)
from explorer_core.decoding.inputs import clean
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.trace import Trace, head_label
from explorer_core.ui import widgets
from explorer_core.ui.state import view
from explorer_core.ui.state.view import View

MOST_PILLS = 16


def show(model: Model, now: View, trace: Trace) -> None:
    sites = model.sites
    offered = {
        "Switch heads off": (sites.attention, _heads),
        "Redirect attention": (sites.attention, _redirect),
        "Clamp a gate": (sites.gates, _clamp),
        "Blend contexts": (sites.fixed_context, _blend),
    }
    forms = {title: form for title, (fits, form) in offered.items() if fits}
    with st.popover("Edit the model", size="small"):
        for tab, form in zip(st.tabs(list(forms)), forms.values(), strict=True):
            with tab:
                form(model, now, trace)


def _heads(model: Model, now: View, trace: Trace) -> None:
    for kind, (layers, heads) in model.sites.attention.items():
        options = [AblateHead(*head, kind) for head in product(range(layers), range(heads))]

        def switch(off: list[AblateHead], options: list[AblateHead] = options) -> None:
            view.change(edits=(*(e for e in view.get().edits if e not in options), *off))

        many = len(options) > MOST_PILLS
        widget: Any = st.multiselect if many else partial(st.pills, selection_mode="multi")
        widget(
            KIND_NAMES[kind].capitalize(),
            options,
            format_func=lambda edit: head_label(edit.layer, edit.head),
            **widgets.bound(f"off {kind}", [e for e in now.edits if e in options], switch),
        )


def _point(*edits: RedirectAttention) -> None:
    for edit in edits:
        where = edit.step, edit.layer, edit.head
        view.set_edit(edit, lambda old, where=where: (old.step, old.layer, old.head) == where)  # type: ignore[misc]


def _redirect(model: Model, now: View, trace: Trace) -> None:
    fields = {field.name: field for field in tasks.of(model).fields(trace.source)}
    if "day" in fields and "year" in fields:
        pairs = zip(fields["day"].steps, fields["year"].characters[-2:], strict=True)
        demonstration = tuple(RedirectAttention(step, source) for step, source in pairs)
        st.button("Point the day's steps at the year", on_click=_point, args=demonstration)
    layers, heads = model.sites.attention["cross"]
    who: dict[str, tuple[int, ...]] = {"every head": ()}
    if layers * heads > 1:
        who |= {head_label(a, b): (a, b) for a, b in product(range(layers), range(heads))}
    with st.container(horizontal=True):
        step = widgets.pick_index(
            "Step", widgets.numbered("step", trace.output_tokens), "at step", 0, 165
        )
        head = st.selectbox("Head", list(who), label_visibility="collapsed", width=165)
        sources = widgets.numbered("look at", trace.source_tokens)
        source = widgets.pick_index("Source token", sources, "look at", 0, 165)
    st.button("Redirect", on_click=_point, args=(RedirectAttention(step, source, *who[head]),))


def _hold(edit: ClampGate) -> None:
    where = edit.side, edit.gate, edit.units, edit.tokens
    view.set_edit(edit, lambda old: (old.side, old.gate, old.units, old.tokens) == where)


def _clamp(model: Model, now: View, trace: Trace) -> None:
    gates = list(model.sites.gates)
    if "update" in gates:
        frozen = ClampGate("encoder", "update", 0.0)
        st.button("Freeze the encoder: hold its update gate at 0", on_click=_hold, args=(frozen,))
    if "forget" in gates:
        wiped = ClampGate("encoder", "forget", 0.0)
        st.button(
            "Wipe the encoder's memory: hold its forget gate at 0", on_click=_hold, args=(wiped,)
        )

    def submit() -> None:
        side, gate, value, *chosen = (
            st.session_state[f"clamp {name}"]
            for name in ("side", "gate", "value", "units", "tokens")
        )
        try:
            units, tokens = (parse_indices(text) if text.strip() else None for text in chosen)
            _hold(ClampGate(side, gate, value, units, tokens))
        except InputError as error:
            view.notify(f"Nothing was clamped. {error}")

    with st.form("clamp", border=False):
        left, middle, right = st.columns(3)
        left.selectbox("Side", list(model.sites.cells), key="clamp side")
        middle.selectbox("Gate", gates, index=min(1, len(gates) - 1), key="clamp gate")
        right.number_input("Value", value=0.0, step=0.1, key="clamp value")
        left, right = st.columns(2)
        left.text_input("Units", placeholder="all, or 0-9, 40", key="clamp units")
        right.text_input("Tokens, from 0", placeholder="all, or 2-5", key="clamp tokens")
        st.form_submit_button("Clamp", on_click=submit)


def _blend(model: Model, now: View, trace: Trace) -> None:
    active = next((edit for edit in now.edits if isinstance(edit, BlendContext)), None)
    offered = (text for text in tasks.of(model).examples() if text != clean(now.text))
    other = active.other if active else next(offered, "")

    def blend(text: str, share: float) -> None:
        view.set_edit(BlendContext(text, share), lambda old: True)

    share = active.share if active else 0.0
    st.text_input(
        "The other input", **widgets.bound("other", other, lambda text: blend(text, share or 0.5))
    )
    st.slider(
        "Its share of the context vector (1 swaps the two)",
        0.0,
        1.0,
        step=0.05,
        **widgets.bound("share", share, lambda new: blend(other, new)),
    )
