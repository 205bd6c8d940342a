"""Word links from cross-attention: each target word goes to the source word that it weighs most.

The target is forced, so all its steps run at once. A word's pieces add up along the source and
average along the target. Special tokens and a task's prefix are never linked.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from explorer_core import tasks
from explorer_core.analysis.attention import Head
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.decoding.activations import each_row
from explorer_core.decoding.edits import AblateHead
from explorer_core.decoding.inputs import as_read, read_source, read_target
from explorer_core.decoding.notices import about_forced, about_source
from explorer_core.errors import InputError, expect
from explorer_core.models.model import Model
from explorer_core.text.links import Gold, Link, error_rate
from explorer_core.text.tokenizer import UNFINISHED, Tokens
from explorer_core.text.words import is_special
from explorer_core.trace import Array

NO_WORD = -1


def words_of_tokens(labels: Sequence[str], text: str) -> list[int]:
    """For each token, the word of ``text.split()`` that it spells a part of, or ``NO_WORD``.

    Characters are matched up, because a tokenizer may respell, drop or split a word.
    """
    words = text.split()
    word_of = [index for index, word in enumerate(words) for _ in word]
    pieces = ["" if is_special(x) else "".join(x.removesuffix(UNFINISHED).split()) for x in labels]
    spelled, typed = "".join(pieces), "".join(words)
    if spelled != typed and typed:
        blocks = SequenceMatcher(None, spelled, typed, autojunk=False).get_opcodes()
        places = (
            c + (at - a) * (d - c) // (b - a) for _, a, b, c, d in blocks for at in range(a, b)
        )
        word_of = [word_of[min(place, len(typed) - 1)] for place in places]
    found, at = [], 0
    for label, piece in zip(labels, pieces, strict=True):  # a bare space joins the next word
        found.append(NO_WORD if is_special(label) or at >= len(word_of) else word_of[at])
        at += len(piece)
    return found


@dataclass(frozen=True)
class Pair:
    """A source and a target as a model reads them, with each token's word."""

    source: Tokens
    target: Tokens
    source_words: Sequence[int]
    target_words: Sequence[int]
    notices: Sequence[str]


def read_pair(model: Model, source: str, target: str, uncounted: str = "") -> Pair:
    """``uncounted`` is a task's prefix to put before ``source``, whose words get no numbers.

    A source that opens with it already is read as it is.
    """
    if expect(source, str, "The input must be text").lstrip().startswith(uncounted):
        uncounted = ""
    text = f"{uncounted} {source}" if uncounted else source
    read, forced = read_source(model, text), read_target(model, target)
    added = len(uncounted.split())
    prefix = max(len(text.split()) - len(tasks.of(model).bare(text.lstrip()).split()), added)
    words = [at - added if at >= prefix else NO_WORD for at in words_of_tokens(read.labels, text)]
    noted = [*about_source(model, as_read(model, text), read), *about_forced(model, target, forced)]
    return Pair(read, forced, words, words_of_tokens(forced.labels, target), noted)


def _membership(words: Sequence[int]) -> tuple[NDArray[np.intp], Array]:
    """The words that have tokens, and [token, word]: 1 where a token is part of one."""
    present = np.array(sorted(set(words) - {NO_WORD}), np.intp)
    return present, (np.array(words)[:, None] == present).astype(np.float32)


@dataclass(frozen=True)
class Peaks:
    """Where some heads look most, in one pair."""

    targets: NDArray[np.intp]  # [target word]: its number
    sources: NDArray[np.intp]  # [layer, head, target word]: the number of its source word
    # [layer, head, target word]: whether no other target word weighs that source word more
    is_mutual: NDArray[np.bool_]

    def links(self, head: Head) -> list[Link]:
        return sorted(zip(self.sources[head].tolist(), self.targets.tolist(), strict=True))


def _peaks(weights: Array, pair: Pair) -> Peaks:
    """``weights`` [layer, head, step, source token]"""
    (sources, columns), (targets, rows) = map(_membership, (pair.source_words, pair.target_words))
    if not (len(sources) and len(targets)):
        nowhere = np.zeros((*weights.shape[:2], 0), np.intp)
        return Peaks(targets[:0], nowhere, nowhere.astype(bool))
    by_word = (rows / rows.sum(axis=0)).T @ weights @ columns  # [layer, head, target, source]
    best = by_word.argmax(axis=-1)
    is_mutual = np.take_along_axis(by_word.argmax(axis=-2), best, -1) == np.arange(len(targets))
    return Peaks(targets, sources[best], is_mutual)


def check_head(model: Model, head: Head | None) -> None:
    if "cross" not in model.sites.attention:
        raise InputError(f"{model.name} has no attention to align words with.")
    if head:
        AblateHead(*head).bind(model, 1)


def _each_pair(
    model: Model, pairs: Sequence[Pair], layers: Sequence[int], progress: Progress
) -> Iterator[tuple[int, Peaks]]:
    sites = [f"cross.{layer}.weights" for layer in layers]
    sources, targets = [one.source.ids for one in pairs], [one.target.ids for one in pairs]
    for done, (index, found) in enumerate(each_row(model.network, sources, targets, sites)):
        progress(done / len(pairs))
        yield index, _peaks(np.stack([found[site] for site in sites]), pairs[index])


def links_of_head(
    model: Model, pairs: Sequence[Pair], head: Head, progress: Progress = unreported
) -> list[list[Link]]:
    """Each pair's links. The layers above the head's never run."""
    layer, index = head
    each = _each_pair(model, pairs, [layer], progress)
    links = {at: peaks.links((0, index)) for at, peaks in each}
    return [links[at] for at in range(len(pairs))]


def every_head(model: Model, pairs: Sequence[Pair], progress: Progress = unreported) -> list[Peaks]:
    layers, _ = model.sites.attention["cross"]
    found = dict(_each_pair(model, pairs, range(layers), progress))
    return [found[at] for at in range(len(pairs))]


def error_rates(peaks: Sequence[Peaks], gold: Sequence[Gold]) -> Array:
    """[layer, head]: each head's alignment error rate, in percent."""
    shape = peaks[0].sources.shape[:2]
    heads = ((layer, head) for layer, head in np.ndindex(shape))
    rates = [error_rate(gold, (one.links(head) for one in peaks)) for head in heads]
    return np.array(rates).reshape(shape)


def agreement(peaks: Sequence[Peaks]) -> Array:
    """[layer, head]: the rule that needs no gold. The higher, the better a head aligns.

    A link is mutual if no other target word weighs its source word more. This counts, for each of a
    head's mutual links, the heads that make the same one. So a head that rests on a few words
    scores low, and so does one that is sharp but always a word off.
    """
    total = np.zeros(peaks[0].sources.shape[:2])
    for one in peaks:
        votes = np.zeros((one.sources.max(initial=0) + 1, len(one.targets)))  # [source, target]
        places = one.sources, np.arange(len(one.targets))
        np.add.at(votes, places, one.is_mutual)
        total += (votes[places] * one.is_mutual).sum(axis=-1)
    return total


def ranked(scores: Array) -> list[Head]:
    """The heads of ``scores`` [layer, head], highest first."""
    heads = [(layer, head) for layer, head in np.ndindex(scores.shape)]
    return sorted(heads, key=lambda head: -scores[head])


class Alignment(list[list[Link]]):
    """Each pair's links, with the ``head`` that they come from.

    Given gold links, ``error_rates`` [layer, head] has every head's, and ``ranking`` their order.
    """

    def __init__(
        self, links: Iterable[list[Link]], head: Head | None, error_rates: Array | None = None
    ) -> None:
        super().__init__(links)
        self.head, self.error_rates = head, error_rates
        self.ranking = [] if error_rates is None else ranked(-error_rates)


def align(
    model: Model,
    pairs: Sequence[Pair],
    head: Head | None,
    gold: Sequence[Gold] | None = None,
    progress: Progress = unreported,
) -> Alignment:
    """Link the words by ``head``, or else by the best on ``gold``, or else by ``agreement``."""
    if not pairs or (head and gold is None):
        return Alignment(links_of_head(model, pairs, head, progress) if head else [], head)
    peaks = every_head(model, pairs, progress)
    rates = None if gold is None else error_rates(peaks, gold)
    head = head or ranked(agreement(peaks) if rates is None else -rates)[0]
    return Alignment((one.links(head) for one in peaks), head, rates)
