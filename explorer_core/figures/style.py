"""One scale for weights and one for signed values, everywhere."""

import math

import numpy as np

from explorer_core.trace import Array

BASELINE = "#8a8f9c"
HIGHLIGHT = "#ff4fa3"
WEIGHT_COLOURS = (  # viridis
    "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c",
    "#28ae80", "#5ec962", "#addc30", "#fde725",
)  # fmt: skip
SIGNED_COLOURS = ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b")
_EVEN_CONTRAST = 0.179  # the luminance on which black and white both have a contrast of 4.58
SCALES = {"weight": WEIGHT_COLOURS, "signed": SIGNED_COLOURS}


def limits(values: Array, signed: bool = False) -> tuple[float, float]:
    """Choose a colour scale's ends: 0 to 1 for a gate, and whole numbers around 0 if signed."""
    high = max(math.ceil(np.abs(values).max()), 1)
    return -high if signed or values.min() < 0 else 0, high


def up_to_peak(weights: Array) -> tuple[float, float]:
    """Choose a scale that ends at the largest weight, for a mean that never comes near 1."""
    return 0, max(math.ceil(10 * float(weights.max())) / 10, 0.1)


def shade(value: float, ends: tuple[float, float]) -> tuple[str, str]:
    """Give the colour of ``value`` on the scale with those ends, and one for text on top of it."""
    colours = SIGNED_COLOURS if ends[0] < 0 else WEIGHT_COLOURS
    place = min(max((value - ends[0]) / (ends[1] - ends[0]), 0), 1) * (len(colours) - 1)
    below = min(int(place), len(colours) - 2)
    low, high = (bytes.fromhex(colour[1:]) for colour in colours[below : below + 2])
    red, green, blue = (
        round(a + (b - a) * (place - below)) for a, b in zip(low, high, strict=True)
    )
    is_light = _luminance(red, green, blue) > _EVEN_CONTRAST
    return f"#{red:02x}{green:02x}{blue:02x}", "#000" if is_light else "#fff"


def _luminance(*channels: int) -> float:
    """Give WCAG's relative luminance of red, green and blue, each from 0 to 255."""
    linear = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))
