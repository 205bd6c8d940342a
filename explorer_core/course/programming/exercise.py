"""What an exercise of the programming lab consists of."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from explorer_core.models.base import Network

Mistakes = Collection[str]


class Function(Protocol):
    """A student's function as a model calls it. ``place`` says where in the model that is."""

    def __call__(self, place: str, *arguments: Any) -> tuple[Tensor, ...]:
        """Give the exercise's results, in their order and shapes."""


@dataclass(frozen=True)
class Exercise:
    model: str  # the bundled model that the function runs in
    results: tuple[str, ...]  # the names of what it returns, in the order that they are computed
    # Takes a set of mistakes, then the student's arguments. With no mistakes, it is right.
    equations: Callable[..., tuple[Tensor, ...]]
    mistakes: Mapping[str, str]  # name -> what the student is told
    # Small arguments on which every mistake shows. The first must let every mistake run.
    examples: Callable[[], Sequence[tuple[Any, ...]]]
    install: Callable[[Any, Function], Network]  # puts the function into a copy of the network
    # Brings results that mean the same to one form, for comparing.
    standard: Callable[[Tensor], Tensor] = torch.detach
    trains: bool = False  # gradients must flow through the result


def random_tensors(*shapes: tuple[int, ...]) -> list[Tensor]:
    """Draw the same tensors at every call, leaving the student's own generator alone."""
    generator = torch.Generator().manual_seed(0)
    return [0.6 * torch.randn(shape, generator=generator) for shape in shapes]
