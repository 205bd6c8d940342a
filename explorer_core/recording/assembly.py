"""The calls that were recorded, and the user's tokens, made into a trace."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer_core.errors import InputError
from explorer_core.recording import cells, faults, feeding, layers, tokens
from explorer_core.recording.arrays import frozen
from explorer_core.recording.cells import Cells
from explorer_core.recording.hooks import Calls, Lookup
from explorer_core.recording.layers import Layers
from explorer_core.trace import (
    UNDECLARED,
    Array,
    Candidates,
    Context,
    Observed,
    Score,
    Trace,
    Wiring,
)

COLOUR = UNDECLARED.colour
CANDIDATES = 5


def as_trace(
    model: str,
    calls: Calls,
    source: list[str],
    output: list[str],
    log_probs: Array,
    vocabulary: list[str],
) -> Trace:
    """Build the trace of the ``output``, which may stop before ``log_probs`` [step, token] do."""
    ids, steps, shown = tokens.ids_of(output, vocabulary), len(log_probs), len(output)
    if shown > steps:
        raise InputError(
            f"There are {shown} output tokens, but the logits have {steps} steps. Give the "
            "tokens that the steps predict, without the start token."
        )
    chosen = log_probs[np.arange(shown), ids]
    if np.isinf(chosen).any():
        raise InputError(f"The logits give “{output[chosen.argmin()]}” a probability of 0.")

    recurrent = cells.by_side(calls.recurrent, len(source), steps)
    kinds = layers.by_kind(calls.attention, steps, recurrent=bool(recurrent))
    weights = {
        kind: values
        for kind, modules in kinds.items()
        if (values := layers.stacked(kind, modules, steps)) is not None
    }
    on_source = {kind: values for kind, values in weights.items() if kind != "decoder"}
    padded = _padding(source, calls, kinds)
    read = _source_length(source, padded, recurrent, on_source)
    padded |= set(range(read, max([0, *(values.shape[3] for values in on_source.values())])))
    sizes = {"encoder": (read, read), "decoder": (shown, shown), "cross": (shown, read)}
    maps = {
        kind: _finite(kind, values[:, :, : sizes[kind][0], : sizes[kind][1]])
        for kind, values in weights.items()
    }

    fed = feeding.decoder_input(calls.lookups, source, ids, steps, vocabulary)
    context, contexts, unexplained = _contexts(kinds["cross"], recurrent, fed, steps)
    leaks = faults.later_tokens(kinds["decoder"])
    misfed = faults.feed(fed.ids, ids, vocabulary) if fed else []
    notices = [
        *leaks,
        *faults.padding(on_source, padded, shown),
        *faults.row_sums(kinds, bool(calls.dropouts)),
        *(misfed or (faults.copying(fed, log_probs, calls) if fed else ())),
        *(faults.ignored_queries(kinds["cross"], weights["cross"]) if kinds["cross"] else ()),
        *faults.modules(calls),
        *unexplained,
    ]
    decoder_gates = recurrent.decoder.gates if recurrent else {}
    return Trace(
        source=tokens.text_of(source[:read]),
        text=tokens.text_of(output),
        source_tokens=source[:read],
        output_tokens=output,
        log_probs=frozen(chosen),
        candidates=[_candidates(row, vocabulary) for row in log_probs[:shown]],
        contexts=frozen(contexts[:shown]),
        cross_attention=maps.get("cross"),
        encoder_attention=maps.get("encoder"),
        decoder_attention=maps.get("decoder"),
        encoder_gates=recurrent.encoder.gates if recurrent else {},
        decoder_gates={name: values[:, :shown] for name, values in decoder_gates.items()},
        notices=notices,
        model=model,
        overruled={},
        edits=[],
        wiring=_wiring(context, calls, kinds, recurrent),
        # Whatever was fed, a greedy decode would have written the likeliest tokens too.
        forced=0 if (chosen == log_probs[:shown].max(axis=-1)).all() else shown,
        first_state=recurrent.decoder.first if recurrent else {},
        observed=Observed(
            masked=not leaks,
            fed=tuple(vocabulary[id_] for id_ in fed.ids[:shown]) if fed and misfed else (),
            encoder_first_state=recurrent.encoder.first if recurrent else {},
        ),
    )


def _finite(kind: str, weights: Array) -> Array:
    if not np.isfinite(weights).all():
        raise InputError(
            f"The weights of {layers.TITLES[kind]} are not all numbers. A mask may hide every key "
            "from some query, as a causal mask does if it hides the diagonal."
        )
    return frozen(weights)


def _candidates(log_probs: Array, vocabulary: Sequence[str]) -> Candidates:
    best = np.argsort(-log_probs, stable=True)[:CANDIDATES]
    return tuple((vocabulary[id_], float(np.exp(log_probs[id_]))) for id_ in best)


def _padding(source: Sequence[str], calls: Calls, kinds: Mapping[str, Layers]) -> set[int]:
    """Find the source's padding: by its name, by a ``padding_idx``, or by some layer's mask."""
    padded = {at for at, token in enumerate(source) if tokens.is_padding(token)}
    for table, ids in calls.lookups[:1]:
        if len(ids) >= len(source) and ids != list(range(len(ids))):  # not its positions
            padded |= {at for at, id_ in enumerate(ids) if id_ == table.padding_idx}
    for made in (*kinds["encoder"].values(), *kinds["cross"].values()):
        padded.update(made[-1].padding)
    return padded


def _source_length(
    source: Sequence[str], padded: set[int], recurrent: Cells | None, weights: Mapping[str, Array]
) -> int:
    """Count the tokens to show. Padding that the encoder skipped or nobody named is left out."""
    keys = [values.shape[3] for values in weights.values()]
    read = min([len(recurrent.encoder.inputs), *keys] if recurrent else keys)
    given = len(source)
    if given >= read:
        # Attention over all of them shows that a packed encoder skipped the rest on purpose.
        fits = padded >= set(range(read, given)) or given in keys
    else:
        hidden = any(not values[..., given:].any() for values in weights.values())
        fits = not recurrent and (padded >= set(range(given, read)) or hidden)
    if not fits or (recurrent and read < len(recurrent.encoder.inputs)):
        raise InputError(
            f"There are {given} source tokens, but the model read {read}. Give one for each "
            "position, with any start, end and padding tokens."
        )
    return min(given, read)


def _contexts(
    cross: Layers, recurrent: Cells | None, fed: Lookup | None, steps: int
) -> tuple[Context, Array, list[str]]:
    """Find how the source reached the decoder, what it read [step, dim], and what is missing."""
    if cross:
        return "attention", layers.contexts(cross, steps), []
    assert recurrent
    inputs = recurrent.decoder.inputs
    extra = inputs.shape[1] - fed.table.embedding_dim if fed else 0
    for beside_token in (inputs[:, -extra:], inputs[:, :extra]) if extra > 0 else ():
        if (beside_token == beside_token[0]).all():
            return "every step", beside_token, []
    first = np.concatenate(list(recurrent.decoder.first.values()), axis=-1).ravel()
    contexts = np.zeros((steps, len(first)), np.float32)
    contexts[0] = first
    if first.any():
        return "first step", contexts, []
    missing = "The decoder starts from zeros, and nothing that was recorded brings it the source."
    return "first step", contexts, [f"{missing} {layers.POINT_AT_IT}"]


def _wiring(
    context: Context, calls: Calls, kinds: Mapping[str, Layers], recurrent: Cells | None
) -> Wiring:
    score: Score = "scaled" if kinds["cross"] and not calls.hand_written else ""
    if recurrent:
        names = {"encoder": recurrent.encoder.names, "decoder": recurrent.decoder.names}
        return Wiring(context, COLOUR, recurrent.kind, names, score)
    # The sub-layers of a decoder are known only if all of its layers are PyTorch's own.
    norms = set(calls.norms.values())
    stock = len(norms) == 1 and len(calls.norms) == len(kinds["cross"]) == len(kinds["decoder"])
    return Wiring(context, COLOUR, score=score, norm=norms.pop() if stock else "")
