"""A recurrent cell's gates, as unit × token heatmaps and as one unit's curves."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from explorer_core.charts import heatmaps, style
from explorer_core.charts.chart import Chart, Spec, cell_records
from explorer_core.models.captions.cells import Gate
from explorer_core.trace import Array

_CURVES = ("#e69f00", "#2b83d1", "#009e73", "#8268d6", "#d55e00")
_GAP = 0.035


def _colour(name: str, index: int) -> str:
    return style.HIGHLIGHT if name == "state" else _CURVES[index % len(_CURVES)]


def _edges(index: int, count: int) -> list[float]:
    width = (1 + _GAP) / count
    return [index * width, min((index + 1) * width - _GAP, 1.0)]


# Keys, legends and margins are written out here: Plotly's automatic ones double the drawing time.
def _note(text: str, x: float, size: int) -> Spec:
    return {
        "text": text, "align": "left", "font": {"size": size}, "showarrow": False,
        "xref": "paper", "x": x, "xanchor": "left", "yref": "paper", "y": 1, "yanchor": "bottom",
    }  # fmt: skip


def _key(limits: tuple[float, float], right: float) -> Spec:
    colours = style.SIGNED_COLOURS if limits[0] < 0 else style.WEIGHT_COLOURS[::2]
    ramp = "".join(f'<span style="color:{colour}">█</span>' for colour in colours)
    text = f"{limits[0]} {ramp} {limits[1]}".replace("-", "−")
    return _note(text, right, 11) | {"xanchor": "right"}


def _heading(name: str, gate: Gate, left: float) -> Spec:
    symbol = gate.formula.split()[0].rstrip("′")
    return _note(f"<b>{name} {symbol}</b><br>{gate.meaning}", left, 14)


def _label_room(tokens: Sequence[str]) -> int:
    return 22 if all(len(token) == 1 for token in tokens[:-1]) else 56


def _side_title(text: str, is_first: bool) -> Spec:
    return {"text": text if is_first else "", "standoff": 6, "font": {"size": 13}}


def gate_maps(
    gates: Mapping[str, Array],
    declared: Mapping[str, Gate],
    tokens: Sequence[str],
    order: Sequence[int],
    picked: tuple[int, int],
    titles: tuple[str, str],
) -> Chart:
    """Each gate [token, unit], in ``order``, under its mean. ``picked`` is a unit and a token."""
    data, shapes, headings = [], [], []
    narrow, room = len(gates) > 4, 1150 / len(gates) - 32
    below = _label_room(tokens) + 36
    layout: Spec = {"margin": {"l": 58, "r": 6, "t": 38, "b": below, "pad": 0}}
    row, token = order.index(picked[0]), picked[1]
    for index, (name, values) in enumerate(gates.items()):
        # Plotly numbers its axes "", "2", "3"...; the maps zoom together, and the means follow.
        own, above = str(index + 1) if index else "", str(len(gates) + index + 1)
        x, y, edges = f"x{own}", f"y{own}", _edges(index, len(gates))
        hover = f"unit %{{y}} at %{{x}}<br>{name} %{{z:.3f}}"
        limits = style.limits(values, signed=declared[name].bounds[0] < 0)
        cells = heatmaps.cells(values.T[list(order)], *limits, hover, order)
        mean = heatmaps.curve(dict(enumerate(values.mean(axis=1))), "mean", _colour(name, index), 2)
        data.append(cells | {"xaxis": x, "yaxis": y, "showscale": False})
        data.append(mean | {"mode": "lines", "xaxis": x, "yaxis": f"y{above}"})
        title = "" if narrow and index != len(gates) // 2 else titles[1]
        layout[f"xaxis{own}"] = heatmaps.token_axis(tokens, title, room, token) | {
            "domain": edges, "anchor": y, "matches": "x" if index else None, "automargin": False,
        }  # fmt: skip
        layout[f"yaxis{own}"] = {
            "type": "category", "domain": [0, 0.78], "anchor": x, "range": [len(order) - 0.5, -0.5],
            "matches": "y" if index else None, "tickvals": [], "showgrid": False,
            "title": _side_title(titles[0], not index),
        }  # fmt: skip
        layout[f"yaxis{above}"] = {
            "domain": [0.81, 0.99], "anchor": x, "nticks": 3, "tickfont": {"size": 11},
            "fixedrange": True, "zeroline": False,
            "title": _side_title("mean", not index),
        }  # fmt: skip
        headings.append(_heading(name, declared[name], edges[0]))
        headings.append(_key(limits, edges[1]) | {"yshift": 18})
        for area in (((0, len(tokens)), (row - 1, row + 2)), ((token, token + 1), (0, len(order)))):
            outline = heatmaps.box(*area, color=style.HIGHLIGHT, width=1.5)
            shapes.append(outline | {"xref": x, "yref": y})
    layout |= {"shapes": shapes, "annotations": headings}
    figure = heatmaps.figure(data, layout, 250 + below, least_width=185 * len(gates))
    return Chart(figure, partial(cell_records, tokens, [f"unit {u}" for u in sorted(order)], gates))


def unit_curves(
    curves: Mapping[str, Array], tokens: Sequence[str], token: int, title: str
) -> Chart:
    """One unit's gates [token] along the input."""
    data = [
        heatmaps.curve(
            dict(enumerate(values)), name, _colour(name, index), 3 if name == "state" else 1.5
        )
        | {"mode": "lines"}
        for index, (name, values) in enumerate(curves.items())
    ]
    high = style.limits(np.stack(list(curves.values())))[1]
    band = heatmaps.box((token, token + 1), (0.5 - 1.1 * high, 0.5 + 1.1 * high), width=0) | {
        "fillcolor": "rgba(136,136,136,0.2)"
    }
    legend = "<br>".join(
        f'<span style="color:{_colour(name, index)}">━</span> {name}'
        for index, name in enumerate(curves)
    )
    layout = {
        "xaxis": heatmaps.token_axis(tokens, "", 440, token) | {"automargin": False},
        "yaxis": {"range": [-1.1 * high, 1.1 * high], "dtick": high, "title": {"text": title}},
        "margin": {"l": 46, "r": 100, "t": 4, "b": _label_room(tokens), "pad": 0},
        "hovermode": "x unified",
        "shapes": [band],
        "annotations": [_note(legend, 1, 13) | {"yanchor": "top", "xshift": 6}],
    }
    columns = {name: values[:, None] for name, values in curves.items()}
    height = 150 if len(curves) <= 4 else 180
    return Chart(
        heatmaps.figure(data, layout, height), partial(cell_records, tokens, [title], columns)
    )
