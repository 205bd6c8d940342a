"""The tokens, the logits and the vocabulary that a user hands over, checked and read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor

from explorer_core.errors import InputError, expect
from explorer_core.limits import MAX_TOKENS
from explorer_core.recording.arrays import copied
from explorer_core.trace import Array

_IN_BRACKETS = re.compile(r"[<\[⟨](/?\w+)[>\]⟩]")
_PADDING = ("pad", "padding", "blank")
_MARKERS = (*_PADDING, "sos", "bos", "eos", "start", "end", "s", "/s")


def _marker(token: str) -> str:
    """Name a token such as "<pad>", "[PAD]" or "PAD". The word "pad" is none, and gives ""."""
    if match := _IN_BRACKETS.fullmatch(token):
        return match[1].lower() if match[1].lower() in _MARKERS else ""
    return token.lower() if token in ("PAD", "SOS", "BOS", "EOS") else ""


def is_padding(token: str) -> bool:
    return _marker(token) in _PADDING


def text_of(tokens: Sequence[str]) -> str:
    """Join characters or pieces as they are, and words with spaces."""
    shown = [token.replace("▁", " ") for token in tokens if not _marker(token)]
    spaced = any(token[:1] == " " for token in shown) or all(len(token) == 1 for token in shown)
    return ("" if spaced else " ").join(shown).strip()


def read_tokens(name: str, tokens: Any) -> list[str]:
    rule = f"{name} must be a list of strings"
    if isinstance(tokens, str | bytes | Mapping | set):
        raise InputError(f"{rule}, not {type(tokens).__name__}.")
    found = [str(expect(token, str, rule)) for token in expect(tokens, Iterable, rule)]
    if not 1 <= len(found) <= MAX_TOKENS:
        raise InputError(f"{name} must hold 1 to {MAX_TOKENS} tokens, not {len(found):,}.")
    return found


def read_vocabulary(vocabulary: Any) -> list[str]:
    """Read a list of tokens, or a dict from id to token or from token to id."""
    rule = "The vocabulary must be the output's tokens, as a list or a dict with their ids"
    if isinstance(vocabulary, Mapping):
        by_id = dict(vocabulary)
        if all(isinstance(id_, Integral) for id_ in vocabulary.values()):
            by_id = {id_: token for token, id_ in vocabulary.items()}
        if set(by_id) != set(range(len(by_id))):
            raise InputError(f"The vocabulary's ids must run from 0 to {len(by_id) - 1}.")
        vocabulary = [by_id[id_] for id_ in range(len(by_id))]
    if isinstance(vocabulary, set | frozenset):
        raise InputError(f"{rule}, not set.")
    return [str(expect(token, str, rule)) for token in expect(vocabulary, Iterable, rule)]


def ids_of(tokens: Sequence[str], vocabulary: Sequence[str]) -> list[int]:
    """Look the tokens up. A marker may be spelt otherwise, such as "<EOS>" for "EOS"."""
    ids = {token: id_ for id_, token in enumerate(vocabulary)}
    markers = {_marker(token): id_ for token, id_ in ids.items() if _marker(token)}
    for token in tokens:
        if token not in ids and _marker(token) not in markers:
            raise InputError(f"The output token “{token}” is not in the vocabulary.")
    return [ids[token] if token in ids else markers[_marker(token)] for token in tokens]


def read_log_probs(logits: Any, vocabulary: int) -> Array:
    """Give [step, vocabulary] from a pass's logits, or from a list with those of each step.

    Log-probabilities and probabilities will do too.
    """
    if isinstance(logits, list | tuple) and logits:
        values = torch.stack([_by_step(one, vocabulary)[-1] for one in logits])
    else:
        values = _by_step(logits, vocabulary)
    if (values >= 0).all() and torch.allclose(values.sum(dim=-1), torch.ones(()), atol=1e-3):
        values = values.log()
    log_probs = copied(values.log_softmax(dim=-1))
    if np.isnan(log_probs).any():
        raise InputError(
            "The logits hold NaN. Training may have diverged, or a mask may hide every key from "
            "some query, as a causal mask does if it hides the diagonal."
        )
    return log_probs


def _by_step(logits: Any, vocabulary: int) -> Tensor:
    expect(logits, Tensor | np.ndarray, "The logits must be a tensor, or a list with one a step")
    values = logits.detach().cpu() if isinstance(logits, Tensor) else torch.tensor(logits)
    shape = list(values.shape)
    if not values.numel() or shape[-1:] != [vocabulary]:
        raise InputError(f"The logits are {shape}, but the vocabulary has {vocabulary} tokens.")
    if sum(size > 1 for size in shape[:-1]) > 1:
        raise InputError(f"The logits are {shape}, which is a batch. Record one example.")
    return values.reshape(-1, vocabulary).float()
