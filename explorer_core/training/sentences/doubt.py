"""Below which probability a word is worth marking as one that the model was unsure of."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from explorer_core.decoding.generation import translate
from explorer_core.decoding.inputs import read_target
from explorer_core.decoding.scoring import score
from explorer_core.models.model import Model
from explorer_core.text.dates.generator import Split
from explorer_core.text.glossary import french_words
from explorer_core.text.words import word_groups
from explorer_core.trace import Array
from explorer_core.training.measures import Metrics
from explorer_core.training.recipe import Pair
from explorer_core.training.sentences import corpora

LEAST_PRECISION = 0.75  # a mark that is mostly a false alarm would be ignored
THRESHOLDS = np.arange(1, 13) / 20


def _words(model: Model, pairs: Sequence[Pair]) -> tuple[Array, Array]:
    """For each word of the greedy outputs: its probability, and 1 if the reference lacks it."""
    outputs = translate(model, [source for source, _ in pairs])
    written = [(x, output, y) for (x, y), output in zip(pairs, outputs, strict=True) if output]
    found = []
    for (_, output, reference), log_probs in zip(
        written, score(model, [(x, output) for x, output, _ in written]), strict=True
    ):
        labels, wanted = read_target(model, output).labels[:-1], set(french_words(reference))
        for group in word_groups(labels):
            if words := french_words("".join(labels[at] for at in group)):
                found.append((np.exp(log_probs[group].sum()), not wanted.issuperset(words)))
    probabilities, wrong = np.array(found, dtype=float).reshape(-1, 2).T
    return probabilities, wrong


def _share(hits: Array) -> float:
    return float(hits.mean()) if len(hits) else 0.0


def unsure(model: Model, dev: Sequence[Pair], scored: Sequence[Pair]) -> Metrics:
    """The highest threshold that is precise enough on ``dev``, and how it does on ``scored``."""
    probabilities, wrong = _words(model, dev)
    precise = [t for t in THRESHOLDS if _share(wrong[probabilities < t]) >= LEAST_PRECISION]
    threshold = float(max(precise, default=THRESHOLDS[0]))
    probabilities, wrong = _words(model, scored)
    marked = (probabilities < threshold).astype(float)
    shares = {
        "marked": _share(marked),
        "marked_not_in_reference": _share(wrong[marked == 1]),
        "not_in_reference_marked": _share(marked[wrong == 1]),
    }
    percentages = {name: round(100 * share, 1) for name, share in shares.items()}
    return {"threshold": threshold, "count": len(marked)} | percentages


def on_corpora(model: Model, folder: Path, split: Split) -> Metrics:
    """On the typed sentences, which are the most like a student's, if the folder has them."""

    def pairs(part: Split) -> list[Pair]:
        return [one.pair for one in corpora.typed(folder, part) or corpora.tatoeba(folder, part)]

    return unsure(model, pairs("dev"), pairs(split))
