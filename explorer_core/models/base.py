"""The interface that every architecture implements."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from explorer_core.models.cells import Cell, Gate
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD, START

_SEEDED = threading.Lock()  # torch's generator is global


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
        return State({name: value[rows] for name, value in self.tensors.items()}, self.position)


@dataclass(frozen=True)
class Sites:
    """What a model lets a probe see. Pages ask this, never which class it is."""

    # "cross", "encoder" or "decoder" -> layers, heads
    attention: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    cell: type[Cell] | None = None  # the kind of its recurrent cells
    # side -> their names: "forward" or "backward", then a number where there are layers
    cells: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: Mapping[str, int] = field(default_factory=dict)  # side -> units in each cell
    fixed_context: bool = False  # the decoder gets one vector, at "encoder.context"
    additive: bool = False  # scores are vᵀ tanh(query + key), not a dot product
    position_bias: bool = False  # T5's: no 1/√d, and self-attention adds a bias by distance

    @property
    def gates(self) -> Mapping[str, Gate]:
        return self.cell.gates if self.cell else {}


class Ruling(NamedTuple):
    """What a model's generation settings leave of one hypothesis's choices."""

    tokens: list[int]  # best first
    overruled_by: str  # the setting that displaced the likeliest token, if one did


class Network(nn.Module):
    """An encoder-decoder, as the decoding loop and the pages see it."""

    title: str
    short_title: str
    paper: str
    colour: str  # after Okabe and Ito, for colour-blind readers; legible on light and dark
    sites: Sites
    batch_tokens = 3000  # a batch of more would take too much memory
    rules: Mapping[str, object] = MappingProxyType({})  # generation settings that may bar a token

    def start(self, source: Tensor, probe: Probe) -> State:
        """Encode ``source`` [row, time], padded on the right."""
        raise NotImplementedError

    def step(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        """Read one token or a whole target [row, time]; give logits [row, time, vocabulary]."""
        raise NotImplementedError

    def rule(self, written: Sequence[int], logits: Tensor, limit: int, count: int) -> Ruling:
        """With ``rules``: up to ``count`` tokens that may follow, from [vocabulary] logits."""
        raise NotImplementedError

    def diagram(self) -> list[tuple[str, str]]:
        """The data flow, as arrows between named blocks."""
        raise NotImplementedError

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())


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
