"""What all figures share: the scripts in this folder, and arrays packed small for them."""

import base64
from typing import Any

import numpy as np

from explorer_core.trace import Array


def grid(values: Array, limits: tuple[float, float] = (0.0, 1.0)) -> dict[str, Any]:
    """Quantize ``values`` [row, column] to a byte a cell, for the ``Grid`` of ``grids.js``."""
    low, high = limits
    level = (high - low) / 255
    levels = np.rint((values - low) / level)
    if level < 0.01:  # the browser shows two decimals: let them be the value's own
        levels += np.sign(np.rint(100 * values) - np.rint(100 * (low + levels * level)))
    levels = np.clip(levels, 0, 255).astype(np.uint8)
    rows, columns = values.shape
    packed = base64.b64encode(levels.tobytes()).decode()
    return {"rows": rows, "columns": columns, "low": low, "high": high, "bytes": packed}


def fixed_point(values: Array, digits: int = 2) -> Any:
    """Round ``values`` once, to nested lists of integers with ``digits`` decimals. NaN is None."""
    scaled = np.rint(values.astype(np.float64) * 10**digits)
    if np.isfinite(scaled).all():
        return scaled.astype(int).tolist()
    return np.where(np.isnan(scaled), np.array(None), np.nan_to_num(scaled).astype(int)).tolist()
