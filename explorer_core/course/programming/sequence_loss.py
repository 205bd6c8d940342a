"""Exercise 5: the shifted, masked loss, with which ``date-transformer`` is trained further."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from explorer_core.catalog import loading
from explorer_core.course.programming.exercise import Exercise, Function, Mistakes, random_tensors
from explorer_core.models.base import Network, State, pad
from explorer_core.probe import PASS_THROUGH
from explorer_core.text.dates import generator
from explorer_core.text.tokenizer import PAD, START

MODEL = "date-transformer"
UPDATES, BATCH, LENGTH = 12, 4, 16  # a target is 12 tokens, and the rest is padding
RATE = 0.1
MISTAKES = {
    "target not shifted": "Each step is scored on the token that it has just read, so the model "
    "learns to copy. Feed all tokens but the last, and predict all but the first.",
    "shifted the wrong way": "Each step is scored on the token before the one that it has read.",
    "padding counted": "Padding adds to your loss, so the model spends its effort on writing it.",
    "divided by all positions": "Padding adds nothing to your sum, but it is in your count. "
    "Divide by the number of real tokens.",
    "sum for mean": "You return the sum over the tokens. Divide by their number.",
    "mean of each row's mean": "You average each target first, so a short one's tokens count for "
    "more. Take one mean over all real tokens.",
    "softmax twice": "cross_entropy takes logits, and applies the softmax itself.",
}


def equations(
    mistakes: Mistakes, decoder: Callable[[Tensor], Tensor], target: Tensor, padding: int
) -> tuple[Tensor, ...]:
    """Give the mean −log p of the real tokens of ``target`` [batch, time], after its first."""
    read, predicted = target[:, :-1], target[:, 1:]
    if "target not shifted" in mistakes:
        read = predicted = target
    elif "shifted the wrong way" in mistakes:
        read, predicted = predicted, read
    logits = decoder(read).softmax(dim=-1) if "softmax twice" in mistakes else decoder(read)
    counted = (predicted != padding) | ("padding counted" in mistakes)
    each = nn.functional.cross_entropy(logits.mT, predicted, reduction="none") * counted
    if "mean of each row's mean" in mistakes:
        return ((each.sum(dim=1) / counted.sum(dim=1)).mean(),)
    count = counted.numel() if "divided by all positions" in mistakes else counted.sum()
    return (each.sum() if "sum for mean" in mistakes else each.sum() / count,)


def _examples() -> list[tuple[Any, ...]]:
    (table,) = random_tensors((9, 9))
    table.requires_grad_()
    target = torch.tensor([[START, 5, 7, 4, 8, 3], [START, 6, 3, PAD, PAD, PAD]])
    # A causal decoder in one line: each step's logits depend on all tokens up to its own.
    return [(lambda tokens: 2 * table[tokens].cumsum(dim=1), target, PAD)]


def _logits(network: Network, state: State, tokens: Tensor) -> Tensor:
    if len(tokens) != BATCH:  # one row would be broadcast over the other rows' sources
        raise ValueError("decoder holds a source for each row of target, so give it all the rows.")
    return network.step(state, tokens, PASS_THROUGH)[0]


@torch.enable_grad()
def _install(network: Network, function: Function) -> Network:
    """Train with plain gradient descent, which leaves a model alone where its loss is near 0."""
    tokenizer = loading.load(MODEL).tokenizer
    optimizer = torch.optim.SGD(network.requires_grad_().parameters(), RATE)
    for update in range(UPDATES):
        dates = generator.generate(BATCH, "train", seed=update)
        source = pad([tokenizer.source(date.text).ids for date in dates])
        target = pad([(START, *tokenizer.target(date.iso).ended().ids) for date in dates])
        target = nn.functional.pad(target, (0, LENGTH - target.size(1)), value=PAD)
        decoder = partial(_logits, network, network.start(source, PASS_THROUGH))
        (loss,) = function(f"training, at update {update}", decoder, target, PAD)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    return network.requires_grad_(False)


EXERCISE = Exercise(MODEL, ("loss",), equations, MISTAKES, _examples, _install, trains=True)
