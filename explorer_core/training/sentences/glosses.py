"""The glossary that is stored with a model, derived from its training pairs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer_core.text.glossary import english_words, french_words
from explorer_core.text.lexicon import Lexicon
from explorer_core.training.recipe import Pair
from explorer_core.training.sentences.word_alignment import WordAlignment

LONGEST_WORDS = 18
_LEAST_LINKS = 1.3  # of a French word to its gloss, over all pairs
_LEAST_SHARE = 0.11  # of a French word's uses, below which it has no English of its own
_LEAST_OTHER_SHARE = 0.04  # for a further sense
_COMMONEST = 60  # English words, which stand in too many sentences to tell senses apart


def derive_glossary(pairs: Sequence[Pair], lexicon: Lexicon) -> dict[str, Any]:
    """The content of glossary.json.

    In "words", a French word has the English that it is most often aligned with, or "" if none is
    usual. In "senses" it has its others, commonest first and with spaces between them.
    """
    aligned = WordAlignment(
        (english_words(x), french_words(y)) for x, y in pairs if len(x.split()) <= LONGEST_WORDS
    )
    uses = np.bincount(aligned.french_ids)
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for entry in np.flatnonzero(aligned.counts >= _LEAST_LINKS):
        word, meaning = aligned.french_of[entry], aligned.english[aligned.english_of[entry]]
        shares[aligned.french[word]][meaning] = aligned.counts[entry] / uses[word]
    chosen = {word: _choose(word, shares[word]) for word in sorted(shares)}
    by_frequency = np.argsort(-np.bincount(aligned.english_ids))
    common = {aligned.english[at] for at in by_frequency[:_COMMONEST]}
    others = {word: _others(shares[word], {usual, *common}) for word, usual in chosen.items()}
    return {
        "words": {word: lexicon.usual.get(meaning, meaning) for word, meaning in chosen.items()},
        "senses": {word: " ".join(senses) for word, senses in others.items() if senses},
    }


def _others(shares: dict[str, float], left_out: set[str]) -> list[str]:
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    return [word for word in ranked if shares[word] >= _LEAST_OTHER_SHARE and word not in left_out]


def _choose(french: str, shares: dict[str, float]) -> str:
    best, *others = sorted(shares, key=shares.__getitem__, reverse=True)
    if shares[best] < _LEAST_SHARE:
        return ""
    # Picture captions say "playing" for "joue", but "plays" is the better gloss.
    if best.endswith("ing") and not french.endswith("ant"):
        for other in others:
            if other.startswith(best[:-3][:3]) and shares[other] > shares[best] / 5:
                return other
    return best
