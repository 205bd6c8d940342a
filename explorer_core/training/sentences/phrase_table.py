"""Derive a phrase table from word alignments (Koehn et al., 2003), and measure its reranking."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from explorer_core.analysis import phrases as reranking
from explorer_core.models.model import Model
from explorer_core.text import phrases
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.phrases import LONGEST_PHRASE, Entry, PhraseTable
from explorer_core.training.recipe import Pair
from explorer_core.training.sentences.word_alignment import WordAlignment

LONGEST_SENTENCE = 20  # words
LONGEST_FRENCH = 6  # words, since French needs more of them
LEAST_SEEN = 2
MOST_TRANSLATIONS = 6
MOST_BYTES = 2_000_000
WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the table's score
MEASURED_SENTENCES = 1500
SEEN_BANDS = (2, 5, 20, np.inf)
RESAMPLES = 1000


def extract(
    english: Sequence[str], french: Sequence[str], links: Sequence[tuple[int, int]]
) -> Iterator[Pair]:
    """Give each two spans that no link leaves. The French one begins and ends on linked words."""
    partners = defaultdict(list)
    for i, j in links:
        partners[i].append(j)
    for start in range(len(english)):
        reached: list[int] = []
        for end in range(start, min(start + LONGEST_PHRASE, len(english))):
            if not phrases.is_word(english[end]):
                break
            reached += partners[end]
            if not reached:
                continue
            low, high = min(reached), max(reached)
            words = french[low : high + 1]
            is_closed = all(start <= i <= end for i, j in links if low <= j <= high)
            if is_closed and len(words) <= LONGEST_FRENCH and all(map(phrases.is_word, words)):
                yield " ".join(english[start : end + 1]), phrases.spelled(words)


def phrase_pairs(
    training: Sequence[Pair], held_out: Sequence[Pair]
) -> tuple[Counter[Pair], list[list[Pair]]]:
    """Count the training pairs' phrases, and list each held-out pair's, which train nothing."""
    training, held_out = (
        [pair for pair in some if len(pair[0].split()) <= LONGEST_SENTENCE]
        for some in (training, held_out)
    )
    lexicon = Lexicon.count(french for _, french in training)  # a sentence's capital is no phrase's
    sides = [
        (phrases.english_tokens(english), phrases.french_tokens(lexicon.truecase(french)))
        for english, french in (*training, *held_out)
    ]
    links = WordAlignment(sides, learn_from=len(training)).links()
    found = (extract(*pair, linked) for pair, linked in zip(sides, links, strict=True))
    counts: Counter[Pair] = Counter()
    for _ in training:
        counts.update(next(found))
    return counts, list(map(list, found))


def table_of(counts: Counter[Pair]) -> dict[str, Entry]:
    """Keep the phrases that were seen most often, as many as fit in ``MOST_BYTES``."""
    by_english: dict[str, Counter[str]] = defaultdict(Counter)
    for (english, french), count in sorted(counts.items()):
        by_english[english][french] = count
    table = {
        english: Entry(french.total(), dict(french.most_common(MOST_TRANSLATIONS)))
        for english, french in by_english.items()
    }
    least = LEAST_SEEN
    while True:
        table = {english: entry for english, entry in table.items() if entry.seen >= least}
        if len(phrases.packed(table)) <= MOST_BYTES:
            return table
        least += 1


def measure(model: Model, table: PhraseTable, held_out: Sequence[Sequence[Pair]]) -> dict[str, Any]:
    """Find how often each weight puts first the translation that a held-out sentence used.

    Only a phrase with several translations in the table, that one among them, can be ranked.
    The interval is a 95% bootstrap over sentences, of the mixture's lead over the table alone.
    """
    sentences = random.Random(0).sample(held_out, min(MEASURED_SENTENCES, len(held_out)))
    cases = [
        (sentence, english, french)
        for sentence, pairs in enumerate(sentences)
        for english, french in pairs
        if english in table
        and french in table[english].translations
        and len(table[english].translations) > 1
    ]
    scored = reranking.listed(model, table, sorted({english for _, english, _ in cases}))
    right = np.array(
        [
            [reranking.ranked(scored[english], weight)[0].french == french for weight in WEIGHTS]
            for _, english, french in cases
        ]
    )
    of_sentence = np.array([sentence for sentence, _, _ in cases])
    lead = right[:, WEIGHTS.index(reranking.WEIGHT)].astype(int) - right[:, -1]
    leads, sizes = np.bincount(of_sentence, lead), np.bincount(of_sentence)
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    interval = np.percentile(leads[draws].sum(axis=1) / sizes[draws].sum(axis=1), [2.5, 97.5])
    lengths = np.array([len(english.split()) for _, english, _ in cases])
    seen = np.array([table[english].seen for _, english, _ in cases])
    every = [english for pairs in sentences for english, _ in pairs]

    def accuracy(rows: Any) -> dict[str, float]:
        return dict(zip(map(str, WEIGHTS), right[rows].mean(axis=0).round(4).tolist(), strict=True))

    def of_length(words: int) -> dict[str, Any]:
        known = [english in table for english in every if len(english.split()) == words]
        return {
            "share in the table": round(float(np.mean(known)), 4),
            "ranked": int((lengths == words).sum()),
            "first is right, by the table's weight": accuracy(lengths == words),
        }

    return {
        "sentences": len(sentences),
        "ranked": len(cases),
        "first is right, by the table's weight": accuracy(slice(None)),
        "the mixture's lead over the table": interval.round(4).tolist(),
        "by how often the table saw the phrase": {
            f"from {least}": {
                "ranked": int(((seen >= least) & (seen < more)).sum()),
                "first is right, by the table's weight": accuracy((seen >= least) & (seen < more)),
            }
            for least, more in pairwise(SEEN_BANDS)
        },
        "by words": {str(words): of_length(words) for words in sorted(set(lengths.tolist()))},
    }
