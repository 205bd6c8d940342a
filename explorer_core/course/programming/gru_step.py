"""Exercise 1: one step of the GRU of ``models/gru.py``, in both cells of ``date-gru``."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from explorer_core.course.programming.exercise import Exercise, Function, Mistakes, random_tensors
from explorer_core.models.base import State
from explorer_core.models.cells import Cell
from explorer_core.models.cho import Cho
from explorer_core.models.gru import GRUCell
from explorer_core.probe import Probe

MISTAKES = {
    "z the other way round": "Your z = 1 keeps the old state, as in Cho's paper and in PyTorch. "
    "This model was trained so that z = 1 overwrites it.",
    "reset after U": "You multiply by r after U, as torch.nn.GRU does. Here r acts on h first.",
    "reset unused": "Your candidate sees all of h, so r changes nothing.",
    "biases missing": "You leave out b_r, b_z and b.",
    "U transposed": "For a batch of rows, U h is h @ U.T. You compute h @ U.",
    "sigmoid for tanh": "Your candidate goes through σ, so it is never negative.",
}
_PARTS = ("_r", "_z", "")


def equations(mistakes: Mistakes, x: Tensor, h: Tensor, p: SimpleNamespace) -> tuple[Tensor, ...]:
    """``x`` [batch, input] and ``h`` [batch, unit] -> r, z, the candidate and the new h."""
    U_r, U_z, U = (U if "U transposed" in mistakes else U.T for U in (p.U_r, p.U_z, p.U))
    b_r, b_z, b = (0, 0, 0) if "biases missing" in mistakes else (p.b_r, p.b_z, p.b)
    r = torch.sigmoid(x @ p.W_r.T + h @ U_r + b_r)
    z = torch.sigmoid(x @ p.W_z.T + h @ U_z + b_z)
    seen = r * (h @ U) if "reset after U" in mistakes else (r * h) @ U
    seen = h @ U if "reset unused" in mistakes else seen
    squash = torch.sigmoid if "sigmoid for tanh" in mistakes else torch.tanh
    candidate = squash(x @ p.W.T + seen + b)
    written = 1 - z if "z the other way round" in mistakes else z
    return r, z, candidate, (1 - written) * h + written * candidate


def _weights(W: Tensor, U: Tensor, b: Tensor) -> SimpleNamespace:
    """Split the weights [3 * unit, ...] of all three equations into W_r, W_z, W, U_r and so on."""
    joined = {"W": W, "U": U, "b": b}
    return SimpleNamespace(
        **{
            letter + part: values
            for letter, every in joined.items()
            for part, values in zip(_PARTS, every.chunk(3), strict=True)
        }
    )


def _examples() -> list[tuple[Any, ...]]:
    x, h, W, U, b = random_tensors((2, 3), (2, 5), (15, 3), (15, 5), (15,))
    return [(x, h, _weights(W, U, b))]


class _StudentCell(GRUCell):
    """Takes x itself where our cell takes W x."""

    function: Function
    weights: SimpleNamespace

    def forward(self, x: Tensor, h: Tensor, probe: Probe, at: int) -> Tensor:
        see = probe.under(self.site, at)
        place = f"the encoder, at token {at}" if "encoder" in self.site else f"step {at}"
        results = self.function(place, x, see("previous", h), self.weights)
        for name, values in zip(("reset", "update", "candidate", "state"), results, strict=True):
            see(name, values)
        return results[-1]


class _StudentCho(Cho):
    def _joined(self, y: Tensor, c: Tensor, state: State, probe: Probe) -> list[Tensor]:
        return list(torch.cat([y, c], dim=-1).unbind(1))


def _hand_over(cell: Cell, W: Tensor, function: Function) -> None:
    assert isinstance(cell, GRUCell)
    weights = _weights(W, torch.cat([cell.U_rz.weight, cell.U.weight]), cell.W.bias)
    cell.__class__ = _StudentCell
    vars(cell).update(function=function, weights=weights)
    cell.add_module("W", nn.Identity())


def _install(network: Cho, function: Function) -> Cho:
    network.__class__ = _StudentCho
    _hand_over(network.encoder, network.encoder.W.weight, function)
    from_y_and_c = torch.cat([network.decoder.W.weight, network.C.weight], dim=1)
    _hand_over(network.decoder, from_y_and_c, function)
    return network


EXERCISE = Exercise(
    "date-gru", ("r", "z", "candidate", "new_h"), equations, MISTAKES, _examples, _install
)
