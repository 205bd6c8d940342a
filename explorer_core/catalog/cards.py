"""The optional files of a model folder: how it was trained, how it scores, and its glossary."""

from typing import Any

from explorer_core.catalog.loading import FORMAT_VERSION, read_json, reading
from explorer_core.models.model import Model

_REQUIRED = {
    "training": ("command", "data", "terms", "steps", "tokens", "minutes", "curve"),
    "metrics": ("scores", "by_length", "length_unit", "measure"),
    "glossary": ("words",),
}


def read(model: Model, name: str) -> dict[str, Any]:
    """``NAME.json`` of the model's folder, or nothing if there is none."""
    if not model.folder or not (model.folder / f"{name}.json").exists():
        return {}
    with reading(model.folder / f"{name}.json") as path:
        content = read_json(path, FORMAT_VERSION)
        if missing := [key for key in _REQUIRED[name] if key not in content]:
            raise KeyError(missing[0])
    return content


def check(model: Model) -> None:
    for name in _REQUIRED:
        read(model, name)


def best_head(model: Model) -> tuple[int, int] | None:
    """The only cross-attention head, or the one that aligned best on dev data, if measured."""
    if model.sites.attention.get("cross") == (1, 1):
        return 0, 0
    best = read(model, "metrics").get("alignment", {}).get("best_head")
    return best and (best[0], best[1])
