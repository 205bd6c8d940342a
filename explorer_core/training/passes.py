"""Passes over the training data, which spare cores prepare ahead while a GPU trains."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from explorer_core.training.batches import Batch, make_batches
from explorer_core.training.recipe import Data, Recipe

MOST_WORKERS = 3
# Arrays, since every tensor that leaves a worker would keep a file open.
_Arrays = tuple[list[tuple[NDArray[np.int64], NDArray[np.int64], int]], int]


@dataclass
class _Passes(Dataset[_Arrays]):
    data: Data
    recipe: Recipe

    def __getitem__(self, number: int) -> _Arrays:
        seed, tokenizer = self.recipe.seed * 1_000_003 + number, self.data.tokenizer
        pairs = self.data.draw(seed)
        batches = make_batches(pairs, tokenizer, self.recipe.batch_tokens, seed)
        arrays = [(batch.source.numpy(), batch.target.numpy(), batch.tokens) for batch in batches]
        return arrays, max(tokenizer.length(source) for source, _ in pairs)


def workers_for(device: str) -> int:
    """Count the processes that draw passes. They need a free core each, and Linux's fork."""
    if device == "cpu" or sys.platform != "linux":
        return 0
    return min(MOST_WORKERS, (os.cpu_count() or 1) - 1)


def passes(
    data: Data, recipe: Recipe, first: int, device: str
) -> Iterator[tuple[list[Batch], int]]:
    """Yield each pass from ``first`` on: its batches, and the length of its longest source."""
    workers = workers_for(device)
    loader = DataLoader(
        _Passes(data, recipe),
        batch_size=None,
        sampler=count(first),
        collate_fn=lambda arrays: arrays,
        num_workers=workers,
        prefetch_factor=1 if workers else None,
        multiprocessing_context="fork" if workers else None,
    )
    for arrays, longest in loader:
        yield [Batch(torch.from_numpy(x), torch.from_numpy(y), n) for x, y, n in arrays], longest
