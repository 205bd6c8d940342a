"""A table of the cross-attention heads: each one's cost, focus and stored alignment score."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import streamlit as st

from explorer_core.analysis import attention
from explorer_core.catalog import cards
from explorer_core.decoding.edits import AblateHead
from explorer_core.text.numbers import percent, signed
from explorer_core.trace import Array, head_label
from explorer_core.trace import attention as weights_of
from explorer_core.ui import markup
from explorer_core.ui.glue import components, files
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import findings, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import controls

SORT = Choice("sort", 0)
# Title -> values [layer, head], how each is written, and the value that fills a bar.
Columns = dict[str, tuple[Array, Callable[[float], str], float]]


def _bar(text: str, share: float) -> Html:
    return tag("span", text, classes="bar", style=f"--share: {100 * min(max(share, 0), 1):.0f}%")


def show(run: Run, costs: Array) -> None:
    """``costs`` [layer, head] are those of the cross-attention heads."""
    weights = weights_of(run.trace, "cross")
    columns: Columns = {
        "Cost, nats a token": (costs, partial(signed, digits=3), max(costs.max(), 0.01)),
        "Entropy, bits": (attention.entropy(weights), "{:.2f}".format, np.log2(weights.shape[-1])),
        "Weight on special tokens": (attention.on_special_tokens(run.trace), percent, 1),
    }
    with st.expander("Where each cross-attention head looks", expanded=view.is_set(SORT)):
        _as_table(run, columns)


def _sorted(
    columns: Columns, heads: list[attention.Head]
) -> tuple[list[attention.Head], list[Html]]:
    """The heads in the chosen order, and the headings that choose it. -2 is column 2, falling."""
    order = view.chosen(SORT, range(-len(columns), len(columns) + 1))
    if order:
        values = list(columns.values())[abs(order) - 1][0]
        heads = sorted(heads, key=lambda head: values[head], reverse=order < 0)
    headings = []
    for at, title in enumerate(["Head", *columns]):
        arrow = "" if not at or abs(order) != at else " ▼" if order < 0 else " ▲"
        then = at if order == -at else -at
        pressed = controls.pressed(abs(order) == at)
        headings.append(controls.button(title, arrow, send="sort", value=then, **pressed))
    return heads, headings


def _as_table(run: Run, columns: Columns) -> None:
    alignment = cards.read(run.model, "metrics").get("alignment", {})
    for name, values in alignment.get("heads", {}).items():
        title = "Alignment error rate" if name == "AER" else f"Peak in the {name}"
        columns[title] = (np.array(values), "{:.1f}%".format, 100)
    layers, per_layer = run.model.sites.attention["cross"]
    heads, headings = _sorted(columns, list(product(range(layers), range(per_layer))))
    rows: list[Sequence[str]] = [headings]
    for head in heads:
        star = " ★" if head == findings.best_head(run.model) else ""
        off = " (off)" if AblateHead(*head) in run.view.edits else ""
        cells = (
            _bar(written(float(values[head])), float(values[head]) / full)
            for values, written, full in columns.values()
        )
        rows.append([tag("b", f"{head_label(*head)}{star}{off}"), *cells])
    if "diagonal" in alignment:
        baseline = _bar(f"{alignment['diagonal']:.1f}%", alignment["diagonal"] / 100)
        rows.append(["A plain diagonal", "", "", "", baseline])
        stored = (
            f"The error rate is over {alignment['count']} Hansards test sentences that Och and Ney "
            "aligned by hand: lower is better."
        )
    else:
        stored = (
            "The rest say how often the head's peak is in the right source field, over "
            f"{alignment.get('count')} held-out dates."
        )
    markup.caption(
        "",
        "Click a heading to sort. Entropy and special tokens are for your input: a head with low "
        "entropy looks at few tokens, and one that rests on special tokens is mostly idle. "
        + (
            f"{stored} ★ aligns best on dev data, and the pages open on it."
            if alignment
            else "No gold alignment is stored. A ★ marks the head that most agrees with the rest."
        ),
    )
    changes = run.changes

    def save(_: object) -> None:
        records = [
            {"head": head_label(*head)}
            | {title: round(float(values[head]), 7) for title, (values, *_) in columns.items()}
            for head in heads
        ]
        files.save_csv("report-card", records, changes)

    card = tag("div", markup.table(rows, "sortable"), controls.button("Download CSV", send="csv"))
    components.live("report", card, sort=partial(view.choose, SORT), csv=save)
