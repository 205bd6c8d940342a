"""Teacher forcing: how likely a model finds a given target, in one pass and in batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from explorer_core.decoding import recordings
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.generation import similar_lengths
from explorer_core.decoding.inputs import Forced, read_prefix, read_source, read_target
from explorer_core.models.base import Network, pad, shifted_right
from explorer_core.models.model import Model
from explorer_core.probe import Edit, Probe
from explorer_core.trace import Array, Trace

Ids = Sequence[int]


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
    for batch in similar_lengths(network, [len(x) + len(y) for x, y in pairs]):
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


def score(
    model: Model, pairs: Iterable[tuple[str, Forced]], *, edits: Iterable[ModelEdit] = ()
) -> list[Array]:
    """For each (source, target), the log-probability of every target token, end token included."""
    ids = [(read_source(model, x).ids, read_target(model, y).ids) for x, y in pairs]
    if not ids:
        return []
    bound = bind_all(edits, model, min(len(source) for source, _ in ids))
    return [result.log_probs for result in replay(model.network, ids, bound)]
