"""What each head does, and how attention compares with attribution."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import streamlit as st

from explorer_core.analysis import attention, effects
from explorer_core.catalog import cards
from explorer_core.charts import heatmaps
from explorer_core.charts.heatmaps import AXES
from explorer_core.decoding.edits import AblateHead
from explorer_core.text.numbers import percent, signed
from explorer_core.trace import Array, head_label
from explorer_core.trace import attention as weights_of
from explorer_core.ui import markup, widgets
from explorer_core.ui.glue import components, files
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.attention.head_maps import head_name, with_attention
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import controls, figures, player

MOST_ROWS = 16
# Title -> values [layer, head], how each is written, and the value that fills a bar.
Columns = dict[str, tuple[Array, Callable[[float], str], float]]


def _bar(text: str, share: float) -> Html:
    return tag("span", text, classes="bar", style=f"--share: {100 * min(max(share, 0), 1):.0f}%")


def report_card(asked: Run) -> None:
    if (run := with_attention(asked)) is None:
        return
    weights = weights_of(run.trace, "cross")
    with markup.progress("Switching each head off in turn.") as report:
        losses = results.ablation_losses(run.model, run.view, report)
    columns: Columns = {
        "Entropy, bits": (attention.entropy(weights), "{:.2f}".format, np.log2(weights.shape[-1])),
        "Weight on special tokens": (attention.on_special_tokens(run.trace), percent, 1),
        "Loss added when off, nats": (losses, partial(signed, digits=3), max(losses.max(), 0.1)),
    }
    if losses.size > MOST_ROWS:
        _as_maps(run, columns)
    _as_table(run, columns)
    markup.how_to_read(
        "Low entropy means that a head looks at few tokens. A head that rests on special tokens "
        "is mostly idle. The loss says whether the output needs the head: one that aligns well "
        "may still be spare, because another covers for it.",
        r"H = -\sum_j \alpha_j \log_2 \alpha_j, \qquad \Delta = \log p(y) - \log p_{\text{off}}(y)",
    )


def _as_maps(run: Run, columns: Columns) -> None:
    for index, (place, title) in enumerate(zip(st.columns(len(columns)), columns, strict=True)):
        values, _, full = columns[title]
        layers, heads = (
            [f"{c}{n}" for n in range(size)] for c, size in zip("LH", values.shape, strict=True)
        )
        limits = -full if values.min() < 0 else 0, full
        chart = heatmaps.token_map(
            values, layers, heads, ("layer", "head"), (400, 300), quantity=title, limits=limits
        )
        with place:
            markup.caption(f"{title}.", "A cell is a cross-attention head.")
            figures.show(
                chart, f"report-{index}", f"{title}, by layer and head", changes=run.changes
            )


def _sorted(
    columns: Columns, heads: list[attention.Head]
) -> tuple[list[attention.Head], list[Html]]:
    """The heads in the chosen order, and the headings that choose it. -2 is column 2, falling."""
    order = widgets.remembered("sort", range(-len(columns), len(columns) + 1), 0)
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
        star = " ★" if list(head) == alignment.get("best_head") else ""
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
        "Every cross-attention head.",
        "Click a heading to sort. The first three columns are for your input. "
        + (
            f"{stored} ★ aligns best on dev data, and the pages open on it."
            if alignment
            else "Alignment has no gold standard for this model's data."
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
    components.live("report", card, sort=lambda order: widgets.remember("sort", order), csv=save)


def _compared_head(run: Run) -> attention.Head | None:
    layers, heads = run.model.sites.attention["cross"]
    if layers * heads == 1:
        return 0, 0
    head, best = player.chosen_head(run), cards.best_head(run.model)
    titles: dict[object, str] = {player.MEAN: head_name(None)}
    for one in product(range(layers), range(heads)):
        titles[one] = f"{head_name(one)}, the best aligned" if one == best else head_name(one)
    chosen = head or player.MEAN
    widgets.menu("Head", titles, "compared", chosen, partial(widgets.remember, "head"), 220)
    return head


def attribution(asked: Run) -> None:
    if asked.view.edits:
        markup.notices(["These maps are of the untouched model."], "hint")
    run = asked.unedited()
    trace = run.trace
    with markup.progress("Taking gradients, and leaving out each token.") as report:
        gradient, left_out = results.attributions(run.model, run.view, report)
    panels = {
        "Gradient × input": (
            gradient,
            "How a nudge to each source token's embedding changes log p.",
        ),
        "Leave one out": (left_out, "How far log p falls when that source token is deleted."),
    }
    weights = None
    with st.container(horizontal=True, vertical_alignment="center"):
        if trace.cross_attention is not None:
            head, every = _compared_head(run), trace.cross_attention
            weights = looked = every[head] if head else every.mean(axis=(0, 1))
            panels = {
                "Attention": (looked, "Where the decoder looked as it wrote each token.")
            } | panels
        markup.caption(
            "",
            "Attribution is drawn as each source token's share of its row's total magnitude."
            + (" Dotted boxes mark the date's fields." if player.date_fields(run) else ""),
        )
    for index, (column, (title, (values, reading))) in enumerate(
        zip(st.columns(len(panels)), panels.items(), strict=True)
    ):
        shares = values if values is weights else effects.row_shares(values)
        if weights is not None and values is not weights:
            # The end token cannot be left out, so it takes no part in either comparison.
            rho = effects.rank_correlation(weights[:, :-1], shares[:, :-1])
            title += ": nothing to rank" if rho is None else f": ρ = {rho:.2f} with attention"
        with column:
            markup.caption(f"{title}.")
            markup.caption("", reading)
            figure = heatmaps.token_map(
                shares,
                trace.output_tokens,
                trace.source_tokens,
                AXES["cross"],
                (1200 // len(panels), 400),
                quantity="weight" if values is weights else "share",
                fields=player.date_fields(run),
            )
            figures.show(figure, f"attribution-{index}", title)
    markup.how_to_read(
        "Attention says where the decoder looked, not what mattered: the encoder has already "
        "mixed the tokens. The attribution maps ask the model directly, so they work without "
        "attention too. ρ is Spearman's rank correlation along each row, averaged: 1 is the same "
        "ranking, 0 no relation. **Trace a fact** asks why one token was written and not another.",
        r"\begin{gathered}\nabla_{e_j} \log p(y_t) \cdot e_j \\"
        r"\log p(y_t \mid x) - \log p(y_t \mid x \setminus x_j)\end{gathered}",
    )
