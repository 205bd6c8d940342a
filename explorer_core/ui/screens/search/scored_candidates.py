"""Candidate translations scored by every model, and reranked with another system's scores."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from explorer_core.analysis import ranking
from explorer_core.decoding.inputs import clean, read_target
from explorer_core.decoding.scoring import score
from explorer_core.errors import InputError
from explorer_core.ui import frame, markup
from explorer_core.ui.frame.edit_bar import token_figures
from explorer_core.ui.markup import tag
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run

MOST_CANDIDATES = 20
CANDIDATE, OTHER = "Candidate", "Other system's score"


def _offered(run: Run) -> list[str]:
    """The example's own candidates, or else what a beam finds."""
    if written := run.task.candidates_by_input.get(run.trace.source):
        return list(written)
    tree = results.tree(run.model, replace(run.view.untouched(), beam=4))
    return list(dict.fromkeys(ending.text for ending in tree.endings))


def _entry(run: Run) -> list[tuple[str, float | None]]:
    # What was typed belongs to the source, and stays when the model changes.
    source, start = st.session_state.get("candidates for", (None, None))
    key = f"candidates {hash(run.trace.source)}"
    if source != run.trace.source:
        offered = _offered(run)
        start = pd.DataFrame(
            {CANDIDATE: offered, OTHER: pd.Series(dtype=float, index=range(len(offered)))}
        )
    elif key not in st.session_state:
        start = st.session_state["candidates typed"]
    st.session_state["candidates for"] = run.trace.source, start
    typed = st.data_editor(
        start,
        num_rows="dynamic",
        hide_index=True,
        key=key,
        column_config={
            CANDIDATE: st.column_config.TextColumn(width="large"),
            OTHER: st.column_config.NumberColumn(),
        },
    )
    st.session_state["candidates typed"] = typed.reset_index(drop=True)
    rows = typed.dropna(subset=CANDIDATE).itertuples(index=False)
    cleaned = [
        (clean(text, "candidate"), None if pd.isna(other) else float(other)) for text, other in rows
    ]
    return [(text, other) for text, other in cleaned if text]


def show() -> None:
    run = frame.current()
    ranked = st.container()
    entry, controls = st.columns([3, 2], gap="medium")
    weight = controls.slider("Weight w of the other system's score", 0.0, 1.0, 0.0, 0.05)
    controls.caption(
        "Type over a candidate, or add one in the last row. Give each a score from another system, "
        "higher for better, and the slider reranks them."
    )
    try:
        with entry:
            candidates = _entry(run)
        with ranked, st.spinner("Scoring."):
            _ranking(run, candidates, weight)
    except InputError as error:
        with ranked:
            markup.notices([str(error)], "problem")
    markup.how_to_read(
        "A model can judge a translation that it did not write: force it, and add up the "
        "log-probabilities of its tokens. Cho et al. used their model this way, as one more "
        "score inside a phrase-based system. A longer candidate pays for every token.",
        r"(1 - w) \sum_t \log p(y_t \mid y_{<t}, x) + w \cdot \text{other}",
    )


def _ranking(run: Run, candidates: list[tuple[str, float | None]], weight: float) -> None:
    if not 0 < len(candidates) <= MOST_CANDIDATES:
        raise InputError(f"Type from 1 to {MOST_CANDIDATES} candidates below.")
    if weight and any(other is None for _, other in candidates):
        markup.notices(["A candidate without a score from the other system counts as 0 there."])
    pairs = [(run.trace.source, text) for text, _ in candidates]
    columns = []
    for model in run.family:
        scores = score(model, pairs, edits=run.view.edits if model is run.model else ())
        totals = [
            ranking.combined(float(log_probs.sum()), other, weight)
            for log_probs, (_, other) in zip(scores, candidates, strict=True)
        ]
        cells = []
        for index in sorted(range(len(totals)), key=lambda index: -totals[index]):
            total = f"{scores[index].sum():z.2f}" + (f" → {totals[index]:z.2f}" if weight else "")
            tokens = token_figures(read_target(model, candidates[index][0]).labels, scores[index])
            cells.append(tag("div", tokens, tag("b", total.replace("-", "−")), classes="scored"))
        note = "log p → weighted sum" if weight else "log p in all"
        columns.append(
            markup.card(
                library.title(model),
                model.network.colour,
                *cells,
                note=note,
                chosen=model is run.model,
            )
        )
    markup.caption(
        "Each model's ranking, best first.",
        "Under each token is its log p: the darker, the more it surprised the model.",
    )
    markup.card_row(columns)
