"""Context vectors against length, on a task's sample inputs. They never change, so are stored."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from explorer_core import tasks
from explorer_core.analysis import context
from explorer_core.analysis.findings.store import Crowding, Reach
from explorer_core.models.model import Model
from explorer_core.tasks.base import Item
from explorer_core.trace import Array

Groups = Sequence[Sequence[Item]]  # as ``Task.graded_inputs`` gives them
DIGITS = 5


def _mean_length(model: Model, group: Sequence[Item]) -> float:
    return float(np.mean([model.tokenizer.length(item.text) for item in group]))


def _between_different(vectors: Array, group: Sequence[Item]) -> list[float]:
    """A shared sentence would make long inputs alike for a reason other than their length."""
    matrix, pairs = context.cosines(vectors, vectors), combinations(range(len(group)), 2)
    return [matrix[i, j] for i, j in pairs if group[i].parts.isdisjoint(group[j].parts)]


def crowding(model: Model, groups: Groups, index: int) -> Crowding:
    group, untrained = groups[index], None
    texts = [item.text for item in group]
    vectors = context.context_vectors(model, texts)
    cosines = _between_different(vectors, group)
    low, high = np.percentile(cosines, [10, 90]).tolist()
    if tasks.of(model).trained_here:
        unlearnt = context.context_vectors(context.untrained(model), texts)
        untrained = float(np.mean(_between_different(unlearnt, group)))
    centre = context.unit_vectors(vectors).mean(axis=0).astype(float).round(DIGITS).tolist()
    mean = float(np.mean(cosines))
    return Crowding(_mean_length(model, group), len(group), mean, low, high, untrained, centre)


def place(length: int, vector: Array, curve: Sequence[Crowding]) -> float:
    """The mean cosine of an input's ``vector`` [dim] with the sample inputs nearest in length."""
    nearest = min(curve, key=lambda point: abs(point.length - length))
    return float(context.unit_vectors(vector) @ np.array(nearest.centre))


def donors(groups: Groups) -> list[str]:
    """The inputs that lend a changed part its new word."""
    return [item.text for group in groups[:2] for item in group]


def mean_reach(length: float, shifts: Sequence[context.Shift]) -> list[Reach]:
    """One for each part that was changed."""
    found = []
    for part in dict.fromkeys(shift.part for shift in shifts):
        chosen = [(shift.context, shift.log_prob) for shift in shifts if shift.part == part]
        found.append(Reach(part, length, *np.mean(chosen, axis=0).tolist()))
    return found


def reach(model: Model, groups: Groups, index: int) -> list[Reach]:
    texts = [item.text for item in groups[index][: tasks.of(model).changes_per_length]]
    shifts = context.shifts(model, texts, donors(groups))
    return mean_reach(_mean_length(model, groups[index]), shifts)
