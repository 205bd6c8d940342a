"""The gradient against distance, as a share of what reaches the last character."""

from collections.abc import Mapping

from explorer_core.figures import curves
from explorer_core.figures.figure import Figure
from explorer_core.models.model import Model
from explorer_core.trace import Array
from explorer_core.ui.state import library, results

COMPARED = ("date-elman", "date-gru", "date-lstm")
FAR = 50  # tokens
# A name in the link -> its title, and the factor on the gates' first biases.
STARTS = {
    "open": ("Half open", 0.0),
    "ours": ("Partly shut, as ours", 1.0),
    "shut": ("More shut", 2.0),
}


def shares(model: Model, text: str, trained: bool, shut: float = 1.0) -> Array:
    """[distance - 1]: the gradient's norm, as a share of its norm at the last character."""
    norms = results.reach(model, text, trained, shut)  # the end token's comes first
    found: Array = norms[1:] / norms[1]
    return found


def chart(left: Mapping[Model, Array], height: int, domain: tuple[float, float]) -> Figure:
    """Draw each model's ``shares``."""
    points = [
        {"series": library.title(model), "x": distance, "y": share}
        for model, some in left.items()
        for distance, share in enumerate(some.tolist(), 1)
        if share > 0
    ]
    titles = "tokens back from the end of the input", "share of the gradient left, log scale"
    colours, rule = library.colours(list(left)), (FAR, f"{FAR} back")
    return curves.lines(points, colours, titles, height, domain=domain, log=True, limit=rule)


def at_far(left: Mapping[Model, Array]) -> dict[str, float]:
    """Give each model's share ``FAR`` tokens back, by its title."""
    return {library.title(model): float(some[FAR - 1]) for model, some in left.items()}
