"""Teacher forcing: how likely a model finds a given target, in one pass and in batches."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from explorer_core.decoding import recordings
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.generation import similar_lengths
from explorer_core.decoding.inputs import Forced, read_prefix, read_source, read_target
from explorer_core.errors import InputError
from explorer_core.models.base import Network, pad, shifted_right
from explorer_core.models.model import Model
from explorer_core.probe import Edit, Probe
from explorer_core.trace import Array, Trace

Ids = Sequence[int]
_ROUNDING = 1e-3  # as a share of their size, how far two runs of one model may differ


@dataclass(frozen=True)
class Replay:
    log_probs: Array  # [step]
    contexts: Array | None  # [step, dim], as in a trace; None unless asked for


def pair_of(model: Model, trace: Trace) -> tuple[Ids, Ids]:
    """The source and the output of a trace, ready to be replayed."""
    same = trace._output_ids if trace.model == model.name else ()
    return read_source(model, trace.source).ids, same or read_prefix(model, trace.output_tokens).ids


def forced_log_probs(network: Network, source: Tensor, target: Tensor, probe: Probe) -> Tensor:
    """``source`` [row, time] and ``target`` [row, step] -> log p of each target token."""
    logits, _ = network.step(network.start(source, probe), shifted_right(target), probe)
    return logits.log_softmax(dim=-1).gather(-1, target[..., None])[..., 0]


@torch.inference_mode()
def replay(
    network: Network,
    pairs: Sequence[tuple[Ids, Ids]],
    edits: Sequence[Edit] = (),
    contexts: bool = False,
) -> list[Replay]:
    results = {}
    for batch in similar_lengths(network.batch_tokens, [len(x) + len(y) for x, y in pairs]):
        probe = Probe(edits, record=contexts, only="context.")
        sources, targets = zip(*(pairs[index] for index in batch), strict=True)
        log_probs = forced_log_probs(network, pad(sources), pad(targets), probe).numpy()
        found = {site: probe.whole(site).numpy() for site in probe.seen}
        read = recordings.contexts(found) if contexts else None
        for row, (index, target) in enumerate(zip(batch, targets, strict=True)):
            steps = len(target)
            results[index] = Replay(
                log_probs[row, :steps], None if read is None else read[row, :steps]
            )
    return [results[index] for index in range(len(pairs))]


def _is_close(found: Array | None, wanted: Array) -> bool:
    if found is None or found.shape != wanted.shape:
        return False
    return bool(np.linalg.norm(found - wanted) <= _ROUNDING * (1 + np.linalg.norm(wanted)))


def _reproduces(model: Model, trace: Trace) -> bool:
    if max(trace._output_ids, default=0) >= len(model.tokenizer):
        return False
    source, target = pair_of(model, trace)
    if (len(source), len(target)) != (len(trace.source_tokens), len(trace.output_tokens)):
        return False
    if trace.edits and not trace._edits:  # a saved trace's edits cannot be applied again
        return trace.model == model.name
    bound = bind_all(trace._edits, model, len(source))
    (again,) = replay(model.network, [(source, target)], bound, contexts=True)
    return _is_close(again.log_probs, trace.log_probs) and _is_close(again.contexts, trace.contexts)


def check_origin(model: Model, trace: Trace) -> None:
    """Raise unless ``model`` gives this trace's numbers. A name is no proof: runs share them."""
    with suppress(InputError):  # its tokens or its edits do not even fit
        if _reproduces(model, trace):
            return
    made_by = "another model of that name" if trace.model == model.name else trace.model
    raise InputError(
        f"This trace was not made by {model.name}, but by {made_by}. To study the same output "
        "here, force it first: decode(model, trace.source, target=trace.text)."
    )


def score(
    model: Model, pairs: Iterable[tuple[str, Forced]], *, edits: Iterable[ModelEdit] = ()
) -> list[Array]:
    """For each (source, target), the log-probability of every target token, end token included."""
    ids = [(read_source(model, x).ids, read_target(model, y).ids) for x, y in pairs]
    if not ids:
        return []
    bound = bind_all(edits, model, min(len(source) for source, _ in ids))
    return [result.log_probs for result in replay(model.network, ids, bound)]
