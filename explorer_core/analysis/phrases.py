"""Cho et al.'s experiment: a network rescores the translations that a phrase table lists."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from explorer_core.analysis.ranking import combined
from explorer_core.catalog import loading
from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.scoring import score
from explorer_core.models.model import Model
from explorer_core.text.phrases import Entry, PhraseTable, spelled

TABLE_FILE = loading.ROOT / "pretrained" / "en-fr-phrases.tsv.gz"
WEIGHT = 0.5  # of the table's score: the two count alike
TRANSLATIONS_A_WORD = 3


@dataclass(frozen=True)
class Candidate:
    french: str
    table: float  # log p by relative frequency
    network: float  # log p under the model, end token included

    def mixture(self, weight: float) -> float:
        return combined(self.network, self.table, weight)


def ranked(candidates: Iterable[Candidate], weight: float) -> list[Candidate]:
    """Sort them, best first. A ``weight`` of 1 is the table alone, and 0 the network alone."""
    return sorted(candidates, key=lambda candidate: -candidate.mixture(weight))


def _log_probs(entry: Entry) -> dict[str, float]:
    return {french: math.log(count / entry.seen) for french, count in entry.translations.items()}


def _rescored(
    model: Model, offers: Mapping[str, Mapping[str, float]], edits: Iterable[ModelEdit]
) -> dict[str, list[Candidate]]:
    pairs = [(english, french) for english, theirs in offers.items() for french in theirs]
    found: dict[str, list[Candidate]] = {english: [] for english in offers}
    for (english, french), log_probs in zip(pairs, score(model, pairs, edits=edits), strict=True):
        found[english].append(Candidate(french, offers[english][french], float(log_probs.sum())))
    return found


def listed(
    model: Model, table: PhraseTable, phrases: Sequence[str], edits: Iterable[ModelEdit] = ()
) -> dict[str, list[Candidate]]:
    """Score the translations of ``phrases``, all of which the table holds."""
    return _rescored(model, {phrase: _log_probs(table[phrase]) for phrase in phrases}, edits)


def word_by_word(
    model: Model, table: PhraseTable, phrase: str, edits: Iterable[ModelEdit] = ()
) -> list[Candidate]:
    """Score a phrase translated word by word, in order or with two neighbours swapped.

    The table's score is the sum of the words', so it knows nothing of order or agreement.
    """
    offered = (
        islice(_log_probs(table[word]).items(), TRANSLATIONS_A_WORD) for word in phrase.split()
    )
    offers: dict[str, float] = {}
    for chosen in product(*offered):
        words = [french for french, _ in chosen]
        swapped = (
            [*words[:at], words[at + 1], words[at], *words[at + 2 :]]
            for at in range(len(words) - 1)
        )
        for order in (words, *swapped):
            offers.setdefault(spelled(order), sum(log_prob for _, log_prob in chosen))
    return _rescored(model, {phrase: offers}, edits)[phrase]
