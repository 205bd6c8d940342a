"""The gates of one call of PyTorch's recurrent modules, which show only their states.

The gates are computed again from the weights, and count only if they give the module's own states.
``torch.nn.GRU`` is not the GRU of ``models/gru.py``. It resets after U, and z = 1 keeps:

    r, z = σ(W x + U h)
    h̃  = tanh(W x + r ⊙ (U h))
    h' = z ⊙ h + (1 - z) ⊙ h̃
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from explorer_core.recording.arrays import check_one_example, copied
from explorer_core.trace import Array

Recurrent = nn.RNNBase | nn.RNNCellBase
Values = dict[str, Tensor]
OTHER_CELL = "recurrent"  # one whose equations the player has no circuit for
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Track:
    """One layer in one direction."""

    layer: int
    backward: bool
    gates: Mapping[str, Array]  # name -> [time, unit], in the order of the input
    first: Mapping[str, Array]  # "state", and an LSTM's "cell" -> [unit]


@dataclass(frozen=True)
class RecurrentCall:
    cell: str
    inputs: Array  # [time, width]
    outputs: Array  # [time, width]: the module's own
    tracks: tuple[Track, ...]
    verified: bool = True  # if not, the tracks hold only the module's own top states


def of_call(
    name: str, module: Recurrent, given: list[Any], output: Any, rng: Tensor
) -> RecurrentCall:
    """Compute the gates of a call on ``given``, its input and perhaps its first state.

    ``rng`` is the generator's state before the call, from which its dropout is drawn again.
    """
    stepwise = isinstance(module, nn.RNNCellBase)
    x = _sequence(name, module, given[0])
    own = output if stepwise else output[0]
    own = own[0] if stepwise and isinstance(own, tuple) else own
    tolerance = max(TOLERANCE, 10 * torch.finfo(own.data.dtype).eps)
    own = _sequence(name, module, own)
    layers, directions, dropout = 1, 1, 0.0
    if isinstance(module, nn.RNNBase):
        layers, directions, dropout = module.num_layers, 1 + module.bidirectional, module.dropout
    first = _first_state(module, given[1] if len(given) > 1 else None, layers * directions)

    tracks, below = [], x
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(rng)
        for layer in range(layers):
            if layer:
                below = nn.functional.dropout(below, dropout, module.training)
            for way in range(directions):
                suffix = "" if stepwise else f"_l{layer}{'_reverse' if way else ''}"
                start = {part: rows[layer * directions + way] for part, rows in first.items()}
                gates = _run(module, suffix, below, start, backward=bool(way))
                tracks.append(Track(layer, bool(way), gates, _copies(start)))
            states = [track.gates["state"] for track in tracks[-directions:]]
            below = torch.from_numpy(np.concatenate(states, axis=-1))

    if below.shape == own.shape and torch.allclose(below, own, tolerance, tolerance):
        return RecurrentCall(_kind(module), copied(x), copied(own), tuple(tracks))
    tops = tuple(
        Track(0, track.backward, {"state": copied(states)}, {"state": track.first["state"]})
        for track, states in zip(tracks[-directions:], own.chunk(directions, dim=-1), strict=True)
    )
    return RecurrentCall(OTHER_CELL, copied(x), copied(own), tops, verified=False)


def _kind(module: Recurrent) -> str:
    if isinstance(module, nn.GRU | nn.GRUCell):
        return "PyTorch GRU"
    if isinstance(module, nn.LSTM | nn.LSTMCell):
        return OTHER_CELL if getattr(module, "proj_size", 0) else "LSTM"
    return "Elman" if module.nonlinearity == "tanh" else OTHER_CELL


def _plain(values: Tensor) -> Tensor:
    return values.detach().to("cpu", torch.float32)


def _copies(values: Values) -> dict[str, Array]:
    return {name: copied(one) for name, one in values.items()}


def _sequence(name: str, module: Recurrent, values: Tensor | PackedSequence) -> Tensor:
    """Bring any layout that the module takes to [time, width]."""
    if isinstance(values, PackedSequence):
        check_one_example(name, int(values.batch_sizes[0]))
        return _plain(values.data)
    if isinstance(module, nn.RNNCellBase):
        check_one_example(name, len(values) if values.ndim == 2 else 1)
    elif values.ndim == 3:
        check_one_example(name, values.size(0 if module.batch_first else 1))
    return _plain(values).reshape(-1, values.size(-1))


def _first_state(module: Recurrent, given: Any, tracks: int) -> Values:
    """Give "state", and an LSTM's "cell", as [track, unit]."""
    sizes = {"state": getattr(module, "proj_size", 0) or module.hidden_size}
    if isinstance(module, nn.LSTM | nn.LSTMCell):
        sizes["cell"] = module.hidden_size
    if given is None:
        return {part: torch.zeros(tracks, units) for part, units in sizes.items()}
    parts = [given] if isinstance(given, Tensor) else given
    return {part: _plain(one).reshape(tracks, -1) for part, one in zip(sizes, parts, strict=True)}


def _run(
    module: Recurrent, suffix: str, x: Tensor, start: Values, backward: bool
) -> dict[str, Array]:
    """Run the track whose weights end in ``suffix`` over ``x`` [time, width]."""

    def weight(name: str) -> Any:
        found = getattr(module, name + suffix, None)
        return None if found is None else _plain(found)

    U, bias, projection = weight("weight_hh"), weight("bias_hh"), weight("weight_hr")
    from_input = nn.functional.linear(x, weight("weight_ih"), weight("bias_ih"))
    now, steps = start, []
    for Wx in from_input.flip(0) if backward else from_input:
        now = _step(module, Wx, nn.functional.linear(now["state"], U, bias), now)
        if projection is not None:
            now["state"] = projection @ now["state"]
        steps.append(now)
    steps = steps[::-1] if backward else steps
    # A projected state is narrower than the gates, so they cannot be drawn unit by unit with it.
    names = ["state"] if projection is not None else list(now)
    return _copies({name: torch.stack([step[name] for step in steps]) for name in names})


def _step(module: Recurrent, Wx: Tensor, Uh: Tensor, before: Values) -> Values:
    if isinstance(module, nn.GRU | nn.GRUCell):
        (W_r, W_z, W_h), (U_r, U_z, U_h) = Wx.chunk(3), Uh.chunk(3)
        r, z = torch.sigmoid(W_r + U_r), torch.sigmoid(W_z + U_z)
        candidate = torch.tanh(W_h + r * U_h)
        h = z * before["state"] + (1 - z) * candidate
        return {"reset": r, "update": z, "candidate": candidate, "state": h}
    if isinstance(module, nn.LSTM | nn.LSTMCell):
        i, f, g, o = (Wx + Uh).chunk(4)
        i, f, g, o = torch.sigmoid(i), torch.sigmoid(f), torch.tanh(g), torch.sigmoid(o)
        m = f * before["cell"] + i * g
        h = o * torch.tanh(m)
        return {"input": i, "forget": f, "output": o, "candidate": g, "cell": m, "state": h}
    return {"state": torch.tanh(Wx + Uh) if module.nonlinearity == "tanh" else torch.relu(Wx + Uh)}
