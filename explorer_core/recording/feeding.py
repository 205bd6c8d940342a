"""What the decoder was fed, as its embedding saw it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from torch import nn

from explorer_core.recording.hooks import Lookup


def decoder_input(
    lookups: Sequence[Lookup],
    source: Sequence[str],
    output: Sequence[int],
    steps: int,
    vocabulary: Sequence[str],
) -> Lookup | None:
    """Find the ids that the decoder read at its ``steps``, if an ``nn.Embedding`` looked them up.

    Sources and positions are looked up too, so this takes the ids that best fit the ``output``,
    shifted if possible. Ids that fit in neither way count only from a table of the output's size.
    """
    found = list(_sequences(lookups, steps))[::-1]  # of equals, the decoder's is the last
    tokens = [one for one in found if one.ids != list(range(steps))]
    # In a copy task, the source or the positions can pass for a shifted target, so they come last.
    spelt = [vocabulary.index(token) if token in vocabulary else None for token in source[:steps]]
    likely = [one for one in tokens if one.ids != spelt]
    for candidates, fits in product((likely, found), (is_shifted, is_unshifted)):
        if fitting := [one for one in candidates if fits(one.ids, output)]:
            return max(fitting, key=lambda one: one.table.num_embeddings == len(vocabulary))
    return next((one for one in tokens if one.table.num_embeddings == len(vocabulary)), None)


def is_shifted(fed: Sequence[int], output: Sequence[int]) -> bool:
    return list(fed[1 : len(output)]) == list(output[:-1])


def is_unshifted(fed: Sequence[int], output: Sequence[int]) -> bool:
    return list(fed[: len(output)]) == list(output)


def _sequences(lookups: Sequence[Lookup], steps: int) -> Iterator[Lookup]:
    """Give every run of ``steps`` ids: those of one call, and those of a table's last calls."""
    singles: dict[nn.Embedding, list[int]] = defaultdict(list)
    longest: list[Lookup] = []
    for lookup in lookups:
        if len(lookup.ids) == 1:
            singles[lookup.table] += lookup.ids
        elif len(lookup.ids) >= steps:
            longest.append(Lookup(lookup.table, lookup.ids[:steps]))
    yield from longest
    yield from (Lookup(table, ids[-steps:]) for table, ids in singles.items() if len(ids) >= steps)
