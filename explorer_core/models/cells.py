"""What every recurrent cell has, and the output layer that recurrent models share."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.captions.cells import AboutCell
from explorer_core.probe import Probe
from explorer_core.trace import Array


class Cell(nn.Module):
    """Callers apply ``W``, which holds the biases, to all tokens at once."""

    about: ClassVar[AboutCell]
    inner_sites: ClassVar[tuple[str, ...]]  # what it probes besides its gates
    parts: ClassVar[int]  # W x holds this many numbers a unit
    carried: ClassVar[tuple[str, ...]] = ("state",)  # what passes from token to token, joined

    def __init__(self, site: str, inputs: int, units: int) -> None:
        super().__init__()
        self.site = site
        self.units = units
        self.W = nn.Linear(inputs, self.parts * units)

    def read(self, x: Tensor, real: Tensor, probe: Probe, backward: bool = False) -> list[Tensor]:
        """What is carried [row, carried * unit] at each token of ``x`` [row, time, input].

        The list is in source order. Padding (``real`` [row, time] is False) changes nothing.
        """
        h = x.new_zeros(len(x), len(self.carried) * self.units)
        tokens = list(enumerate(self.W(x).unbind(1)))
        unpadded = real.all(dim=0).tolist()
        states = []
        for at, Wx in reversed(tokens) if backward else tokens:
            following = self(Wx, h, probe, at)
            h = following if unpadded[at] else torch.where(real[:, at, None], following, h)
            states.append(h)
        return states[::-1] if backward else states

    def output(self, carried: Tensor) -> Tensor:
        """[..., carried * unit] -> h [..., unit]"""
        return carried

    def start_gates(self, shut: float) -> None:
        """Bias the gates that let memory go. At a ``shut`` of 0 they start half open."""

    @staticmethod
    def replaced(gates: Mapping[str, Array]) -> Array | None:
        """[time, unit]: the share of its memory that each unit lets go, if a gate sets that."""
        return None


def spread_of_memories(units: int) -> Tensor:
    """[unit]: gate biases under which a value lasts from about twenty tokens down to one."""
    return torch.linspace(-3.0, 1.0, units)


class Maxout(nn.Module):
    """The output layer g(s, y, c) of both 2014 papers: the larger of two linear maps."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 2 * outputs)

    def forward(self, *parts: Tensor) -> Tensor:
        """Parts [row, time, *], joined -> [row, time, output]"""
        return torch.maximum(*self.linear(torch.cat(parts, dim=-1)).chunk(2, dim=-1))
