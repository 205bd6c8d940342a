"""One head's cross-attention as the matrices that it multiplies, each drawn to its shape."""

from collections.abc import Iterator

from explorer_core.figures import style
from explorer_core.figures.common import grid
from explorer_core.figures.figure import CsvRow, Figure
from explorer_core.trace import Trace, attention, head_label, recorded


def cross_attention(trace: Trace, layer: int, head: int) -> Figure:
    """Draw softmax(Q Kᵀ / √d) V, for Q [step, d], and K and V [source token, d]."""
    q, k, v = (recorded(trace, f"cross.{layer}.{site}")[head] for site in ("query", "key", "value"))
    weights = attention(trace, "cross")[layer, head]
    matrices = {
        "Q": (q, "steps × numbers", "×"),
        "Kᵀ": (k.T, "numbers × tokens", "→"),
        "Weights": (weights, "steps × tokens", "×"),
        "V": (v, "tokens × numbers", "="),
        "Result": (weights @ v, "steps × numbers", ""),
    }
    drawn = [
        {"name": name, "axes": axes, "then": sign}
        | {"grid": grid(values, style.limits(values, signed=name != "Weights"))}
        for name, (values, axes, sign) in matrices.items()
    ]

    def numbers(_: object) -> Iterator[CsvRow]:
        for name, (values, *_rest) in matrices.items():
            for row, line in enumerate(values.astype(float).round(7).tolist()):
                for column, value in enumerate(line):
                    yield {"matrix": name, "row": row, "column": column, "value": value}

    about = f"The matrices of cross-attention in head {head_label(layer, head)}"
    return Figure("matrices", {"matrices": drawn}, numbers, about, 300, "matrices")
