"""The interface that every architecture implements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from explorer_core import cooperative
from explorer_core.models.captions import diagrams
from explorer_core.models.captions.architectures import About
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD, START
from explorer_core.trace import Wiring

_SEEDED = cooperative.Lock()  # torch's generator is global


@dataclass(frozen=True)
class State:
    """All that a decoder carries from step to step. Every tensor's first axis is the row."""

    tensors: Mapping[str, Tensor]
    position: int = 0

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[name]

    def advanced(self, steps: int, changed: Mapping[str, Tensor]) -> "State":
        return State({**self.tensors, **changed}, self.position + steps)

    def select(self, rows: Tensor) -> "State":
        """Reorder, repeat or drop rows, as beams do."""
        tensors = {name: _rows_of(value, rows) for name, value in self.tensors.items()}
        return State(tensors, self.position)


def _rows_of(value: Tensor, rows: Tensor) -> Tensor:
    """Rows that are all one, as a single source's keys are, share memory and are never copied."""
    if len(value) == 1 or value.stride(0) == 0:
        return value[:1].expand(len(rows), *value.shape[1:])
    return value[rows]


TARGET_LANGUAGE = "target_language"  # the one setting that is the user's choice


class Ruling(NamedTuple):
    """What a model's generation settings leave of one hypothesis's choices."""

    scores: Tensor  # [vocabulary]: the logits as they change them, with -inf at a barred token
    overruled_by: str  # the setting that displaced the likeliest token, if one did


class Network(nn.Module):
    """An encoder-decoder, as the decoding loop and the pages see it."""

    about: About
    sites: Sites
    batch_tokens = 3000  # a batch of more would take too much memory
    rules: Mapping[str, object] = MappingProxyType({})  # generation settings that may bar a token
    unapplied: Mapping[str, object] = MappingProxyType({})  # those that our loop does not follow

    def start(self, source: Tensor, probe: Probe) -> State:
        """Encode ``source`` [row, time], padded on the right."""
        raise NotImplementedError

    def step(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        """Read one token or a whole target [row, time]; give logits [row, time, vocabulary]."""
        raise NotImplementedError

    def rule(self, written: Sequence[int], logits: Tensor, limit: int) -> Ruling:
        """Apply ``rules`` to the [vocabulary] logits of the token that follows ``written``."""
        raise NotImplementedError

    def read_out(self, residual: Tensor) -> Tensor:
        """A decoder's residual stream [..., width] -> its logits, were it to stop there."""
        raise NotImplementedError

    def score_terms(self, query: Tensor, key: Tensor) -> Tensor:
        """Two of [d] -> the d terms whose sum is their attention score, before scale and bias."""
        return query * key

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    @property
    def wiring(self) -> Wiring:
        sites = self.sites
        cell = sites.cell.about.name if sites.cell else ""
        return Wiring(
            sites.context, self.colour, cell, sites.cells, sites.score, sites.norm, sites.positions
        )

    @property
    def title(self) -> str:
        return self.about.title

    @property
    def short_title(self) -> str:
        return self.about.short_title

    @property
    def paper(self) -> str:
        return self.about.paper

    @property
    def colour(self) -> str:
        return self.about.colour

    @property
    def departures(self) -> dict[str, str]:
        """The part -> how it differs from the paper's. A cell's come first."""
        cell = self.sites.cell
        return {**(cell.about.departures if cell else {}), **self.about.departures}

    def diagram(self) -> diagrams.Arrows:
        return diagrams.arrows(self.sites)


class Trainable(Network):
    """One of our own architectures, with one embedding table, tied to its output layer."""

    Sizes: ClassVar[type[Any]]
    presets: ClassVar[Mapping[str, Mapping[str, int]]]  # "small", 0.5 M parameters; "base", 3 M

    def __init__(self, sizes: Any) -> None:
        super().__init__()
        self.sizes = sizes
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)
        self.output_bias = nn.Parameter(torch.zeros(sizes.vocabulary))
        nn.init.normal_(self.embedding.weight, std=0.7 * sizes.width**-0.5)

    @classmethod
    def seeded(cls, sizes: Any, seed: int = 0) -> Self:
        """With the weights that training starts from. Any thread may call this."""
        with _SEEDED, torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return cls(sizes)

    def embed(self, tokens: Tensor) -> Tensor:
        """[row, time] -> [row, time, width]"""
        return self.embedding(tokens) * self.sizes.width**0.5

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        """Read ``tokens`` [row, time]; give the output layer's input [row, time, width]."""
        raise NotImplementedError

    def logits(self, features: Tensor) -> Tensor:
        """[..., width] -> [..., vocabulary]"""
        return nn.functional.linear(features, self.embedding.weight, self.output_bias)

    def step(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        features, state = self.advance(state, tokens, probe)
        return self.logits(features), state


def pad(rows: Sequence[Sequence[int]]) -> Tensor:
    """Token ids -> [row, time], padded on the right."""
    length = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (length - len(row))] for row in rows])


def shifted_right(target: Tensor) -> Tensor:
    """What a decoder reads while it writes ``target`` [row, time]: the start token, then it."""
    return nn.functional.pad(target[:, :-1], (1, 0), value=START)
