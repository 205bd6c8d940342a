"""Is attention the explanation? Its map beside two maps of attribution."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.analysis import attention, effects
from explorer_core.figures import heatmaps
from explorer_core.figures.heatmaps import AXES
from explorer_core.text.words import visible
from explorer_core.trace import Array, head_label
from explorer_core.ui import markup
from explorer_core.ui.state import findings, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import figures, player
from explorer_core.ui.widgets.row import Row, row

HEAD: Choice[Any] = Choice("head", None, belongs_to=("model",))


def _compared_head(line: Row, run: Run) -> attention.Head | None:
    layers, heads = run.model.sites.attention["cross"]
    if layers * heads == 1:
        return 0, 0
    best, titles = (
        findings.best_head(run.model),
        dict[Any, str]({player.MEAN: player.head_name(None)}),
    )
    for one in product(range(layers), range(heads)):
        titles[one] = f"{head_label(*one)}, the best aligned" if one == best else head_label(*one)
    line.pick("Head", HEAD, titles, best, as_list=True)
    return player.chosen_head(run, HEAD)


def _finding(weights: Array | None, left_out: Array, tokens: Sequence[str]) -> str:
    """Both arrays are [output, source]. The end token cannot be left out, so it takes no part."""
    harm = np.abs(left_out[:, :-1])
    if weights is None:
        return f"Deleting “{visible(tokens[int(harm.sum(axis=0).argmax())])}” matters most."
    agreed = (weights[:, :-1].argmax(axis=1) == harm.argmax(axis=1)).sum()
    return f"In {agreed} of {len(harm)} rows, attention peaks on the token that matters most."


def show(asked: Run) -> None:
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
    with row("compared") as line:
        if trace.cross_attention is not None:
            head, every = _compared_head(line, run), trace.cross_attention
            weights = looked = every[head] if head else every.mean(axis=(0, 1))
            panels = {
                "Attention": (looked, "Where the decoder looked as it wrote each token.")
            } | panels
        line.caption(
            _finding(weights, left_out, trace.source_tokens),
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
