"""Vega-Lite charts of a quantity against length, position or training time.

They are written as plain specifications: Altair takes 100 ms to build and check each one.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from explorer_core.charts import style
from explorer_core.charts.chart import Chart, CsvRow, Spec
from explorer_core.trace import Array

Point = Mapping[str, Any]  # series, x, y; and low and high, for a band; or baseline, to be dashed
MOST_DOTS = 50


def _number(field: str, title: str, **more: object) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def _layer(points: Sequence[Point], encoding: Spec, mark: str, **looks: object) -> Spec:
    return {"data": {"values": list(points)}, "mark": {"type": mark, **looks}, "encoding": encoding}


def _layered(layers: list[Spec], height: int) -> Spec:
    return {
        "layer": layers,
        "height": height,
        "padding": {"left": 2, "right": 8, "top": 4, "bottom": 0},
        "config": {
            "axis": {"labelFontSize": 13, "titleFontSize": 13, "titlePadding": 5},
            "legend": {"labelFontSize": 13, "padding": 0, "offset": 4, "labelLimit": 260},
        },
    }


def _rule(x: Spec, at: float, label: str, end: float) -> list[Spec]:
    early, place = at < end / 4, [{"x": at}]
    words = {"x": x, "y": {"value": {"expr": "0.6 * height"}}, "text": {"value": label}}
    side = {"align": "left" if early else "right", "dx": 5 if early else -5}
    return [
        _layer(place, {"x": x}, "rule", strokeDash=[4, 4], color=style.BASELINE),
        _layer(place, words, "text", dy=-8, fontSize=13, color=style.BASELINE, **side),
    ]


def lines(
    points: Sequence[Point],
    colours: Mapping[str, str],
    titles: tuple[str, str],
    height: int,
    *,
    own: Sequence[Point] = (),
    limit: tuple[float, str] | None = None,
    domain: tuple[float, float] | None = None,
    legend: bool = True,
    log: bool = False,
    reach: float | None = None,
) -> Chart:
    """A line for each series. ``own`` points are diamonds, and ``limit`` is a labelled rule.

    ``domain`` fixes the y axis, and ``reach`` the end of the x axis.
    """
    x_scale = {"domain": [0, reach]} if reach else {}
    y_scale = {"type": "log" if log else "linear"} | ({"domain": list(domain)} if domain else {})
    x = _number("x", titles[0], scale=x_scale, axis={"tickCount": 8, "grid": False})
    y = _number(
        "y", titles[1], scale=y_scale, axis={"tickCount": 5} | ({"format": ".0e"} if log else {})
    )
    colour = {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": list(colours), "range": list(colours.values())},
        "legend": {"orient": "top", "title": None, "symbolOpacity": 1} if legend else None,
    }
    spread = [name for name in ("low", "high", "count") if any(name in one for one in points)]
    tips = [
        {"field": "series", "title": "curve"},
        _number("x", titles[0], format=".3~f"),
        _number("y", titles[1], format=".2e" if log else ".3~f"),
    ]
    shown = {"x": x, "y": y, "color": colour, "tooltip": tips}
    solid = [point for point in points if not point.get("baseline")]
    layers = []
    if dashed := [point for point in points if point.get("baseline")]:
        layers.append(_layer(dashed, shown, "line", strokeDash=[5, 4], strokeWidth=1.5))
    if "low" in spread:
        band = {"x": x, "y": _number("low", titles[1]), "y2": {"field": "high"}, "color": colour}
        layers.append(_layer(solid, band, "area", opacity=0.16))
    fully = shown | {"tooltip": tips + [_number(name, name, format=".3~f") for name in spread]}
    layers.append(
        _layer(solid, fully, "line", point=len(solid) <= MOST_DOTS * len(colours), strokeWidth=2.5)
    )
    if limit:
        layers += _rule(x, *limit, reach or max(point["x"] for point in points))
    if own:
        diamond = {"shape": "diamond", "size": 220, "filled": True, "opacity": 1}
        layers.append(_layer(own, shown, "point", stroke=style.HIGHLIGHT, strokeWidth=2, **diamond))

    def numbers() -> Iterator[CsvRow]:
        for kind, some in (("line", solid), ("dashed line", dashed), ("your input", own)):
            for point in some:
                named = {"series": point["series"], "drawn as": kind}
                named |= {titles[0]: point["x"], titles[1]: point["y"]}
                yield named | {name: point.get(name) for name in spread}

    return Chart(_layered(layers, height), numbers)


def _label_offsets(points: Array, pixels: int) -> Array:
    """[n, 2] -> for each label, the side of its point that is clearest of points and labels."""
    on_screen = points / np.maximum(np.ptp(points, axis=0), 1e-9) * [pixels, -pixels]
    angles = np.arange(8) * np.pi / 4
    sides = 16 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    taken = on_screen
    for point in on_screen:
        clearance = np.linalg.norm((point + sides)[:, None] - taken, axis=-1).min(axis=1)
        taken = np.vstack([taken, point + sides[clearance.round().argmax()]])
    return taken[len(points) :] - on_screen


def scatter(points: Sequence[Point], unit: str, height: int) -> Chart:
    """Numbered points (x, y, number, text, length), coloured by length."""
    offsets = _label_offsets(np.array([(one["x"], one["y"]) for one in points]), height - 100)
    placed = [
        {**one, "dx": dx, "dy": dy} for one, (dx, dy) in zip(points, offsets.tolist(), strict=True)
    ]
    shown = {
        "x": _number("x", "first principal component", scale={"padding": 22}),
        "y": _number("y", "second principal component", scale={"padding": 22}),
        "tooltip": [_number("number", "number"), {"field": "text"}, _number("length", unit)],
    }
    colour = _number("length", unit, scale={"range": list(style.WEIGHT_COLOURS)})
    dots = _layer(
        placed, shown | {"color": colour}, "circle", size=170, opacity=0.9, stroke=style.BASELINE
    )
    beside = {"dx": {"expr": "datum.dx"}, "dy": {"expr": "datum.dy"}}
    numbered = shown | {"text": {"field": "number"}}
    labels = _layer(
        placed, numbered, "text", fontSize=14, fontWeight="bold", color=style.BASELINE, **beside
    )
    return Chart(_layered([dots, labels], height), lambda: points)
