"""The gradient against distance, as the Gates page and the lesson both draw it."""

from explorer_core.figures import curves
from explorer_core.figures.figure import Figure
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.state import library, results

COMPARED = ("date-elman", "date-gru", "date-lstm")
FAR = 50  # tokens
STARTS = {
    "open": ("Half open", 0.0),
    "ours": ("Partly shut, as ours", 1.0),
    "shut": ("More shut", 2.0),
}


def chart(
    models: list[Model],
    text: str,
    trained: bool,
    height: int,
    domain: tuple[float, float] | None = None,
    shut: float = 1.0,
) -> Figure:
    points = [
        {"series": library.title(model), "x": distance, "y": norm}
        for model in models
        for distance, norm in enumerate(results.reach(model, text, trained, shut).tolist())
        if norm > 0
    ]
    titles = "tokens back from the end of the input", "gradient norm, log scale"
    return curves.lines(points, library.colours(models), titles, height, domain=domain, log=True)


def shares_left(models: list[Model], text: str, trained: bool, shut: float = 1.0) -> str:
    norms = {library.title(model): results.reach(model, text, trained, shut) for model in models}
    shares = (f"{name} {markup.power_of_ten(n[FAR] / n[1])}" for name, n in norms.items())
    return f"{FAR} tokens back, the share that is left: {', '.join(shares)}."
