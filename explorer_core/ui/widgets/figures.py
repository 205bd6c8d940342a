"""Every chart goes on a page through here, and so can be downloaded and go full screen."""

import json
from collections.abc import Callable

import streamlit as st
from plotly.graph_objects import Figure

from explorer_core.figures.figure import Chart
from explorer_core.ui.glue import assets, components

OnCell = Callable[[int, int], object]


def _plotly(figure: Figure, name: str, description: str, on_cell: OnCell | None) -> None:
    drawn = json.loads(figure.to_json(validate=False))
    data = {
        "figure": drawn,
        "description": description,
        "clickable": bool(on_cell),
        "script": assets.PLOTLY,
    }
    components.mount("plot", f"chart-{name}", data, cell=lambda at: on_cell and on_cell(*at))


def show(
    chart: Chart,
    name: str,
    description: str,
    on_cell: OnCell | None = None,
    height: int = 130,
    changes: str = "",
) -> None:
    """``name`` names the files. ``on_cell`` gets the row and column of a click on a heatmap.

    ``height`` is a diagram's; other charts know their own. ``changes`` are the drawn run's.
    """
    figure = chart.figure
    with st.container(key=f"plot-{name}", gap=None):
        if isinstance(figure, Figure):
            _plotly(figure, name, description, on_cell)
        elif isinstance(figure, str):
            st.graphviz_chart(figure, width="stretch", height=height)
        else:
            st.vega_lite_chart(spec=figure, width="stretch", alt=description)
        data = {"name": name, "title": description, "changes": changes}
        components.mount("figure", f"tools-{name}", data, lambda _: chart.numbers())
