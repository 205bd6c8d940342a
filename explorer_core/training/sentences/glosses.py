"""The glossary that is stored with a model, derived from its training pairs."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from explorer_core.text.glossary import french_words
from explorer_core.text.lexicon import Lexicon
from explorer_core.trace import Array
from explorer_core.training.recipe import Pair

LONGEST_WORDS = 18
ROUNDS = 5
_LEAST_LINKS = 1.5  # of a French word to its gloss, expected over all pairs
_ENGLISH_WORD = re.compile(r"[^\W\d_]+(?:(?<=n)'t)?")
Ids = NDArray[np.int64]


def derive_glossary(pairs: Sequence[Pair], lexicon: Lexicon) -> dict[str, str]:
    """French word -> the English word that it is most often aligned with.

    The alignment is IBM Model 1 (Brown et al., 1993) in both directions. A link counts as far as
    they agree, or a rare word would collect all its neighbours.
    """
    english: dict[str, int] = {}
    french: dict[str, int] = {}
    sides = [
        (
            [english.setdefault(word, len(english)) for word in _ENGLISH_WORD.findall(x.lower())],
            [french.setdefault(word, len(french)) for word in french_words(y)],
        )
        for x, y in pairs
        if len(x.split()) <= LONGEST_WORDS
    ]
    english_ids, french_ids = (
        np.concatenate(side).astype(int) for side in zip(*sides, strict=True)
    )
    english_at, french_at = _every_link(np.array([(len(x), len(y)) for x, y in sides]))
    codes = french_ids[french_at] * len(english) + english_ids[english_at]
    entries, entry_of = np.unique(codes, return_inverse=True)
    french_of, english_of = np.divmod(entries, len(english))
    agreed = np.sqrt(
        _links(entry_of, french_at, english_of) * _links(entry_of, english_at, french_of)
    )
    counts = np.bincount(entry_of, agreed)
    english_words, french_spellings = list(english), list(french)
    glossary = {}
    for entry in np.flatnonzero(counts >= _LEAST_LINKS)[np.argsort(counts[counts >= _LEAST_LINKS])]:
        word = english_words[english_of[entry]]  # the likeliest comes last, and stays
        glossary[french_spellings[french_of[entry]]] = lexicon.usual.get(word, word)
    return dict(sorted(glossary.items()))


def _every_link(lengths: Ids) -> tuple[Ids, Ids]:
    """``lengths`` [pair, side] -> for each two words of one pair, their places in the corpus."""
    starts, sizes = lengths.cumsum(axis=0) - lengths, lengths.prod(axis=1)
    pair = np.repeat(np.arange(len(lengths)), sizes)
    i, j = np.divmod(np.arange(sizes.sum()) - (sizes.cumsum() - sizes)[pair], lengths[pair, 1])
    return starts[pair, 0] + i, starts[pair, 1] + j


def _links(entry_of: Ids, chooser: Ids, given: Ids) -> Array:
    """[link]: its probability, when each word of one side (``chooser``) picks one of the other."""
    table = np.ones(len(given))
    for _ in range(ROUNDS):
        links = table[entry_of]
        links /= np.bincount(chooser, links)[chooser]
        counts = np.bincount(entry_of, links)
        table = counts / np.bincount(given, counts)[given]
    return links
