"""Candidate translations scored by every model, and reranked with another system's scores."""

import json
import math
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from explorer_core.analysis import ranking
from explorer_core.decoding.inputs import clean, read_target
from explorer_core.decoding.notices import about_forced
from explorer_core.decoding.scoring import score
from explorer_core.errors import InputError
from explorer_core.ui import frame, markup
from explorer_core.ui.frame.edit_bar import token_figures
from explorer_core.ui.glue import components
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.search import phrase_table
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import row as control_row

MOST_CANDIDATES = 20
WEIGHT = Choice("weight", 0.0, [step / 20 for step in range(21)], linked=False)
COLUMNS = ("Candidate", "Other system's score")

Row = list[str]  # as typed


def _offered(run: Run) -> list[str]:
    """The example's own candidates, or else what a beam finds."""
    if written := run.task.candidates_by_input.get(run.trace.source):
        return list(written)
    tree = results.tree(run.model, replace(run.view.untouched(), beam=4))
    return list(dict.fromkeys(ending.text for ending in tree.endings))


def _rows(draft: str | None, run: Run) -> list[Row]:
    if draft is None:
        return [[text, ""] for text in _offered(run)]
    return json.loads(draft)


def _entry(run: Run) -> list[Row]:
    """Once they have been typed in, the rows stay, whatever the input and the model."""
    key = f"candidates {run.task.name}"
    rows = _rows(view.draft(key), run)

    def typed(change: tuple[tuple[int, int], str]) -> None:
        (row, column), text = change
        new = [list(old) for old in (json.loads(view.draft(key) or "null") or rows)]
        new += [["", ""] for _ in range(row + 1 - len(new))]
        new[row][column] = text
        view.keep_draft(key, json.dumps(new))

    cells = [tag("b", title) for title in COLUMNS]
    room = len(rows) < MOST_CANDIDATES
    for at, row in enumerate([*rows, ["", ""]] if room else rows):
        cells += (
            controls.text(text, "typed", (at, column), aria_label=f"{COLUMNS[column]} {at + 1}")
            for column, text in enumerate(row)
        )
    if view.draft(key) is not None:
        cells.append(controls.button("Replace mine with suggestions for this input", send="anew"))
    html = tag("div", *cells, classes="candidates")
    components.live("candidates", html, typed=typed, anew=lambda _: view.keep_draft(key, None))
    return rows


def _score_in(text: str) -> float | None:
    if not text.strip():
        return None
    with suppress(ValueError):
        if math.isfinite(score := float(text.replace(",", ".").replace("−", "-"))):
            return score
    raise InputError(f"The score “{text[:20]}” is not a number.")


def _candidates(rows: list[Row]) -> list[tuple[str, float | None]]:
    return [(text, _score_in(other)) for text, other in rows if clean(text, "candidate")]


def _draw() -> None:
    run = frame.current()
    if phrase_table.is_shown(run):
        phrase_table.show(run)
        return
    ranked = st.container()
    entry, beside = st.columns([3, 2], gap="medium")
    weight = view.chosen(WEIGHT)
    with beside, control_row("weight") as line:
        label = "Weight w of the other system's score"
        line.slider(label, weight, (0, 1, 0.05), lambda new: view.choose(WEIGHT, new))
        line.caption(
            "",
            "Type over a candidate, or add one in the last row. Give each a score from another "
            "system, higher for better, and the slider reranks them.",
        )
    try:
        with entry:
            candidates = _candidates(_entry(run))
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
    noted = (about_forced(run.model, y, read_target(run.model, y)) for _, y in pairs)
    markup.notices(list(dict.fromkeys(notice for some in noted for notice in some)))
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


TAB = Tab("score", "Score pairs", _draw, (WEIGHT, phrase_table.MIX, phrase_table.OWN))
