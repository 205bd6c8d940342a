"""A phrase's translations, ranked by the phrase table, by a network and by their mixture."""

from collections.abc import Sequence

import numpy as np

from explorer_core import tasks
from explorer_core.analysis import phrases
from explorer_core.analysis.phrases import Candidate
from explorer_core.errors import InputError
from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.figures.figure import Figure
from explorer_core.models.model import Model
from explorer_core.text.numbers import signed
from explorer_core.text.phrases import LONGEST_PHRASE, PhraseTable, StoredTable, as_phrase
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run

EXAMPLES = ("a piece of cake", "in the morning", "a white kitchen")
MOST_ROWS = 6


@results.shared(1)
def table() -> PhraseTable:
    return StoredTable(phrases.TABLE_FILE)


def suits(model: Model) -> bool:
    return tasks.of(model) is tasks.BUNDLED["en-fr"]


def phrase_in(run: Run) -> str:
    """Give the input as a phrase, or "" if it is none. A short sentence is one if it is listed."""
    text = run.trace.source.strip()
    phrase = as_phrase(text) if suits(run.model) else ""
    return phrase if phrase in table() or text[-1] not in ".?!" else ""


@results.shared(256)
def _candidates(model: Model, phrase: str, edits: results.Edits) -> list[Candidate]:
    if phrase in table():
        return phrases.listed(model, table(), [phrase], edits)[phrase]
    if unknown := [word for word in phrase.split() if word not in table()]:
        raise InputError(
            f"The table has no row for “{unknown[0]}”, so it has no candidate to rank. "
            "A network can still write a translation, from pieces of words."
        )
    return phrases.word_by_word(model, table(), phrase, edits)


def _column(candidates: Sequence[Candidate], weight: float) -> list[Cell]:
    ranked = phrases.ranked(candidates, weight)
    scores = np.array([candidate.mixture(weight) for candidate in ranked])
    odds = np.exp(scores - scores[0])
    return [
        Cell(candidate.french, float(share), signed(float(score)))
        for candidate, share, score in zip(ranked, odds, scores, strict=True)
    ]


def _finding(phrase: str, candidates: Sequence[Candidate], network: str) -> str:
    by_table, by_network = (phrases.ranked(candidates, weight)[0].french for weight in (1, 0))
    if phrase in table():
        seen = f"The table has seen “{phrase}” {table()[phrase].seen:,} times"
        other = "agrees" if by_table == by_network else f"prefers “{by_network}”"
        return f"{seen}, and puts “{by_table}” first. The {network} {other}."
    return (
        f"The table lacks “{phrase}”. Word by word, it scores every order alike. "
        f"The {network} judges the whole, and puts “{by_network}” first."
    )


def ranking(run: Run, weight: float) -> tuple[Figure, str]:
    """Draw the three rankings of the input, and say what they show. ``weight`` is the table's."""
    if not (phrase := as_phrase(run.trace.source) if suits(run.model) else ""):
        raise InputError(
            f"The phrase table needs an English–French model, and up to {LONGEST_PHRASE} English "
            "words with no mark between them."
        )
    candidates = _candidates(run.model, phrase, run.view.edits)
    network = library.title(run.model)
    columns = {"Phrase table": 1, f"{network} alone": 0, f"Mixture, w = {weight:g}": weight}
    cells = zip(*(_column(candidates, one)[:MOST_ROWS] for one in columns.values()), strict=True)
    rows = [Row(str(rank), row, size=17) for rank, row in enumerate(cells, 1)]
    figure = board([Block([heading("rank", list(columns), 16), *rows])], 300)
    return figure, _finding(phrase, candidates, network)
