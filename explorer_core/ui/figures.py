"""Every chart goes on a page through here, and so gets its download buttons."""

from collections.abc import Callable

import streamlit as st
from plotly.graph_objects import Figure

from explorer_core.charts.chart import Chart
from explorer_core.ui import components

_PLOTLY = {
    "displaylogo": False,
    "modeBarButtons": [["zoom2d", "pan2d", "zoomOut2d", "autoScale2d"]],
    "showTips": False,
}


def show(
    chart: Chart,
    name: str,
    description: str,
    on_cell: Callable[[int, int], object] | None = None,
    height: int = 130,
) -> None:
    """``name`` names the files. ``on_cell`` gets the row and column of a click on a heatmap.

    ``height`` is a diagram's; other charts know their own.
    """
    figure = chart.figure
    with st.container(key=f"plot-{name}", gap=None):
        if isinstance(figure, Figure):
            st.plotly_chart(
                figure,
                key=f"chart-{name}",
                config=_PLOTLY,
                alt=description,
                height=figure.layout.height,
            )
        elif isinstance(figure, str):
            st.graphviz_chart(figure, width="stretch", height=height)
        else:
            st.vega_lite_chart(spec=figure, width="stretch", alt=description)
        components.mount(
            "figure",
            f"tools-{name}",
            {"name": name, "clickable": bool(on_cell)},
            lambda _: chart.numbers(),
            cell=lambda at: on_cell and on_cell(*at),
        )
