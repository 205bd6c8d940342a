"""Pairs of text -> padded batches, and their loss."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from explorer_core.models.base import Trainable, pad, shifted_right
from explorer_core.probe import PASS_THROUGH
from explorer_core.text.progress import counted
from explorer_core.text.tokenizer import PAD, Tokenizer
from explorer_core.training.recipe import Pair

Example = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [row, time]
    target: Tensor  # [row, time], ending in the end token
    tokens: int  # in ``target``, without padding


def make_batches(pairs: Iterable[Pair], tokenizer: Tokenizer, size: int, seed: int) -> list[Batch]:
    """Shuffled batches of about ``size`` target tokens, each of similar lengths."""
    rng = random.Random(seed)
    examples = [
        (tokenizer.source_ids(x), tokenizer.target_ids(y)) for x, y in counted(pairs, "Batching")
    ]
    rng.shuffle(examples)
    examples.sort(key=_length_order)
    groups: list[list[Example]] = [[]]
    for source, target in examples:
        # The source counts too, or long sources with short targets would fill the memory.
        if groups[-1] and (len(groups[-1]) + 1) * max(len(target), len(source) // 4) > size:
            groups.append([])
        groups[-1].append((source, target))
    rng.shuffle(groups)
    return [
        Batch(pad([x for x, _ in group]), pad([y for _, y in group]), sum(len(y) for _, y in group))
        for group in groups
        if group
    ]


def _length_order(example: Example) -> tuple[int, int]:
    """Bands of target length; sources rise and fall by turns, so neighbours always match."""
    source, target = map(len, example)
    band = target if target < 24 else 18 + target // 4
    return band, source if band % 2 else -source


def summed_loss(network: Trainable, batch: Batch, negatives: int = 0) -> Tensor:
    """Teacher-forced cross-entropy, summed over the real target tokens.

    With ``negatives``, the softmax runs over the batch's own tokens and that many others, drawn
    at random to stand for the rest. The full output layer is a third of a small model's work.
    """
    device = network.output_bias.device
    source, target = batch.source.to(device), batch.target.to(device)
    state = network.start(source, PASS_THROUGH)
    features, _ = network.advance(state, shifted_right(target), PASS_THROUGH)
    real = target != PAD
    features, target = features[real], target[real]
    present, position = target.unique(return_inverse=True)
    absent = network.sizes.vocabulary - len(present)
    if not 0 < negatives < absent:
        return F.cross_entropy(network.logits(features), target, reduction="sum")
    drawn = torch.rand(network.sizes.vocabulary, device=device).index_fill(0, present, -1.0)
    drawn = drawn.topk(negatives).indices
    weights = network.embedding.weight[torch.cat([present, drawn])]
    bias = network.output_bias[present], network.output_bias[drawn] + math.log(absent / negatives)
    return F.cross_entropy(F.linear(features, weights, torch.cat(bias)), position, reduction="sum")
