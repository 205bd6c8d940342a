"""Altair charts of a quantity against length, position or training time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from explorer_core.figures import style
from explorer_core.figures.curves.templates import template
from explorer_core.figures.figure import CsvRow, Figure
from explorer_core.trace import Array

Point = Mapping[str, Any]  # series, x, y; and low and high, for a band; or baseline, to be dashed
MOST_DOTS = 50
MARKS = 6  # on a line that has too many points for a dot at each
LABEL_PIXELS = 16
_SHAPES = ["circle", "square", "triangle-up", "cross", "triangle-down", "triangle-right"]


def _rule(x: alt.X, is_early: bool) -> alt.LayerChart:
    at = alt.Chart(alt.NamedData("limit")).encode(x)
    label = at.mark_text(
        align="left" if is_early else "right",
        dx=5 if is_early else -5,
        dy=-8,
        fontSize=13,
        color="currentColor",
    )
    return at.mark_rule(strokeDash=[4, 4], color=style.BASELINE) + label.encode(
        y=alt.value(alt.expr("0.6 * height")), text="label:N"
    )


@template
def _lines(
    *,
    layers: tuple[str, ...],
    colours: tuple[tuple[str, str], ...],
    titles: tuple[str, str],
    spread: tuple[str, ...],
    domain: tuple[float, float] | None,
    reach: float | None,
    log: bool,
    dotted: bool,
    limit_is_early: bool,
) -> alt.LayerChart:
    x = alt.X("x:Q", title=titles[0]).axis(tickCount=8, grid=False)
    x = x.scale(domain=[0, reach]) if reach else x
    y = (
        alt.Y("y:Q", title=titles[1])
        .scale(type="log" if log else "linear", domain=list(domain) if domain else alt.Undefined)
        .axis(tickCount=5, format=".0e" if log else alt.Undefined)
    )
    names = [name for name, _ in colours]
    colour = alt.Color("series:N", legend=None).scale(domain=names, range=[c for _, c in colours])
    shape = alt.Shape("series:N", legend=None).scale(domain=names, range=_SHAPES)
    tips = [
        alt.Tooltip("series:N", title="curve"),
        alt.Tooltip("x:Q", title=titles[0], format=".3~f"),
        alt.Tooltip("y:Q", title=titles[1], format=".2e" if log else ".3~f"),
    ]

    def of(name: str) -> alt.Chart:
        return alt.Chart(alt.NamedData(name)).encode(x, y, colour, tooltip=tips)

    drawn: list[Any] = []
    if "dashed line" in layers:
        drawn.append(of("dashed line").mark_line(strokeDash=[5, 4], strokeWidth=1.5))
        drawn.append(of("dashed line").mark_point(filled=False, opacity=1, size=30).encode(shape))
    if "low" in spread:
        band = alt.Chart(alt.NamedData("line")).mark_area(opacity=0.16)
        drawn.append(band.encode(x, alt.Y("low:Q", title=titles[1]), alt.Y2("high"), colour))
    if "line" in layers:
        fully = [*tips, *(alt.Tooltip(f"{name}:Q", format=".3~f") for name in spread)]
        drawn.append(of("line").mark_line(strokeWidth=2.5).encode(tooltip=fully))
        dots = of("line" if dotted else "marks").mark_point(filled=True, opacity=1, size=60)
        drawn.append(dots.encode(shape, tooltip=fully))
        label = alt.Chart(alt.NamedData("labels")).encode(x, y)
        drawn.append(label.mark_point(filled=True, opacity=1, xOffset=16).encode(colour, shape))
        name = label.mark_text(align="left", dx=24, fontSize=13, color="currentColor", limit=110)
        drawn.append(name.encode(text="series:N"))
    if "limit" in layers:
        drawn.append(_rule(x, limit_is_early))
    if "your input" in layers:
        diamonds = of("your input").mark_point(
            shape="diamond", size=220, filled=True, opacity=1, stroke=style.HIGHLIGHT, strokeWidth=2
        )
        drawn.append(diamonds)
    return alt.LayerChart(layer=drawn)


def _ends(points: Sequence[Point]) -> list[Point]:
    """Give the last point of each series."""
    return list({one["series"]: one for one in sorted(points, key=lambda one: one["x"])}.values())


def _marks(points: Sequence[Point]) -> list[Point]:
    """Give a few points along each series, whose shapes tell the lines apart without colour."""
    by_series: dict[str, list[Point]] = {}
    for point in sorted(points, key=lambda one: -one["x"]):
        by_series.setdefault(point["series"], []).append(point)
    return [one for some in by_series.values() for one in some[:: max(len(some) // MARKS, 1)]]


def _labels(ends: Sequence[Point], heights: Sequence[float], pixels: int, log: bool) -> list[Point]:
    """Place a label by each of ``ends``, clear of the others on an axis of ``heights``."""
    onto, back = (np.log, np.exp) if log else (np.asarray, np.asarray)
    ends, span = sorted(ends, key=lambda end: end["y"]), onto(heights)
    gap = (np.ptp(span) or 1) * LABEL_PIXELS / pixels
    steps = gap * np.arange(len(ends))
    pushed_up = np.maximum.accumulate(onto([end["y"] for end in ends]) - steps)
    places = np.minimum(pushed_up, span.max() - steps[-1]) + steps
    right = max(end["x"] for end in ends)
    return [
        {"series": end["series"], "x": right, "y": float(y)}
        for end, y in zip(ends, back(places), strict=True)
    ]


def has_a_line(points: Sequence[Point]) -> bool:
    """Tell whether any series has two places on the x axis. Lone dots are better said in words."""
    return len({(one["series"], one["x"]) for one in points}) > len(_ends(points))


def lines(
    points: Sequence[Point],
    colours: Mapping[str, str],
    titles: tuple[str, str],
    height: int,
    *,
    own: Sequence[Point] = (),
    limit: tuple[float, str] | None = None,
    domain: tuple[float, float] | None = None,
    log: bool = False,
    reach: float | None = None,
) -> Figure:
    """Draw a named line for each series. ``own`` points are diamonds, and ``limit`` a rule.

    ``domain`` fixes the y axis, and ``reach`` the end of the x axis.
    """
    curves = {
        "line": [point for point in points if not point.get("baseline")],
        "dashed line": [point for point in points if point.get("baseline")],
        "your input": own,
    }
    rule = [{"x": limit[0], "label": limit[1]}] if limit else []
    data = {name: some for name, some in {**curves, "limit": rule}.items() if some}
    spread = tuple(name for name in ("low", "high", "count") if any(name in one for one in points))
    end = reach or max((point["x"] for point in points), default=0)
    ends = _ends(curves["line"])
    heights = domain or [*([] if log else [0]), *(point["y"] for point in [*points, *own])]
    labels = _labels(ends, heights, height - 50, log) if ends else []
    spec = _lines(
        data | {"marks": _marks(curves["line"]), "labels": labels},
        layers=tuple(data),
        colours=tuple(colours.items()),
        titles=titles,
        spread=spread,
        domain=domain,
        reach=reach,
        log=log,
        dotted=len(curves["line"]) <= MOST_DOTS * len(colours),
        limit_is_early=bool(limit and limit[0] < end / 4),
    )

    def numbers(_: object) -> Iterator[CsvRow]:
        for kind, some in curves.items():
            for point in some:
                named = {"series": point["series"], "drawn as": kind}
                named |= {titles[0]: point["x"], titles[1]: point["y"]}
                yield named | {name: point.get(name) for name in spread}

    return Figure("curves", {"spec": spec}, numbers, f"{titles[1]}, by {titles[0]}", height)


def _label_offsets(points: Array, pixels: int) -> Array:
    """Place the label of each of ``points`` [n, 2] on the side that is clearest of the others."""
    on_screen = points / np.maximum(np.ptp(points, axis=0), 1e-9) * [pixels, -pixels]
    angles = np.arange(8) * np.pi / 4
    sides = 16 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    taken = on_screen
    for point in on_screen:
        clearance = np.linalg.norm((point + sides)[:, None] - taken, axis=-1).min(axis=1)
        taken = np.vstack([taken, point + sides[clearance.round().argmax()]])
    return taken[len(points) :] - on_screen


@template
def _scatter(*, unit: str) -> alt.LayerChart:
    placed = alt.Chart(alt.NamedData("points")).encode(
        alt.X("x:Q", title="first principal component").scale(padding=22),
        alt.Y("y:Q", title="second principal component").scale(padding=22),
        tooltip=["number:Q", "text:N", alt.Tooltip("length:Q", title=unit)],
    )
    dots = placed.mark_circle(size=170, opacity=0.9, stroke=style.BASELINE).encode(
        alt.Color("length:Q", title=unit).scale(range=list(style.WEIGHT_COLOURS))
    )
    labels = placed.mark_text(
        fontSize=14,
        fontWeight="bold",
        color="currentColor",
        dx=alt.expr("datum.dx"),
        dy=alt.expr("datum.dy"),
    )
    return dots + labels.encode(text="number:Q")


def scatter(points: Sequence[Point], unit: str, height: int) -> Figure:
    """Draw numbered points (x, y, number, text, length), coloured by length."""
    offsets = _label_offsets(np.array([(one["x"], one["y"]) for one in points]), height - 100)
    placed = [
        {**one, "dx": dx, "dy": dy} for one, (dx, dy) in zip(points, offsets.tolist(), strict=True)
    ]
    data = {"spec": _scatter({"points": placed}, unit=unit)}
    return Figure("curves", data, lambda _: points, "The first two principal components", height)
