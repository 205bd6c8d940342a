"""What to train: the data, the sizes and the budget."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from explorer_core.limits import OUTPUT_SLACK
from explorer_core.text.tokenizer import Tokenizer

Pair = tuple[str, str]

SIZES = ("small", "base")  # each architecture's presets


def fingerprint(items: Iterable[Pair | str]) -> str:
    """The SHA-256 of their list's ``repr``, which is never held whole."""
    digest = hashlib.sha256(b"[")
    for index, item in enumerate(items):
        digest.update(f"{', ' if index else ''}{item!r}".encode())
    digest.update(b"]")
    return digest.hexdigest()


@dataclass(frozen=True)
class Data:
    task: str
    tokenizer: Tokenizer
    draw: Callable[[int], list[Pair]]  # a seed -> the pairs of one pass
    dev: list[Pair]
    description: str
    terms: str = ""
    fingerprint: str = ""  # of the files, so that a checkpoint never resumes on other data
    output_slack: int = OUTPUT_SLACK
    samples: Sequence[Pair] = ()  # a user's pairs that they asked to keep with the model
    origin: dict[str, Any] | None = None  # where a user's pairs can be read again
    glossary: Callable[[], dict[str, Any]] | None = None  # derives one, to keep with the model
    start_share: float = 0.0  # of the starting weights, in the finished ones


@dataclass(frozen=True)
class Budget:
    """Training ends when any one of these is spent."""

    tokens: int | None = None  # on the target side
    steps: int | None = None
    minutes: float | None = None

    def part(self, numerator: int, denominator: int) -> "Budget":
        return Budget(
            self.tokens and max(self.tokens * numerator // denominator, 1),
            self.steps and max(self.steps * numerator // denominator, 1),
            self.minutes and self.minutes * numerator / denominator,
        )

    def share_spent(self, tokens: int, steps: int, seconds: float) -> float:
        spent = ((tokens, self.tokens), (steps, self.steps), (seconds / 60, self.minutes))
        return max(used / allowed for used, allowed in spent if allowed)


@dataclass(frozen=True)
class Recipe:
    architecture: str
    size: str
    budget: Budget = field(compare=False)
    seed: int = 0
    batch_tokens: int = 2000
    batches_per_step: int = 2  # each of one length, so two make a fairer sample than one of both
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    warmup_steps: int = 100
    decay_share: float = 0.6
    negatives: int = 700  # of the sampled softmax
    exact_share: float = 0.2  # the end of the run, on the full softmax, which calibrates it
    mixed_precision: bool = False  # products in bfloat16, on a processor that has it

    def rate(self, step: int, share_spent: float) -> float:
        """Warm up, hold, then fall in a straight line to zero."""
        warmup = min((step + 1) / self.warmup_steps, 1.0)
        return self.learning_rate * warmup * min((1 - share_spent) / self.decay_share, 1.0)


Stage = tuple[Data, Recipe]  # a later stage carries on from the weights of the one before
