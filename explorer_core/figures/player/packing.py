"""A trace as the player wants it: JSON, with every matrix at a byte a cell."""

import base64
from collections.abc import Collection
from typing import Any

import numpy as np

from explorer_core.analysis.attention import Head, shrink
from explorer_core.figures import style
from explorer_core.figures.circuits import whole_numbers
from explorer_core.figures.player import unrolling, wording
from explorer_core.trace import Array, Trace, head_label

MOST_CELLS = 600_000  # past this, the app sends thumbnails, and one head at a time in full
THUMBNAIL = 64
SCALES = {"weight": style.WEIGHT_COLOURS, "signed": style.SIGNED_COLOURS}


def grid(values: Array, limits: tuple[float, float] = (0.0, 1.0)) -> dict[str, Any]:
    """``values`` [row, column]"""
    low, high = limits
    level = (high - low) / 255
    levels = np.rint((values - low) / level)
    if level < 0.01:  # the browser shows two decimals: let them be the value's own
        levels += np.sign(np.rint(100 * values) - np.rint(100 * (low + levels * level)))
    levels = np.clip(levels, 0, 255).astype(np.uint8)
    rows, columns = values.shape
    packed = base64.b64encode(levels.tobytes()).decode()
    return {"rows": rows, "columns": columns, "low": low, "high": high, "bytes": packed}


def thumbnails(weights: Array, off: Collection[Head] = ()) -> dict[str, Any]:
    """``weights`` [layer, head, row, column]"""
    small = shrink(weights, THUMBNAIL)
    tiles = [
        {"name": head_label(*head), "grid": grid(small[head]), "off": head in off}
        for head in np.ndindex(weights.shape[:2])
    ]
    return {"heads": weights.shape[1], "tiles": tiles}


def _attention(
    weights: Array, head: Head | None, off: Collection[Head], whole: bool
) -> dict[str, Any]:
    """A map is "tile" where its thumbnail is the whole map already, and None until asked for."""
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
    """Every unit of each side's last cell, on one scale."""
    packed = []
    for name, decoder in trace.decoder_gates.items():
        sides = {"encoder": trace.encoder_gates[name][-1], "decoder": decoder[-1]}
        limits = style.limits(np.concatenate([values.ravel() for values in sides.values()]))
        grids = {
            side: grid(values, limits) | {"means": whole_numbers(values.mean(axis=-1))}
            for side, values in sides.items()
        }
        packed.append({"name": name, **grids})
    return packed


def _encoder_maps(weights: Array | None) -> list[dict[str, Any]]:
    """The mean of each layer's heads. A long source would make them most of what is sent."""
    if weights is None or weights.shape[-1] > THUMBNAIL:
        return []
    return [grid(mean, style.up_to_peak(mean)) for mean in weights.mean(axis=1)]


def carrier(trace: Trace) -> tuple[str, Array]:
    """With no attention, what brings the source to each step: its name, and [step, unit]."""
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
    """It opens on ``head``, or on the mean. Unless ``whole``, a server stands behind it.

    What needs the model, and not just its trace, is left empty for the app to fill.
    """
    weights, (_, carried) = trace.cross_attention, carrier(trace)
    off = switched_off(trace, "cross")
    return {
        "model": trace.model,
        "input": trace.source,
        "scales": SCALES,
        "source": trace.source_tokens,
        "output": trace.output_tokens,
        "probabilities": np.exp(trace.log_probs).tolist(),
        "candidates": trace.candidates,
        "overruled": {str(step): setting for step, setting in trace.overruled.items()},
        "forced": trace.forced,
        "changes": wording.changes(trace),
        "network": unrolling.network(trace, terms),
        "attention": None if weights is None else _attention(weights, head, off, whole),
        "encoderMaps": _encoder_maps(trace.encoder_attention),
        "context": grid(carried, style.limits(carried, True)) if weights is None else None,
        "gates": _gates(trace),
        "unseen": [],
        "fields": [],
        "words": [],
        "candidateGlosses": {},
        "glosses": True,
        "departures": [],
        "lens": None,
    }
