"""Attention calls, sorted into the encoder's, the decoder's and the cross-attention."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer_core.errors import InputError
from explorer_core.recording.attention import AttentionCall
from explorer_core.trace import Array

Layers = dict[str, list[AttentionCall]]  # a module's name -> its calls, in the order of the layers
TITLES = {
    "encoder": "the encoder's self-attention",
    "decoder": "the decoder's self-attention",
    "cross": "cross-attention",
}
POINT_AT_IT = "Hand-written attention needs run.attention(its module), before the model runs."


def by_kind(modules: Layers, steps: int, recurrent: bool) -> dict[str, Layers]:
    """Sort the modules by what they read and when they ran, never by their names."""
    modules = {name: _time_first_undone(calls, steps) for name, calls in modules.items()}
    cross = {name: calls for name, calls in modules.items() if not _attends_to_itself(calls)}
    cross = cross or {name: calls for name, calls in modules.items() if calls[0].reads_memory}
    own = {name: calls for name, calls in modules.items() if name not in cross}
    if recurrent and not cross:
        return {"encoder": {}, "decoder": {}, "cross": {}}
    if not cross:
        found = (
            "Every attention took its queries and its keys from the same tensor, so none is "
            "cross-attention, whose queries are the decoder's and whose keys are the encoder's."
            if modules
            else "No attention was recorded, nor an encoder and a decoder of PyTorch's recurrent "
            "modules. Run the model inside the with block."
        )
        raise InputError(f"{found} {POINT_AT_IT}")
    first = next(iter(cross))
    encoder = list(modules)[: list(modules).index(first)]
    # A Transformer decoder's first self-attention runs just before its first cross-attention.
    if encoder and not recurrent and _queries(own[encoder[-1]]) == _queries(cross[first]):
        encoder.pop()
    return {
        "encoder": {name: own[name] for name in encoder},
        "decoder": {name: calls for name, calls in own.items() if name not in encoder},
        "cross": cross,
    }


def _time_first_undone(calls: list[AttentionCall], steps: int) -> list[AttentionCall]:
    """Read the weights [step, 1, key] of a whole pass as one head's, and not as one query's."""
    first = calls[0]
    if len(calls) > 1 or steps == 1 or first.weights.shape[:2] != (steps, 1):
        return calls
    return [replace(first, weights=first.weights.swapaxes(0, 1), totals=first.totals.T)]


def _queries(calls: Sequence[AttentionCall]) -> list[int]:
    return [call.weights.shape[1] for call in calls]


def _attends_to_itself(calls: Sequence[AttentionCall]) -> bool:
    keys = [call.weights.shape[2] for call in calls]
    grows = keys == list(range(1, len(keys) + 1)) and len(keys) > 1  # as a cache of keys does
    return grows or (all(call.one_input for call in calls) and keys == _queries(calls))


def _places(name: str, calls: Sequence[AttentionCall], steps: int) -> list[tuple[int, int]]:
    """Find the call and the query that made each step.

    A loop's call may hold one query, the output so far, or a buffer of fixed length.
    """
    queries = _queries(calls)
    if len(calls) == steps and all(count == 1 or count > at for at, count in enumerate(queries)):
        return [(step, min(step, count - 1)) for step, count in enumerate(queries)]
    if queries == list(range(queries[0], steps + 1)):  # one pass, or a loop after a given start
        return [(max(step + 1 - queries[0], 0), step) for step in range(steps)]
    ran = "once" if len(calls) == 1 else f"{len(calls)} times"
    raise InputError(
        f"{name} ran {ran}, last with {queries[-1]} queries, but the logits have {steps} steps. "
        "Record one pass or one decoding loop, and give the logits of all its steps."
    )


def rows(name: str, calls: Sequence[AttentionCall], steps: int) -> Array:
    """Gather a decoder module's weights [head, step, key]. Keys that came later get zero."""
    keys = max(call.weights.shape[2] for call in calls)
    weights = np.zeros((len(calls[0].weights), steps, keys), np.float32)
    for step, (index, query) in enumerate(_places(name, calls, steps)):
        row = calls[index].weights[:, query]
        weights[:, step, : row.shape[1]] = row
    return weights


def stacked(kind: str, layers: Layers, steps: int) -> Array | None:
    """Gather one kind's weights [layer, head, query, key], with any padding still in them."""
    if not layers:
        return None
    each = [
        calls[-1].weights if kind == "encoder" else rows(name, calls, steps)
        for name, calls in layers.items()
    ]
    if len({weights.shape for weights in each}) > 1:
        shapes = ", ".join(
            f"{name} {list(one.shape)}" for name, one in zip(layers, each, strict=True)
        )
        raise InputError(f"The layers of {TITLES[kind]} differ in [head, query, key]: {shapes}.")
    return np.stack(each)


def contexts(cross: Mapping[str, Sequence[AttentionCall]], steps: int) -> Array:
    """Join the layers' outputs, [step, dim]. There are no columns unless every layer gave one."""
    layers = []
    for name, calls in cross.items():
        outputs = [call.output for call in calls if call.output is not None]
        if len(outputs) < len(calls):
            return np.zeros((steps, 0), np.float32)
        layers.append([outputs[index][query] for index, query in _places(name, calls, steps)])
    return np.concatenate(layers, axis=-1)
