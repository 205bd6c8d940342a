"""Every head at a glance, as thumbnails."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from explorer_core.analysis.attention import Head, Maps, shrink
from explorer_core.figures.common import grid
from explorer_core.figures.figure import Figure, cell_records
from explorer_core.trace import Array, head_label

THUMBNAIL = 64  # cells a side, at most


def thumbnails(weights: Array, off: Collection[Head] = ()) -> dict[str, Any]:
    """Pack ``weights`` [layer, head, row, column] as a tile for each head."""
    small = shrink(weights, THUMBNAIL)
    tiles = [
        {"name": head_label(*head), "grid": grid(small[head]), "off": head in off}
        for head in np.ndindex(weights.shape[:2])
    ]
    return {"heads": weights.shape[1], "tiles": tiles}


def heads(
    maps: Maps,
    chosen: Head | None = None,
    off: Collection[Head] = (),
    brighten: bool = False,
    labels: Mapping[Head, str] | None = None,
    fixed: bool = True,
) -> Figure:
    """Draw every head. ``brighten`` scales each to its largest weight; ``fixed`` takes no click."""
    weights = shrink(maps.weights, THUMBNAIL)
    shown = weights / weights.max(axis=(2, 3), keepdims=True).clip(1e-6) if brighten else weights
    every = [(layer, head) for layer, head in np.ndindex(weights.shape[:2])]
    data = thumbnails(shown, off) | {
        "chosen": chosen and every.index(chosen),
        "fixed": fixed,
        "brighten": brighten,
        "labels": [(labels or {}).get(head, "") for head in every],
    }
    rows, columns = (  # a thumbnail's cell is named after the first token of its block
        axis.labels[:: -(-len(axis.groups) // THUMBNAIL)] for axis in (maps.rows, maps.columns)
    )
    named = {head_label(*head): weights[head].copy() for head in every}
    return Figure("gallery", data, lambda _: cell_records(rows, columns, named), "Every head", 410)
