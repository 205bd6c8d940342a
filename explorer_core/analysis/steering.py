"""Arithmetic on the context vector, and what the encoder has made of each start of its input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from explorer_core.analysis.cases import greedy
from explorer_core.analysis.context import context_vectors
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.inputs import read_source
from explorer_core.models.model import Model
from explorer_core.trace import Array

RANDOM_DIRECTIONS = 20
MOST_PREFIXES = 12
N = TypeVar("N", int, float)


@dataclass(frozen=True)
class _Add:
    shifts: Tensor  # [row, width]

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return value + self.shifts if site == "encoder.context" else value


@dataclass(frozen=True)
class Steered:
    outputs: list[str]  # for each scale
    by_chance: list[str]  # for random directions, each as long as the difference itself
    own: Array  # c [unit]
    difference: Array  # c(plus) - c(minus)

    @property
    def moved(self) -> float:
        """The difference's length, as a share of c's."""
        return float(np.linalg.norm(self.difference) / (np.linalg.norm(self.own) + 1e-12))


def steer(
    model: Model,
    text: str,
    plus: str,
    minus: str,
    scales: Sequence[float],
    edits: Sequence[ModelEdit] = (),
) -> Steered:
    """Greedy outputs from c + scale * (c(plus) - c(minus)): ``ShiftContext``, in one batch."""
    source = read_source(model, text).ids
    (own,) = torch.tensor(context_vectors(model, [text], edits))
    added, taken = torch.tensor(context_vectors(model, [plus, minus]))
    difference = added - taken
    noise = torch.randn(RANDOM_DIRECTIONS, len(own), generator=torch.Generator().manual_seed(0))
    noise *= difference.norm() / noise.norm(dim=1, keepdim=True)
    shifts = torch.cat([torch.tensor(scales)[:, None] * difference, noise])
    bound = [*bind_all(edits, model, len(source)), _Add(shifts)]
    outputs = list(map(model.tokenizer.text, greedy(model, [source] * len(shifts), edits=bound)))
    return Steered(outputs[: len(scales)], outputs[len(scales) :], own.numpy(), difference.numpy())


def stretches(scales: Sequence[N], outputs: Sequence[str]) -> list[tuple[N, N, str]]:
    """The first and the last scale of each run of equal outputs, and that output."""
    runs = groupby(zip(scales, outputs, strict=True), key=lambda trial: trial[1])
    tried = [([scale for scale, _ in run], output) for output, run in runs]
    return [(some[0], some[-1], output) for some, output in tried]


def prefixes(text: str, instruction: str = "") -> list[str]:
    """Up to ``MOST_PREFIXES`` starts of ``text``, evenly spread, each after the ``instruction``.

    They end on a whole word, unless there is only one.
    """
    ends = [word.end() for word in re.compile(r"\S+").finditer(text, len(instruction))]
    ends = ends if len(ends) > 1 else list(range(len(instruction) + 1, len(text) + 1))
    kept = np.linspace(0, len(ends) - 1, min(len(ends), MOST_PREFIXES)).round()
    return [text[: ends[int(index)]] for index in kept]
