"""Altair takes about 100 ms to build a chart, so each is built once and then given new data."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol

from explorer_core.figures.figure import Spec

_LOOKS = {
    "padding": {"left": 2, "right": 8, "top": 4, "bottom": 4},
    "config": {
        "axis": {"labelFontSize": 13, "titleFontSize": 13, "titlePadding": 5},
        "legend": {"labelFontSize": 13, "padding": 0, "offset": 4, "labelLimit": 260},
    },
}
Datasets = Mapping[str, Sequence[Mapping[str, Any]]]


class Template(Protocol):
    def __call__(self, data: Datasets, height: int, /, **shape: Hashable) -> Spec: ...


def template(build: Callable[..., Any]) -> Template:
    """``build(**shape)`` gives an Altair chart of ``alt.NamedData``, whose rows are in ``data``."""

    @lru_cache(64)
    def built(**shape: Hashable) -> str:
        # As text, so that no caller can change it. The tests check it against the schema.
        return json.dumps(build(**shape).to_dict(validate=False) | _LOOKS)

    def filled(data: Datasets, height: int, /, **shape: Hashable) -> Spec:
        datasets = {name: list(map(dict, rows)) for name, rows in data.items()}
        return json.loads(built(**shape)) | {"datasets": datasets, "height": height}

    return filled
