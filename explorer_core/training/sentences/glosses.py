"""The glossary that is stored with a model, derived from its training pairs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.text.glossary import english_words, french_words
from explorer_core.text.lexicon import Lexicon
from explorer_core.trace import Array
from explorer_core.training.recipe import Pair

LONGEST_WORDS = 18
ROUNDS = 5
_TENSION = 4  # how strongly a word prefers one at the same share of its sentence
_SMOOTHING = 1e-4
_LEAST_LINKS = 1.3  # of a French word to its gloss, over all pairs
_LEAST_SHARE = 0.11  # of a French word's uses, below which it has no English of its own
_LEAST_OTHER_SHARE = 0.04  # for a further sense
_COMMONEST = 60  # English words, which stand in too many sentences to tell senses apart
Ids = NDArray[np.int64]


def derive_glossary(pairs: Sequence[Pair], lexicon: Lexicon) -> dict[str, Any]:
    """The content of glossary.json.

    In "words", a French word has the English that it is most often aligned with, or "" if none is
    usual. In "senses" it has its others, commonest first and with spaces between them.

    The alignment is IBM Model 1 (Brown et al., 1993) with the preference for the diagonal of Dyer
    et al. (2013), trained in both directions at once. A link counts as far as they agree, or a rare
    word would collect all its neighbours.
    """
    english: dict[str, int] = {}
    french: dict[str, int] = {}
    sides = [
        (
            [english.setdefault(word, len(english)) for word in english_words(x)],
            [french.setdefault(word, len(french)) for word in french_words(y)],
        )
        for x, y in pairs
        if len(x.split()) <= LONGEST_WORDS
    ]
    english_ids, french_ids = (
        np.concatenate(side).astype(int) for side in zip(*sides, strict=True)
    )
    english_at, french_at, prior = _every_link(np.array([(len(x), len(y)) for x, y in sides]))
    codes = french_ids[french_at] * len(english) + english_ids[english_at]
    entries, entry_of = np.unique(codes, return_inverse=True)
    french_of, english_of = np.divmod(entries, len(english))
    counts = _agreed(entry_of, prior, (french_at, english_of), (english_at, french_of))
    uses = np.bincount(french_ids)
    english_spellings, french_spellings = list(english), list(french)
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for entry in np.flatnonzero(counts >= _LEAST_LINKS):
        word, meaning = french_of[entry], english_spellings[english_of[entry]]
        shares[french_spellings[word]][meaning] = counts[entry] / uses[word]
    chosen = {word: _choose(word, shares[word]) for word in sorted(shares)}
    common = {english_spellings[at] for at in np.argsort(-np.bincount(english_ids))[:_COMMONEST]}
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


def _every_link(lengths: Ids) -> tuple[Ids, Ids, Array]:
    """``lengths`` [pair, side] -> for each two words of one pair, their places in the corpus, and
    a weight that falls as their places in the pair differ."""
    starts, sizes = lengths.cumsum(axis=0) - lengths, lengths.prod(axis=1)
    pair = np.repeat(np.arange(len(lengths)), sizes)
    i, j = np.divmod(np.arange(sizes.sum()) - (sizes.cumsum() - sizes)[pair], lengths[pair, 1])
    apart = np.abs((i + 0.5) / lengths[pair, 0] - (j + 0.5) / lengths[pair, 1])
    return starts[pair, 0] + i, starts[pair, 1] + j, np.exp(-_TENSION * apart)


def _agreed(entry_of: Ids, prior: Array, *directions: tuple[Ids, Ids]) -> Array:
    """[entry]: how often both directions link its two words.

    A direction has, for each link, the place of the word that chooses one of the other side; and,
    for each entry, the word that is chosen.
    """
    counts = np.ones(entry_of.max() + 1)
    for _ in range(ROUNDS):
        agreed = np.ones(len(entry_of))
        for chooser, chosen in directions:
            links = (counts / np.bincount(chosen, counts)[chosen])[entry_of] * prior
            agreed *= links / np.bincount(chooser, links)[chooser]
        counts = np.bincount(entry_of, agreed) + _SMOOTHING
    return counts
