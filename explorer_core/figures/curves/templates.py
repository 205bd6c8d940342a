"""Altair takes about 100 ms to build a chart, so each is built once and then given new data."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from explorer_core.figures.figure import Spec

_TEXT = {f"{part}Color": "currentColor" for part in ("label", "title")}
_TEXT_SIZES = {"labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": 400}
_LOOKS = {
    "padding": {"left": 2, "right": 8, "top": 4, "bottom": 4},
    "autosize": {"type": "fit", "contains": "padding", "resize": True},
    "background": "transparent",
    "config": {
        "view": {"stroke": None},
        "axis": _TEXT | _TEXT_SIZES | {"gridColor": "#8884", "domain": False, "tickOpacity": 0},
        "legend": _TEXT | _TEXT_SIZES | {"offset": 4, "labelLimit": 260},
    },
}
Datasets = Mapping[str, Sequence[Mapping[str, Any]]]


def template(build: Callable[..., Any]) -> Callable[..., Spec]:
    """Cache ``build(**shape)``, a chart of ``alt.NamedData``, and fill it with each call's rows."""

    @lru_cache(64)
    def built(**shape: Hashable) -> str:
        # As text, so that no caller can change it. The tests check it against the schema.
        return json.dumps(build(**shape).to_dict(validate=False) | _LOOKS)

    def filled(data: Datasets, /, **shape: Hashable) -> Spec:
        datasets = {name: list(map(dict, rows)) for name, rows in data.items()}
        return json.loads(built(**shape)) | {"datasets": datasets}

    return filled
