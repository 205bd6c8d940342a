"""What each head does, and how attention compares with attribution."""

import numpy as np
import streamlit as st

from explorer_core.analysis import attention, effects
from explorer_core.catalog import cards
from explorer_core.charts import heatmaps
from explorer_core.charts.heatmaps import AXES
from explorer_core.decoding.edits import AblateHead
from explorer_core.trace import Array, head_label
from explorer_core.trace import attention as weights_of
from explorer_core.ui import markup, widgets
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.attention.head_maps import head_name, with_attention
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, player

MOST_ROWS = 16
# Title -> values [layer, head], their format, and the value that fills a bar.
Columns = dict[str, tuple[Array, str, float]]


def _bar(text: str, share: float) -> Html:
    return tag("span", text, classes="bar", style=f"--share: {100 * min(max(share, 0), 1):.0f}%")


def report_card(asked: Run) -> None:
    if (run := with_attention(asked)) is None:
        return
    weights = weights_of(run.trace, "cross")
    with markup.progress("Switching each head off in turn.") as report:
        losses = results.ablation_losses(run.model, run.view, report)
    columns: Columns = {
        "Entropy, bits": (attention.entropy(weights), "{:.2f}", np.log2(weights.shape[-1])),
        "Weight on special tokens": (attention.on_special_tokens(run.trace), "{:.0%}", 1),
        "Loss added when off, nats": (losses, "{:+z.3f}", max(losses.max(), 0.1)),
    }
    if losses.size > MOST_ROWS:
        _as_maps(columns)
    else:
        _as_table(run, columns)
    markup.how_to_read(
        "Low entropy means that a head looks at few tokens. A head that rests on special tokens "
        "is mostly idle. The loss says whether the output needs the head: one that aligns well "
        "may still be spare, because another covers for it.",
        r"H = -\sum_j \alpha_j \log_2 \alpha_j, \qquad \Delta = \log p(y) - \log p_{\text{off}}(y)",
    )


def _as_maps(columns: Columns) -> None:
    for index, (place, title) in enumerate(zip(st.columns(len(columns)), columns, strict=True)):
        values, _, full = columns[title]
        layers, heads = (
            [f"{c}{n}" for n in range(size)] for c, size in zip("LH", values.shape, strict=True)
        )
        limits = -full if values.min() < 0 else 0, full
        chart = heatmaps.token_map(
            values, layers, heads, ("layer", "head"), (400, 400), quantity=title, limits=limits
        )
        with place:
            markup.caption(f"{title}.", "A cell is a cross-attention head.")
            figures.show(chart, f"report-{index}", f"{title}, by layer and head")


def _as_table(run: Run, columns: Columns) -> None:
    alignment = cards.read(run.model, "metrics").get("alignment", {})
    for name, values in alignment.get("heads", {}).items():
        title = "Alignment error rate" if name == "AER" else f"Peak in the {name}"
        columns[title] = (np.array(values), "{:.1f}%", 100)
    rows: list[list[str]] = [["Head", *columns]]
    for head in np.ndindex(run.model.sites.attention["cross"]):
        marks = " ★" * (list(head) == alignment.get("best_head")) + " (off)" * (
            AblateHead(*head) in run.view.edits
        )
        cells = (
            _bar(form.format(values[head]), float(values[head]) / full)
            for values, form, full in columns.values()
        )
        rows.append([tag("b", f"{head_label(*head)}{marks}"), *cells])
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
        "The first three columns are for your input. "
        + (
            f"{stored} ★ aligns best on dev data, and the pages open on it."
            if alignment
            else "Alignment has no gold standard for this model's data."
        ),
    )
    st.html(markup.table(rows))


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
            head, every = cards.best_head(run.model), trace.cross_attention
            options = {"best": f"Best-aligned head, {head_name(head)}", "mean": head_name(None)}
            choice = head and every.shape[:2] != (1, 1)
            if choice and widgets.pick("Attention", options, "compared") == "mean":
                head = None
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
        "ranking, 0 no relation.",
        r"\begin{gathered}\nabla_{e_j} \log p(y_t) \cdot e_j \\"
        r"\log p(y_t \mid x) - \log p(y_t \mid x \setminus x_j)\end{gathered}",
    )
