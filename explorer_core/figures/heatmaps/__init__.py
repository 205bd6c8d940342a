"""Zoomable Plotly heatmaps and curves with tokens on their axes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import cycle
from typing import Any

import numpy as np
from plotly.graph_objects import Figure as PlotlyFigure
from plotly.offline import get_plotlyjs_version

from explorer_core.figures import style
from explorer_core.figures.figure import CsvRow, Figure, Spec, cell_records
from explorer_core.text.tokenizer import END_LABEL, START_LABEL
from explorer_core.text.words import shortened, visible
from explorer_core.trace import Array

AXES = {
    "cross": ("output token being written", "source token"),
    "encoder": ("source token (query)", "source token (key)"),
    "decoder": ("output token being written", "token already read"),
}
PLOTLY = f"plotly-{get_plotlyjs_version()}.min.js"  # its address, beside the app's pages
WINDOW = 40  # tokens in view at first; a longer axis pans
LEAST_TYPE = 12  # pixels
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "x", "triangle-down", "star")
MOST_HOVERED = 2500  # cells up to which each can carry a tooltip of its own
MOST_NUMBERS = 110  # cells up to which each shows its value


def plain(text: str, longest: int = 16) -> str:
    """Shorten and escape a label, in which Plotly would read tags, entities, %{...} and TeX."""
    short = shortened(text, longest)
    return escape(short, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def _names(indices: Iterable[int]) -> list[str]:
    return [str(index) for index in indices]


def token_axis(
    labels: Sequence[str], title: str, room: float, around: int = 0, rows: bool = False
) -> Spec:
    """Build an axis of positions, whose labels are only aliases, so equal tokens never merge.

    ``room`` is about how many pixels the axis has.
    """
    widths = sorted(len(visible(label)) for label in labels)
    by_character = widths[-3:-2] == [1] or widths[-2:-1] == [1]
    shown = min(len(labels), WINDOW, int(room / (9 if by_character and not rows else 12.5)))
    first = min(
        around - around % shown, len(labels) - shown
    )  # by pages, so that a click seldom moves it
    span = [first - 0.5, first + shown - 0.5]
    aliases = [visible(label) for label in labels]
    if by_character and not rows:
        for special, sign in ((START_LABEL, "⊢"), (END_LABEL, "⊣")):
            if special in aliases:
                aliases[aliases.index(special)] = sign
                title = title and f"{title} ({sign} is the {special[1:-1]})"
    if title and shown < len(labels):
        title += f"<br>{shown} of {len(labels)}: drag for more"
    fitting = int(room / shown * (1.25 if by_character and not rows else 0.95))
    fits_level = by_character or 7.5 * widths[-1] * shown < room
    axis = {
        "type": "category",
        "labelalias": {str(i): plain(alias, 30 if rows else 16) for i, alias in enumerate(aliases)},
        "title": {"text": title, "standoff": 4, "font": {"size": 13}},
        "range": span[::-1] if rows else span,
        "tickfont": {"size": min(14, max(fitting, LEAST_TYPE))},
        "tickangle": 0 if rows or fits_level else -90,
        "automargin": True,
        "ticks": "",
        "ticklabelstandoff": 2,
        "showgrid": False,
    }
    return axis | ({"dtick": 1} if shown == len(labels) else {"nticks": shown + 5})


def colour_scale(colours: Sequence[str]) -> list[tuple[float, str]]:
    return [(index / (len(colours) - 1), colour) for index, colour in enumerate(colours)]


def cells(values: Array, low: float, high: float, hover: str) -> Spec:
    return {
        "type": "heatmap",
        "z": np.ascontiguousarray(values, np.float32),
        "x": _names(range(values.shape[1])),
        "y": _names(range(values.shape[0])),
        "zmin": low,
        "zmax": high,
        "colorscale": colour_scale(style.SIGNED_COLOURS if low < 0 else style.WEIGHT_COLOURS),
        "hovertemplate": f"{hover}<extra></extra>",
    }


def curve(
    values: Mapping[int, Any], name: str, colour: str, width: float, dashed: bool = False
) -> Spec:
    """Build a line through ``values``, by position on a token axis."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": plain(name, 60),
        "x": _names(values),
        "y": list(map(float, values.values())),
        "line": {"color": colour, "width": width, "dash": "dot" if dashed else "solid"},
        "hovertemplate": "%{y:.3f}",
    }


def box(columns: Sequence[float], rows: Sequence[float], **line: object) -> Spec:
    """Build an outline around the cells from the first index up to the second."""
    corners = zip(("x0", "x1", "y0", "y1"), (*columns, *rows), strict=True)
    return {"type": "rect", "line": line} | {name: index - 0.5 for name, index in corners}


def _least_width(layout: Spec) -> int:
    """Find the width below which column labels would collide, so that a small screen scrolls."""
    across = [axis for name, axis in layout.items() if name.startswith("xaxis")]
    columns = 0.0
    for axis in (axis for axis in across if "labelalias" in axis):
        size, longest = axis["tickfont"]["size"], max(map(len, axis["labelalias"].values()))
        each = size if axis["tickangle"] else 0.55 * size * longest + 2
        columns += each * (axis["range"][1] - axis["range"][0])
    return round(columns + 140)


def _figure(
    data: list[Spec], layout: Spec, height: int, numbers: Callable[[], Iterable[CsvRow]], about: str
) -> Figure:
    axes = [axis for axis in layout.values() if isinstance(axis, dict) and "labelalias" in axis]
    windowed = any("dtick" not in axis for axis in axes)
    common = {
        "height": height,
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4, "pad": 0},
        "showlegend": False,
        "hoverlabel": {"font": {"size": 15}},
        "template": {},
        "dragmode": "pan" if windowed else "zoom",
    }
    layout = layout | {"meta": layout.get("meta", {}) | {"leastWidth": _least_width(layout)}}
    # Validating a long axis's aliases takes longer than everything else on a page.
    plot = PlotlyFigure({"data": data, "layout": common | layout}, _validate=False)
    drawn = {"figure": json.loads(plot.to_json(validate=False)), "library": PLOTLY}
    return Figure("plot", drawn, lambda _: numbers(), about, height)


def token_map(
    values: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    titles: tuple[str, str],
    size: tuple[int, int],
    *,
    quantity: str = "weight",
    limits: tuple[float, float] = (0, 1),
    picked: tuple[int, int] | None = None,
    fields: Sequence[Mapping[str, Any]] = (),
    label_room: int = 0,
    numbered: bool = True,
    hovered: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Figure:
    """Draw ``values`` [row, column], with the axes' ``titles``, at about ``size`` (width, height).

    ``hovered`` holds fuller names of the rows and the columns, for the tooltip.
    """
    width, height = size[0] - label_room, size[1]
    row, column = picked or (0, 0)
    trace = cells(values, *limits, f"%{{y}} ← %{{x}}<br>{quantity} %{{z:.4f}}")
    if hovered and values.size <= MOST_HOVERED:
        ys, xs = ([plain(name, 70) for name in names] for names in hovered)
        between = "<br>" if max(map(len, ys + xs)) > 30 else " ← "
        trace["customdata"] = [[f"{y}{between}{x}" for x in xs] for y in ys]
        trace["hovertemplate"] = f"%{{customdata}}<br>{quantity} %{{z:.4f}}<extra></extra>"
    title = {"text": quantity, "side": "right", "font": {"size": 13}}
    trace["colorbar"] = {"thickness": 10, "outlinewidth": 0, "title": title, "xpad": 4}
    if numbered and values.size <= MOST_NUMBERS and (width - 140) / len(columns) > 33:
        trace |= {"texttemplate": "%{z:.2f}", "textfont": {"size": 13}}
    line = "#222" if limits[0] < 0 else "#fff"
    shapes = [box(f["columns"], f["rows"], color=line, width=1.5, dash="dot") for f in fields]
    if picked:
        shapes.append(box((column, column + 1), (row, row + 1), color=style.HIGHLIGHT, width=3))
    layout = {
        "xaxis": token_axis(columns, titles[1], width - 140, column),
        "yaxis": token_axis(rows, titles[0], height - 80, row, rows=True),
        "shapes": shapes,
        "meta": {"picked": picked, "size": values.shape},  # for the arrow keys
        "margin": {"l": 4, "r": 4, "t": 26, "b": 4, "pad": 0},  # or the toolbar would cover cells
    }
    # A copy, since a view of one head would keep all the others alive for as long as the chart is.
    numbers = partial(cell_records, rows, columns, {quantity: values.copy()})
    return _figure([trace], layout, height, numbers, f"{quantity}, by {titles[0]} and {titles[1]}")


def token_maps(
    maps: Mapping[str, Array], rows: Sequence[str], columns: Sequence[str], quantity: str
) -> Figure:
    """Draw some [output token, source token] maps of shares side by side, each under its name."""
    width, height, data = 1000 // len(maps), min(170 + 24 * len(rows), 560), []
    layout = {"yaxis": token_axis(rows, AXES["cross"][0], height - 80, rows=True)}
    for index, (name, values) in enumerate(maps.items()):
        number = str(index + 1) if index else ""
        span = [index / len(maps), (index + 0.95) / len(maps)]
        layout[f"xaxis{number}"] = token_axis(columns, name, width - 100) | {"domain": span}
        trace = cells(values, 0, 1, f"%{{y}} ← %{{x}}<br>{quantity} %{{z:.4f}}")
        bar = {"thickness": 10, "outlinewidth": 0, "title": {"text": quantity, "side": "right"}}
        data.append(trace | {"xaxis": f"x{number}", "showscale": not index, "colorbar": bar})
    layout["margin"] = {"l": 4, "r": 4, "t": 26, "b": 4, "pad": 0}
    numbers = partial(cell_records, rows, columns, maps)
    return _figure(data, layout, height, numbers, f"{quantity} of each source token")


def mask(allowed: Array, titles: tuple[str, str], colour: str, height: int) -> Figure:
    """Draw ``allowed`` [query, key], with each 1 in ``colour``. ``titles`` name the sequences."""
    trace = cells(allowed, 0, 1, "query %{y}, key %{x}: %{z}") | {"showscale": False}
    trace |= {"xgap": 1, "ygap": 1, "colorscale": colour_scale([style.WEIGHT_COLOURS[0], colour])}
    axis = {"type": "category", "showticklabels": False, "showgrid": False, "fixedrange": True}
    axis |= {"constrain": "domain", "automargin": True}
    layout = {
        "xaxis": axis | {"title": {"text": f"keys: {titles[1]}", "font": {"size": 13}}},
        "yaxis": axis
        | {
            "title": {"text": f"queries: {titles[0]}", "font": {"size": 13}},
            "autorange": "reversed",
            "scaleanchor": "x",
        },
    }
    rows, columns = (_names(range(size)) for size in allowed.shape)
    numbers = partial(cell_records, rows, columns, {"allowed": allowed})
    return _figure([trace], layout, height, numbers, "The keys that each query may see")


def token_curves(
    curves: Mapping[str, tuple[Mapping[int, float], str, bool]],
    tokens: Sequence[str],
    titles: tuple[str, str],
    height: int,
) -> Figure:
    """Draw ``curves``: name -> values by position, a colour, and whether the line is dashed."""
    data = [
        curve(values, name, colour, 3, dashed) | {"marker": {"size": 9, "symbol": symbol}}
        for (name, (values, colour, dashed)), symbol in zip(curves.items(), cycle(_SYMBOLS))
    ]
    every = {"categoryorder": "array", "categoryarray": _names(range(len(tokens)))}
    layout = {
        "xaxis": token_axis(tokens, titles[0], 1100) | every,
        "yaxis": {"title": {"text": titles[1]}, "automargin": True},
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "font": {"size": 14}},
        "hovermode": "x unified",
    }
    records = [
        {"curve": name, "position": at, titles[0]: tokens[at], titles[1]: value}
        for name, (values, *_) in curves.items()
        for at, value in values.items()
    ]
    return _figure(data, layout, height, lambda: records, f"{titles[1]}, by {titles[0]}")
