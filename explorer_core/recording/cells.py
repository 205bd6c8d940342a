"""Recurrent calls, sorted into the encoder's cells and the decoder's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from explorer_core.errors import InputError
from explorer_core.recording.arrays import frozen, same
from explorer_core.recording.recurrent import OTHER_CELL, RecurrentCall, Track
from explorer_core.trace import Array


@dataclass(frozen=True)
class Side:
    """The cells of the encoder or of the decoder, from the bottom up."""

    names: tuple[str, ...]
    gates: Mapping[str, Array]  # name -> [cell, time, unit]
    first: Mapping[str, Array]  # name -> [cell, unit]
    inputs: Array  # [time, width]: what the lowest read


@dataclass(frozen=True)
class Cells:
    kind: str
    encoder: Side
    decoder: Side


def by_side(modules: Mapping[str, list[RecurrentCall]], source: int, steps: int) -> Cells | None:
    """Sort the modules by what they read and when they ran. None unless both sides have some."""
    passes = [_joined(_last_pass(calls, (source, steps))) for calls in modules.values()]
    if len(modules) == 1:  # one module may serve as both
        (calls,) = modules.values()
        ends = np.cumsum([len(call.inputs) for call in calls]).tolist()
        if source not in ends or ends[-1] != source + steps:
            return None
        split = ends.index(source) + 1
        passes = [_joined(calls[:split]), _joined(calls[split:])]
    if not passes:
        return None
    if len(passes[-1].inputs) != steps:
        raise InputError(
            f"{list(modules)[-1]} took {len(passes[-1].inputs)} steps, but the logits have "
            f"{steps}. Record one pass or one decoding loop, and give the logits of all its steps."
        )
    split = _encoder_count(passes)
    if any(track.backward for one in passes[split:] for track in one.tracks):
        raise InputError(
            "The decoder is bidirectional, so each step has read the tokens that it is to predict."
        )
    kinds = {one.cell for one in passes}
    names = [name for name in passes[0].tracks[0].gates if len(kinds) == 1 or name == "state"]
    names = [name for name in names if all(name in one.tracks[0].gates for one in passes)]
    kind = kinds.pop() if len(kinds) == 1 else OTHER_CELL
    return Cells(
        kind, _side("encoder", passes[:split], names), _side("decoder", passes[split:], names)
    )


def _last_pass(calls: list[RecurrentCall], lengths: Sequence[int]) -> list[RecurrentCall]:
    """Drop the earlier passes of a loop that starts from the beginning again at every step."""

    def restarts(call: RecurrentCall) -> bool:
        states = (one.tracks[0].first["state"] for one in (call, calls[0]))
        return same(call.inputs[0], calls[0].inputs[0]) and same(*states)

    last = calls[max((at for at, call in enumerate(calls) if restarts(call)), default=0) :]
    return last if sum(len(call.inputs) for call in last) in lengths else calls


def _joined(calls: Sequence[RecurrentCall]) -> RecurrentCall:
    """Join one module's calls along time."""
    if any(not call.verified for call in calls):
        calls = [_top_states(call) for call in calls]
    tracks, chained = [], True
    for pieces in zip(*(call.tracks for call in calls), strict=True):
        gates = {
            name: np.concatenate([one.gates[name] for one in pieces]) for name in pieces[0].gates
        }
        tracks.append(replace(pieces[0], gates=gates))
        chained &= all(
            np.allclose(before.gates[name][-1], first, atol=0.05 if name == "cell" else 0.01)
            for before, after in pairwise(pieces)
            for name, first in after.first.items()
            if name in before.gates
        )
    # A circuit takes each step's old state from the step before, so it would be wrong otherwise.
    return RecurrentCall(
        calls[0].cell if chained else OTHER_CELL,
        np.concatenate([call.inputs for call in calls]),
        np.concatenate([call.outputs for call in calls]),
        tuple(tracks),
    )


def _top_states(call: RecurrentCall) -> RecurrentCall:
    tracks = tuple(
        Track(0, track.backward, {"state": track.gates["state"]}, {"state": track.first["state"]})
        for track in call.tracks
        if track.layer == call.tracks[-1].layer
    )
    return replace(call, cell=OTHER_CELL, tracks=tracks)


def _mirrors(one: RecurrentCall, other: RecurrentCall) -> bool:
    """Tell whether ``one`` read the input of ``other`` from right to left."""
    return len(one.inputs) > 1 and same(one.inputs[::-1], other.inputs)


def _stands_on(upper: RecurrentCall, lower: RecurrentCall) -> bool:
    width = lower.outputs.shape[1]
    ends = (upper.inputs[:, :width], upper.inputs[:, -width:])
    return any(same(end, lower.outputs) or same(end[::-1], lower.outputs) for end in ends)


def _encoder_count(passes: Sequence[RecurrentCall]) -> int:
    """Count the modules of the encoder, which run first."""
    lengths = [len(one.inputs) for one in passes]
    splits = [at for at in range(1, len(passes)) if lengths[at - 1] != lengths[at]]
    if not splits:  # the source is as long as the output: find where one does not feed the next
        splits = [
            at
            for at, (lower, upper) in enumerate(pairwise(passes), 1)
            if len(passes) == 2 or not (_stands_on(upper, lower) or _mirrors(upper, lower))
        ]
    if len(splits) != 1:
        raise InputError(
            f"The recurrent modules read {', '.join(map(str, lengths))} tokens, which does not "
            "show where the encoder ends. Record a source and an output of different lengths."
        )
    return splits[0]


def _side(side: str, passes: Sequence[RecurrentCall], gates: Sequence[str]) -> Side:
    tracks: list[Track] = []
    for index, one in enumerate(passes):
        if index and len(one.tracks) == 1 and _mirrors(one, passes[index - 1]):
            in_order = {name: values[::-1] for name, values in one.tracks[0].gates.items()}
            tracks.append(Track(tracks[-1].layer, True, in_order, one.tracks[0].first))
        else:
            below = tracks[-1].layer + 1 if tracks else 0
            tracks += [replace(track, layer=below + track.layer) for track in one.tracks]
    if len(units := {track.gates["state"].shape[1] for track in tracks}) > 1:
        sizes = " and ".join(map(str, sorted(units)))
        raise InputError(f"The {side}'s cells have {sizes} units. The player needs them alike.")
    numbered = tracks[-1].layer > 0
    return Side(
        tuple(
            f"{'backward' if track.backward else 'forward'}{track.layer if numbered else ''}"
            for track in tracks
        ),
        {name: frozen(np.stack([track.gates[name] for track in tracks])) for name in gates},
        {
            name: frozen(np.stack([track.first[name] for track in tracks]))
            for name in ("state", "cell")
            if name in gates
        },
        passes[0].inputs,
    )
