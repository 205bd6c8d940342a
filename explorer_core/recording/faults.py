"""Notices on what a recording shows to be wrong. Each rests on a measurement."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from explorer_core.recording import feeding
from explorer_core.recording.attention import SUM_TOLERANCE
from explorer_core.recording.hooks import Calls, Lookup
from explorer_core.recording.layers import TITLES, Layers
from explorer_core.trace import Array

NO_WEIGHT = 1e-6  # a masked key gets less than this


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _shares(weights: Array) -> Array:
    """Give each weight as a share of its row, which in a faulty model need not sum to 1."""
    sizes = np.abs(weights)
    totals = sizes.sum(axis=-1, keepdims=True)
    return sizes / np.where(totals > 0, totals, 1)


def _in_layers(kind: str, layers: Sequence[int]) -> str:
    return f"{TITLES[kind]} ({', '.join(f'L{layer}' for layer in layers)})"


def later_tokens(decoder: Layers) -> list[str]:
    """Measure each module's longest call, since a loop's newest query has no later token."""
    shares = {}
    for layer, calls in enumerate(decoder.values()):
        weights = calls[-1].weights
        _, queries, keys = weights.shape
        later = np.triu(_shares(weights), 1 + keys - queries).sum(axis=-1)[:, :-1]
        if (later > NO_WEIGHT).any():
            shares[layer] = float(later.mean())
    if not shares:
        return []
    share = sum(shares.values()) / len(shares)
    return [
        f"In {_in_layers('decoder', list(shares))}, {_percent(share)} of the "
        "weight goes to later tokens. The causal mask is missing or wrong."
    ]


def padding(weights: Mapping[str, Array], padded: Collection[int], steps: int) -> Iterator[str]:
    """Check the ``weights`` [layer, head, query, key] of each kind that looks at the source."""
    for kind, values in weights.items():
        queries, keys = (np.isin(np.arange(size), list(padded)) for size in values.shape[2:])
        real = values[:, :, ~queries] if kind == "encoder" else values[:, :, :steps]
        wasted = _shares(real)[..., keys].sum(axis=-1)
        if layers := np.flatnonzero((wasted > NO_WEIGHT).any(axis=(1, 2))).tolist():
            yield (
                f"In {_in_layers(kind, layers)}, {_percent(wasted[layers].mean())} of the weight "
                "goes to padding. Its padding mask is missing or wrong."
            )


def row_sums(kinds: Mapping[str, Layers], dropout: bool) -> Iterator[str]:
    for kind, modules in kinds.items():
        totals = [
            np.concatenate([call.totals.ravel() for call in calls]) for calls in modules.values()
        ]
        layers = [at for at, sums in enumerate(totals) if np.abs(sums - 1).max() > SUM_TOLERANCE]
        if not layers:
            continue
        sums = np.concatenate([totals[layer] for layer in layers])
        weights = list(modules.values())[layers[0]][-1].weights
        cause = "Take a softmax over the keys, and mask before it."
        cause = "Dropout on the weights can do that." if dropout else cause
        if any(np.allclose(weights.sum(axis=axis), 1, atol=SUM_TOLERANCE) for axis in (0, 1)):
            cause = "The softmax runs over the wrong axis: it belongs over the keys."
        least, most = f"{sums.min():.2f}", f"{sums.max():.2f}"
        span = least if least == most else f"between {least} and {most}"
        yield (
            f"In {_in_layers(kind, layers)}, rows of weights do not sum to 1, but to {span}. "
            f"{cause}"
        )


def ignored_queries(cross: Layers, weights: Array) -> Iterator[str]:
    """Check the cross-attention's calls, and its ``weights`` [layer, head, step, key]."""
    if layers := [at for at, calls in enumerate(cross.values()) if calls[0].reads_memory]:
        yield (
            f"The {_in_layers('cross', layers)} ignores its queries: it was given only the "
            "encoder's output, so the source attends to itself. Take Q from the decoder."
        )
        return
    # One step, or one key in sight, leaves a query nothing to change.
    has_choice = weights.shape[2] > 1
    layers = [
        at
        for at, layer in enumerate(weights)
        if has_choice
        and (layer[:, 0] > 0).sum(axis=-1).max() > 1
        and np.allclose(layer.sum(axis=-1), 1, atol=SUM_TOLERANCE)
        and np.allclose(layer, layer[:, :1], rtol=1e-5, atol=0)
    ]
    if layers:
        yield (
            f"The {_in_layers('cross', layers)} ignores its queries: every step has the same "
            "weights. The scores must depend on the decoder's state."
        )


def feed(fed: Sequence[int], output: Sequence[int], vocabulary: Sequence[str]) -> list[str]:
    if feeding.is_shifted(fed, output):
        return []
    if feeding.is_unshifted(fed, output):
        return [
            "The target was not shifted: each step read the very token that it is to predict. "
            "Feed the decoder target[:-1], and take target[1:] as its output."
        ]
    step = next(step for step in range(1, len(output)) if fed[step] != output[step - 1])
    return [
        f"The decoder was not fed these output tokens: step {step} read “{vocabulary[fed[step]]}”, "
        f"and the output before it is “{vocabulary[output[step - 1]]}”."
    ]


def copying(fed: Lookup, log_probs: Array, calls: Calls) -> list[str]:
    """Tell of a model that has learned to copy, even though this pass was shifted."""
    # With one table for input and output, an untrained model copies too.
    tied = any(fed.table.weight is weight for weight in calls.linear_weights)
    if tied or len(fed.ids) < 2 or max(fed.ids) >= log_probs.shape[1]:
        return []
    least = float(np.exp(log_probs[np.arange(len(fed.ids)), fed.ids]).min())
    if least <= 0.5:
        return []
    return [
        f"Every step predicts the token that it has just read, at {_percent(least)} or more. A "
        "model learns that from a target that was not shifted in training."
    ]


def modules(calls: Calls) -> Iterator[str]:
    if calls.dropouts:
        others = len(calls.dropouts) - 1
        where = min(calls.dropouts) + (f" and {others} more" if others else "")
        yield f"Dropout was left on in {where}, so every run differs. Call model.eval() first."
    for name, made in calls.recurrent.items():
        if not all(call.verified for call in made):
            yield (
                f"The gates computed from the weights of {name} do not give its own states, so "
                "they are left out, and only its top layer's states are shown."
            )
