import altair as alt
import pytest

from explorer_core.figures import curves

POINTS = [
    {"series": "a", "x": 1, "y": 0.5, "low": 0.4, "high": 0.6},
    {"series": "a", "x": 2, "y": 0.7, "baseline": True},
]
SPOTS = [{"x": n, "y": -n, "number": n, "text": "a", "length": 3} for n in range(3)]


def lines(points, **options):
    return curves.lines(points, {"a": "#123456"}, ("across", "up"), 200, **options)


@pytest.mark.parametrize(
    "chart",
    [
        lambda: lines(POINTS, own=POINTS[:1], limit=(1, "here"), domain=(0, 1), reach=9),
        lambda: lines(POINTS[1:], log=True),
        lambda: curves.scatter(SPOTS, "words", 300),
    ],
)
def test_a_chart_fits_the_vega_lite_schema(chart):
    alt.LayerChart.validate(chart().data["spec"])


def test_new_data_goes_into_the_chart_that_was_built_before(monkeypatch):
    first = lines(POINTS[:1]).data["spec"]
    first["layer"].clear()
    monkeypatch.setattr(alt.LayerChart, "to_dict", lambda *_, **__: pytest.fail("built again"))
    second = lines([POINTS[0] | {"y": 0.9}]).data["spec"]
    assert second["layer"] and second["datasets"]["line"][0]["y"] == 0.9
