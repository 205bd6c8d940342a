"""Which words of a pair translate each other.

This is IBM Model 1 (Brown et al., 1993) with the preference for the diagonal of Dyer et al. (2013),
trained in both directions at once. A link counts as far as they agree, or a rare word would collect
all its neighbours.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from explorer_core.trace import Array

ROUNDS = 5
_TENSION = 4  # how strongly a word prefers one at the same share of its sentence
_SMOOTHING = 1e-4
_LIKELY = 0.4
Link = tuple[int, int]  # the places of an English and a French word
Ids = NDArray[np.int64]


class WordAlignment:
    """A link joins two words of one pair. An entry is two spellings that some link joins."""

    def __init__(
        self, pairs: Iterable[tuple[Sequence[str], Sequence[str]]], learn_from: int | None = None
    ) -> None:
        """Align ``pairs`` of word lists. Only the first ``learn_from`` of them train the model."""
        english: dict[str, int] = {}
        french: dict[str, int] = {}
        sides = [
            (
                [english.setdefault(word, len(english)) for word in x],
                [french.setdefault(word, len(french)) for word in y],
            )
            for x, y in pairs
        ]
        self.english, self.french = list(english), list(french)
        self.english_ids, self.french_ids = (
            np.concatenate(side).astype(int) for side in zip(*sides, strict=True)
        )
        self._lengths = np.array([(len(x), len(y)) for x, y in sides])
        english_at, french_at, self._prior = _every_link(self._lengths)
        codes = self.french_ids[french_at] * len(english) + self.english_ids[english_at]
        entries, self._entry_of = np.unique(codes, return_inverse=True)
        self.french_of, self.english_of = np.divmod(entries, len(english))
        # For each link, the place of the word that chooses; for each entry, the word chosen.
        self._directions = (french_at, self.english_of), (english_at, self.french_of)
        learned = slice(self._lengths[:learn_from].prod(axis=1).sum())
        self.counts: Array = np.ones(len(entries))  # how often both directions link an entry
        for _ in range(ROUNDS):
            agreed = np.multiply(*self._probabilities())[learned]
            self.counts = np.bincount(self._entry_of[learned], agreed, len(entries)) + _SMOOTHING

    def _probabilities(self) -> Iterator[Array]:
        """Give for each direction [link]: the probability that its word chooses this link."""
        for chooser, chosen in self._directions:
            shares = self.counts / np.bincount(chosen, self.counts)[chosen]
            links = shares[self._entry_of] * self._prior
            yield links / np.bincount(chooser, links)[chooser]

    def _by_pair(self, is_kept: NDArray[np.bool_]) -> list[list[Link]]:
        sizes, kept = self._lengths.prod(axis=1), np.flatnonzero(is_kept)
        pairs = np.searchsorted(sizes.cumsum(), kept, side="right")
        english, french = np.divmod(kept - (sizes.cumsum() - sizes)[pairs], self._lengths[pairs, 1])
        found: list[list[Link]] = [[] for _ in sizes]
        for pair, i, j in zip(pairs.tolist(), english.tolist(), french.tolist(), strict=True):
            found[pair].append((i, j))
        return found

    def links(self) -> Iterator[list[Link]]:
        """Give each pair's links: those likely in both directions, grown by those likely in one."""
        one, other = (probabilities >= _LIKELY for probabilities in self._probabilities())
        return map(grown, self._by_pair(one & other), self._by_pair(one ^ other))


def grown(sure: Sequence[Link], possible: Sequence[Link]) -> list[Link]:
    """Add each possible link that touches a kept one and has a word with none (grow-diag)."""
    kept = list(sure)
    for a, b in kept:  # it grows under the loop, which so reaches the neighbours' neighbours
        for i, j in possible:
            if abs(i - a) <= 1 and abs(j - b) <= 1:
                english, french = zip(*kept, strict=True)
                if i not in english or j not in french:
                    kept.append((i, j))
    return kept


def _every_link(lengths: Ids) -> tuple[Ids, Ids, Array]:
    """``lengths`` [pair, side] -> for each two words of one pair, their places in the corpus, and
    a weight that falls as their places in the pair differ."""
    starts, sizes = lengths.cumsum(axis=0) - lengths, lengths.prod(axis=1)
    pair = np.repeat(np.arange(len(lengths)), sizes)
    i, j = np.divmod(np.arange(sizes.sum()) - (sizes.cumsum() - sizes)[pair], lengths[pair, 1])
    apart = np.abs((i + 0.5) / lengths[pair, 0] - (j + 0.5) / lengths[pair, 1])
    return starts[pair, 0] + i, starts[pair, 1] + j, np.exp(-_TENSION * apart)
