"""Altair charts of a quantity against length, position or training time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from explorer_core.charts import style
from explorer_core.charts.chart import Chart, Record
from explorer_core.trace import Array

Point = Mapping[str, Any]  # series, x, y; and low and high, for a band; or baseline, to be dashed
MOST_DOTS = 50


def _styled(chart: Any, height: int) -> alt.LayerChart:
    return (
        chart.properties(height=height, padding={"left": 2, "right": 8, "top": 4, "bottom": 0})
        .configure_axis(labelFontSize=13, titleFontSize=13, titlePadding=5)
        .configure_legend(labelFontSize=13, padding=0, offset=4, labelLimit=260)
    )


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
    y_scale = alt.Scale(domain=domain or alt.Undefined, type="log" if log else "linear")
    y_axis = alt.Axis(tickCount=5, format=".0e" if log else alt.Undefined)
    x_scale = alt.Scale(domain=(0, reach)) if reach else alt.Undefined
    x = alt.X("x:Q", title=titles[0], scale=x_scale, axis=alt.Axis(tickCount=8, grid=False))
    y = alt.Y("y:Q", title=titles[1], scale=y_scale, axis=y_axis)
    colour = alt.Color(
        "series:N",
        scale=alt.Scale(domain=list(colours), range=list(colours.values())),
        legend=alt.Legend(orient="top", title=None, symbolOpacity=1) if legend else None,
    )
    table = pd.DataFrame(points)
    tips = [
        alt.Tooltip("series:N", title="curve"),
        alt.Tooltip("x:Q", title=titles[0], format=".3~f"),
    ]
    tips.append(alt.Tooltip("y:Q", title=titles[1], format=".2e" if log else ".3~f"))
    spread = [name for name in ("low", "high", "count") if name in table]
    extra = [alt.Tooltip(f"{name}:Q", format=".3~f") for name in spread]
    baseline = table.pop("baseline").notna() if "baseline" in table else table["x"].isna()
    base = alt.Chart(table[~baseline]).encode(x=x, color=colour)
    layers = [
        base.mark_line(point=len(table) <= MOST_DOTS * len(colours), strokeWidth=2.5).encode(
            y=y, tooltip=tips + extra
        )
    ]
    if "low" in table:
        band = base.mark_area(opacity=0.16).encode(y=alt.Y("low:Q", title=titles[1]), y2="high:Q")
        layers.insert(0, band)
    if baseline.any():
        dashed = alt.Chart(table[baseline]).mark_line(strokeDash=[5, 4], strokeWidth=1.5)
        layers.insert(0, dashed.encode(x=x, y=y, color=colour, tooltip=tips))
    if limit:
        rule = alt.Chart(pd.DataFrame([{"x": limit[0], "label": limit[1]}])).encode(x=x)
        layers.append(rule.mark_rule(strokeDash=[4, 4], color=style.BASELINE))
        early = limit[0] < 0.25 * (reach or table["x"].max())
        label = rule.mark_text(
            align="left" if early else "right",
            dx=5 if early else -5,
            dy=-8,
            fontSize=13,
            color=style.BASELINE,
        )
        layers.append(label.encode(text="label:N", y=alt.value(alt.ExprRef("0.6 * height"))))
    if own:
        marks = alt.Chart(pd.DataFrame(own)).mark_point(
            shape="diamond", size=220, filled=True, opacity=1, stroke=style.HIGHLIGHT, strokeWidth=2
        )
        layers.append(marks.encode(x=x, y=y, color=colour, tooltip=tips))

    def numbers() -> Iterator[Record]:
        for kind, some in (("line", points), ("your input", own)):
            for point in some:
                drawn = "dashed line" if point.get("baseline") else kind
                named = {"series": point["series"], "drawn as": drawn}
                named |= {titles[0]: point["x"], titles[1]: point["y"]}
                yield named | {name: point.get(name) for name in spread}

    return Chart(_styled(alt.layer(*layers), height), numbers)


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
    table = pd.DataFrame(points)
    table[["dx", "dy"]] = _label_offsets(table[["x", "y"]].to_numpy(), height - 100)
    base = alt.Chart(table).encode(
        x=alt.X("x:Q", title="first principal component", scale=alt.Scale(padding=22)),
        y=alt.Y("y:Q", title="second principal component", scale=alt.Scale(padding=22)),
        tooltip=["number:Q", "text:N", alt.Tooltip("length:Q", title=unit)],
    )
    colour = alt.Color("length:Q", title=unit, scale=alt.Scale(range=list(style.WEIGHT_COLOURS)))
    dots = base.mark_circle(size=170, opacity=0.9, stroke=style.BASELINE).encode(color=colour)
    offsets: dict[str, Any] = {"dx": alt.ExprRef("datum.dx"), "dy": alt.ExprRef("datum.dy")}
    numbers = base.mark_text(fontSize=14, fontWeight="bold", color=style.BASELINE, **offsets)
    return Chart(_styled(dots + numbers.encode(text="number:Q"), height), lambda: points)
