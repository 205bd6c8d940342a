"""A tiny date Transformer that trains in seconds: healthy, or with a classic mistake."""

import random
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from explorer_core.decoding.generation import translate
from explorer_core.models.base import pad, shifted_right
from explorer_core.models.model import Model
from explorer_core.models.transformer import Transformer, TransformerSizes
from explorer_core.probe import PASS_THROUGH
from explorer_core.text.dates import generator
from explorer_core.text.dates.calendar_words import month_names
from explorer_core.text.dates.reading import read_date
from explorer_core.text.tokenizer import PAD, Tokenizer
from explorer_core.training.recipe import Pair
from explorer_core.training.tasks import learn_tokenizer

HEALTHY, NO_SHIFT, PADDING, NO_MASK = "healthy", "shift", "padding", "mask"
STEPS = 900
SNAPSHOT_EVERY = 25
BATCH = 32
PADDED_LENGTH = 24  # ISO dates all have 11 tokens, so only a fixed length brings padding in
HELD_OUT = 50
YEARS = range(1000, 3000)
FORMS = ("{day} {month} {year}", "{month} {day}, {year}", "{day} {short} {year}")


def _spellings(day: date) -> list[str]:
    month, short = month_names("en", day.month)[:2]
    return [form.format(day=day.day, month=month, short=short, year=day.year) for form in FORMS]


def is_taught(text: str) -> bool:
    """Whether ``text`` is a date of the years and in one of the forms that the lab trains on."""
    day = read_date(text).day
    return bool(day and day.year in YEARS and text.lower() in map(str.lower, _spellings(day)))


def _pairs(count: int, split: generator.Split, rng: random.Random) -> list[Pair]:
    pairs: list[Pair] = []
    while len(pairs) < count:
        first, last = date(YEARS[0], 1, 1), date(YEARS[-1], 12, 31)
        day = date.fromordinal(rng.randint(first.toordinal(), last.toordinal()))
        if generator.split_of(day) == split:
            pairs.append((rng.choice(_spellings(day)), day.isoformat()))
    return pairs


@cache
def _tokenizer() -> Tokenizer:
    return learn_tokenizer(_pairs(500, "train", random.Random(0)), "character", "lower", 100)


class _Unmasked(Transformer):
    def causal_mask(self, steps: int, at: int) -> Tensor:
        return torch.zeros(steps, at + steps)


@dataclass(frozen=True)
class Snapshot:
    step: int
    reported_loss: float  # what the run itself minimises, mistake and all
    real_loss: float  # the same batches' loss on their real tokens alone
    exact: float  # the share of held-out dates that it gets right, running free
    model: Model


class Experiment:
    """Every one has the same seed and the same batches, so its mistake is the only difference."""

    def __init__(self, mistake: str, steps: int = STEPS) -> None:
        self.mistake, self.steps = mistake, steps
        self._sizes = TransformerSizes(len(_tokenizer()), 48, 2, 96, 1, 1)
        self._network = (_Unmasked if mistake == NO_MASK else Transformer).seeded(self._sizes)
        self._optimizer = torch.optim.AdamW(
            self._network.parameters(), betas=(0.9, 0.98), fused=True
        )
        self._rng = random.Random(1)
        self._held_out = _pairs(HELD_OUT, "dev", random.Random(2))
        self.snapshots: list[Snapshot] = []

    @property
    def done(self) -> bool:
        return bool(self.snapshots) and self.snapshots[-1].step >= self.steps

    def advance(self) -> None:
        """Train up to the next snapshot. The first one is of the untrained model."""
        if self.snapshots:
            first = self.snapshots[-1].step
            losses = [self._update(step) for step in range(first, first + SNAPSHOT_EVERY)]
            self._keep(first + SNAPSHOT_EVERY, *torch.stack(losses).mean(dim=0).tolist())
        else:
            self._keep(0, *self._losses().tolist())

    def _losses(self) -> Tensor:
        """[2]: on a new batch, the reported loss and the real one."""
        tokenizer, pairs = _tokenizer(), _pairs(BATCH, "train", self._rng)
        source = pad([tokenizer.source_ids(text) for text, _ in pairs])
        target = pad([tokenizer.target_ids(iso) for _, iso in pairs])
        if self.mistake == PADDING:  # ignored padding would change nothing, so the others skip it
            target = F.pad(target, (0, PADDED_LENGTH - target.size(1)), value=PAD)
        read = target if self.mistake == NO_SHIFT else shifted_right(target)
        state = self._network.start(source, PASS_THROUGH)
        logits, _ = self._network.step(state, read, PASS_THROUGH)
        each = F.cross_entropy(logits.mT, target, reduction="none")
        return torch.stack([each.mean(), each[target != PAD].mean()])

    def _update(self, step: int) -> Tensor:
        rate = 8e-3 * min((step + 1) / 30, 1, 2 * (1 - step / self.steps))
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.zero_grad()
        losses = self._losses()
        losses[0].backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()
        return losses.detach()

    def _keep(self, step: int, reported: float, real: float) -> None:
        network = type(self._network).seeded(self._sizes).requires_grad_(False)
        network.load_state_dict(self._network.state_dict())
        model = Model(self.mistake, "dates", network, _tokenizer(), 19, 18)
        # A model that never stops is cut short: a right answer has far fewer tokens than this.
        outputs = translate(replace(model, output_slack=-8), [text for text, _ in self._held_out])
        right = sum(output == iso for output, (_, iso) in zip(outputs, self._held_out, strict=True))
        self.snapshots.append(Snapshot(step, reported, real, right / HELD_OUT, model))
