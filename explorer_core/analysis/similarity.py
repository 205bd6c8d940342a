"""How alike the context vectors of some texts are: of different texts, or of twins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core.analysis import context, growing
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.scoring import replay
from explorer_core.models.model import Model
from explorer_core.trace import Array


@dataclass(frozen=True)
class Similarity:
    vectors: Array  # [text, 1, dim], or [text, 2, dim] where each text has a twin
    cosines: Array  # [text, text], or [text, 1] with its twin

    @property
    def of_twins(self) -> bool:
        return bool(self.vectors.shape[1] == 2)

    def pairs(self) -> dict[tuple[int, int], float]:
        """Give the cosine of each two different texts. A text and its twin are (text, text)."""
        count = len(self.cosines)
        if self.of_twins:
            return {(a, a): float(self.cosines[a, 0]) for a in range(count)}
        return {
            (a, b): float(self.cosines[a, b]) for a in range(count) for b in range(a + 1, count)
        }

    @property
    def mean(self) -> float | None:
        pairs = self.pairs()
        return sum(pairs.values()) / len(pairs) if pairs else None

    @property
    def most_alike(self) -> tuple[int, int] | None:
        pairs = self.pairs()
        return max(pairs, key=pairs.__getitem__, default=None)


def of_vectors(vectors: Array) -> Similarity:
    """Compare each two of ``vectors`` [text, dim]."""
    return Similarity(vectors[:, None], context.cosines(vectors, vectors))


def of_texts(
    model: Model, texts: Sequence[str], added: int = 0, edits: Sequence[ModelEdit] = ()
) -> Similarity:
    """Lengthen ``texts``, and compare the contexts that the decoder reads at its first step."""
    return of_vectors(context.context_vectors(model, growing.all_grown(texts, added), edits))


def of_twins(
    model: Model,
    texts: Sequence[str],
    twins: Sequence[str],
    added: int = 0,
    edits: Sequence[ModelEdit] = (),
) -> Similarity:
    """Lengthen each text and its twin alike, and compare them at the step where they differ most.

    The model's output for the short text is forced on both, so that their steps line up.
    """
    targets = translate_ids(model, [read_source(model, text).ids for text in texts])
    longer = growing.all_grown(texts, added) + growing.all_grown(twins, added)
    sources = [read_source(model, text).ids for text in longer]
    bound = bind_all(edits, model, min(map(len, sources)))
    runs = replay(model.network, list(zip(sources, targets * 2, strict=True)), bound, contexts=True)
    vectors, cosines = [], []
    for text, twin in zip(runs[: len(texts)], runs[len(texts) :], strict=True):
        assert text.contexts is not None and twin.contexts is not None
        both = np.stack([text.contexts, twin.contexts], axis=1)  # [step, 2, dim]
        by_step = context.unit_vectors(both).prod(axis=1).sum(axis=-1).clip(-1, 1)
        # Sutskever's decoder reads the source at its first step alone.
        step = np.where(text.contexts.any(axis=-1), by_step, np.inf).argmin()
        vectors.append(both[step])
        cosines.append([by_step[step]])
    return Similarity(np.stack(vectors), np.array(cosines))
