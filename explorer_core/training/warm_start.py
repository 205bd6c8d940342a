"""Carrying on from another model's weights, even with another vocabulary."""

import torch
from torch import Tensor

from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import UNKNOWN, Tokenizer

_NEW_PIECE_HANDICAP = 2.0  # off its output bias, so that it displaces no piece before it is learnt


def carry_over(start: Model, network: Trainable, tokenizer: Tokenizer) -> None:
    """Give ``network`` the weights of ``start``, rounded as on disk.

    A piece that both vocabularies have keeps its rows. A new one starts at the mean of the old
    pieces that spell it.
    """
    weights = {name: value.half().float() for name, value in start.network.state_dict().items()}
    old = start.tokenizer.id_of
    spellings = [_spelling(label, old) for label in tokenizer.labels]
    for name in ("embedding.weight", "output_bias"):
        weights[name] = _mean_rows(weights[name].cpu(), spellings)
    is_new = torch.tensor([label not in old for label in tokenizer.labels])
    weights["output_bias"] -= _NEW_PIECE_HANDICAP * is_new
    network.load_state_dict(weights)


def average_with(start: Model, network: Trainable, share: float) -> None:
    """Move ``network`` that share of the way back to ``start``, which has the same vocabulary.

    Where a run gained on new text and forgot some of the old, the mean does better than both ends.
    """
    before = start.network.state_dict()
    weights = network.state_dict().items()
    network.load_state_dict({name: now.lerp(before[name].to(now), share) for name, now in weights})


def _spelling(label: str, id_of: dict[str, int]) -> list[int]:
    """The old pieces that spell ``label``, longest first."""
    ids = []
    while label:
        length = next((n for n in range(len(label), 0, -1) if label[:n] in id_of), 1)
        ids.append(id_of.get(label[:length], UNKNOWN))
        label = label[length:]
    return ids


def _mean_rows(table: Tensor, spellings: list[list[int]]) -> Tensor:
    """[old piece, ...] -> [new piece, ...]"""
    return torch.stack([table[ids].mean(dim=0) for ids in spellings])
