"""A trace as the player wants it: JSON, with every matrix at a byte a cell."""

from collections.abc import Collection
from typing import Any

import numpy as np

from explorer_core.analysis.attention import Head
from explorer_core.figures import style
from explorer_core.figures.common import fixed_point, grid
from explorer_core.figures.gallery import THUMBNAIL, thumbnails
from explorer_core.figures.player import unrolling
from explorer_core.trace import Array, Trace

MOST_CELLS = 600_000  # past this, the app sends thumbnails, and one head at a time in full


def _attention(
    weights: Array, head: Head | None, off: Collection[Head], whole: bool
) -> dict[str, Any]:
    """Pack every head. A map is "tile" if its thumbnail is all of it, and None until asked for."""
    each = weights.reshape(-1, *weights.shape[2:])
    opening = head[0] * weights.shape[1] + head[1] if head else len(each) * (len(each) > 1)
    maps: list[Any] = ["tile"] * len(each)
    if max(weights.shape[2:]) > THUMBNAIL:
        whole = whole or weights.size <= MOST_CELLS
        maps = [grid(one) if whole or index == opening else None for index, one in enumerate(each)]
    if len(each) > 1:
        mean = each.mean(axis=0)
        maps.append(grid(mean, style.up_to_peak(mean)))
    return thumbnails(weights, off) | {"maps": maps, "opening": opening}


def _gates(trace: Trace) -> list[dict[str, Any]]:
    """Pack every unit of each side's last cell, on one scale."""
    packed = []
    for name, decoder in trace.decoder_gates.items():
        sides = {"encoder": trace.encoder_gates[name][-1], "decoder": decoder[-1]}
        limits = style.limits(np.concatenate([values.ravel() for values in sides.values()]))
        grids = {
            side: grid(values, limits) | {"means": fixed_point(values.mean(axis=-1))}
            for side, values in sides.items()
        }
        packed.append({"name": name, **grids})
    return packed


def _encoder_maps(weights: Array | None) -> list[dict[str, Any]]:
    """Pack the mean of each layer's heads, unless a long source makes them most of what is sent."""
    if weights is None or weights.shape[-1] > THUMBNAIL:
        return []
    return [grid(mean, style.up_to_peak(mean)) for mean in weights.mean(axis=1)]


def _sampling(trace: Trace) -> dict[str, Any] | None:
    """Pack the chances [step][candidate][stage], and the names of the stages that are in use."""
    if not trace.sampling or trace.chances is None:
        return None
    stages = {"temperature": True, "top-k": trace.sampling.top_k, "top-p": trace.sampling.top_p}
    used = trace.chances[:, list(map(bool, stages.values()))]
    names = [name for name, setting in stages.items() if setting]
    return {"stages": names, "chances": used.transpose(0, 2, 1).tolist()}


def carrier(trace: Trace) -> tuple[str, Array]:
    """Name what brings the source to each step without attention, and give it [step, unit]."""
    if trace.wiring.context == "first step":
        return "state", trace.decoder_gates["state"][-1]
    return "context", trace.contexts


def switched_off(trace: Trace, kind: str) -> list[Head]:
    return [
        (place.layer, place.head)
        for place in trace.edit_places
        if (place.part, place.tokens) == (kind, None)
        and place.layer is not None
        and place.head is not None
    ]


def pack(
    trace: Trace, head: Head | None = None, whole: bool = True, terms: bool = False
) -> dict[str, Any]:
    """Pack a trace to open on ``head``, or the mean. Unless ``whole``, a server stands behind it.

    What needs the model, and not just its trace, is left empty for the app to fill.
    """
    weights, (_, carried) = trace.cross_attention, carrier(trace)
    off = switched_off(trace, "cross")
    return {
        "model": trace.model,
        "input": trace.source,
        "source": trace.source_tokens,
        "output": trace.output_tokens,
        "probabilities": np.exp(trace.log_probs).tolist(),
        "candidates": trace.candidates,
        "overruled": {str(step): setting for step, setting in trace.overruled.items()},
        "forced": trace.forced,
        "sampling": _sampling(trace),
        "fed": trace.observed.fed if trace.observed else (),
        "network": unrolling.network(trace, terms),
        "attention": None if weights is None else _attention(weights, head, off, whole),
        "encoderMaps": _encoder_maps(trace.encoder_attention),
        "context": grid(carried, style.limits(carried, True)) if weights is None else None,
        "gates": _gates(trace),
        "headLabels": [],
        "unseen": [],
        "fields": [],
        "words": [],
        "candidateGlosses": {},
        "glosses": True,
        "departures": [],
        "lens": None,
    }
