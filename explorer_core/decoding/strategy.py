"""How the decoding loop chooses its tokens: greedily, in a beam, or by sampling."""

import math
import secrets
from dataclasses import dataclass
from numbers import Integral, Real

import torch
from torch import Tensor

from explorer_core.errors import InputError
from explorer_core.limits import MAX_BEAM, MAX_LENGTH_PENALTY, MAX_TEMPERATURE, output_limit
from explorer_core.models.model import Model
from explorer_core.trace import Sampling

_FRESH_SEEDS = 1_000_000  # few enough to read out and to type


def _is_whole(value: object, least: int, most: float = math.inf) -> bool:
    is_number = isinstance(value, Integral) and not isinstance(value, bool)
    return is_number and least <= int(value) <= most  # type: ignore[call-overload]


def check_search(beam: int, length_penalty: float) -> None:
    if not isinstance(beam, Integral) or not 1 <= int(beam) <= MAX_BEAM:
        raise InputError(f"The beam width is a whole number from 1 to {MAX_BEAM}, not {beam!r}.")
    if not isinstance(length_penalty, Real) or not 0 <= length_penalty <= MAX_LENGTH_PENALTY:
        raise InputError(f"The length penalty lies between 0 and {MAX_LENGTH_PENALTY:g}.")


def read_sampling(
    temperature: float | None, top_k: int | None, top_p: float | None, seed: int | None
) -> Sampling | None:
    """Check a user's settings. None where they ask for no sampling, or for a temperature of 0."""
    if temperature is not None and not (
        isinstance(temperature, Real) and 0 <= temperature <= MAX_TEMPERATURE
    ):
        raise InputError(
            f"The temperature lies between 0 and {MAX_TEMPERATURE:g}, not {temperature!r}."
        )
    if top_k is not None and not _is_whole(top_k, 1):
        raise InputError(f"Top-k is a whole number from 1, not {top_k!r}.")
    if top_p is not None and not (isinstance(top_p, Real) and 0 < top_p <= 1):
        raise InputError(f"Top-p is above 0 and at most 1, not {top_p!r}.")
    if seed is not None and not _is_whole(seed, 0):
        raise InputError(f"The seed is a whole number from 0, not {seed!r}.")
    if temperature == 0 or (temperature, top_k, top_p) == (None, None, None):
        return None
    return Sampling(
        1.0 if temperature is None else float(temperature),
        None if top_k is None else int(top_k),
        None if top_p is None else float(top_p),
        secrets.randbelow(_FRESH_SEEDS) if seed is None else int(seed),
    )


def chances(scores: Tensor, sampling: Sampling) -> Tensor:
    """[vocabulary] logits -> [3, vocabulary]: the chances after temperature, top-k and top-p.

    Top-k keeps the k likeliest tokens, and top-p the fewest of those that hold p of their
    probability (Holtzman et al., 2020). A token is drawn by the last row.
    """
    tempered = ((scores.double() - scores.max()) / sampling.temperature).softmax(dim=-1)
    if sampling.top_k is None and sampling.top_p is None:
        return tempered.expand(3, -1)
    best, tokens = tempered.topk(min(sampling.top_k or len(tempered), len(tempered)))
    top_k = best / best.sum()
    top_p = top_k * (top_k.cumsum(dim=-1) - top_k < (sampling.top_p or math.inf))
    stages = torch.zeros(3, len(tempered), dtype=tempered.dtype)
    stages[0], stages[1, tokens], stages[2, tokens] = tempered, top_k, top_p / top_p.sum()
    return stages


def draw(chances: Tensor, uniform: float) -> int:
    """The token at which the running sum of [vocabulary] ``chances`` passes ``uniform``."""
    running = chances.cumsum(dim=-1)
    return int(torch.searchsorted(running, uniform * running[-1], right=True))


@dataclass(frozen=True)
class Strategy:
    """All the settings of one search. Bad ones raise on creation."""

    beam: int = 1
    length_penalty: float = 1.0
    sampling: Sampling | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        check_search(self.beam, self.length_penalty)
        if self.sampling and self.beam > 1:
            raise InputError("Sampling draws one output at a time, so it takes no beam.")
        if self.max_tokens is not None and not _is_whole(self.max_tokens, 1):
            raise InputError(f"max_tokens is a whole number from 1, not {self.max_tokens!r}.")

    def limit(self, model: Model, source_tokens: int, forced_tokens: int) -> int:
        """The most tokens that ``model`` may write, its end token included."""
        if self.max_tokens is None:
            usual = min(output_limit(source_tokens, model.output_slack), model.token_limit)
            return max(usual, forced_tokens)
        if self.max_tokens > model.token_limit:
            raise InputError(f"{model.name} can write {model.token_limit:,} tokens at most.")
        if forced_tokens > self.max_tokens:
            raise InputError(f"{forced_tokens} tokens are forced, which is more than max_tokens.")
        return int(self.max_tokens)


GREEDY = Strategy()
