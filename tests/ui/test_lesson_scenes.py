"""Any figure of any page can stand in a lesson."""

import pytest

import explorer_core as ex
from explorer_core.course.lesson import Picture
from explorer_core.ui.glue import offstage
from explorer_core.ui.lecture import draw
from explorer_core.ui.screens import SITE
from explorer_core.ui.screens.lesson import scenes
from explorer_core.ui.screens.lesson.pictures import PICTURES

WITHOUT_FIGURES = {"arithmetic", "score", "file"}  # the last two until a phrase, or an upload
TABS = [
    (page.name, tab.name)
    for page in SITE.pages.values()
    for tab in page.tabs
    if page.purpose and page is not SITE.home and tab.name not in WITHOUT_FIGURES
]


def figures_of(picture):
    stand_in = scenes._stand_in(SITE, picture)
    run = scenes._run(stand_in)
    return offstage.of_page(stand_in, lambda: scenes.draw_tab(stand_in, run), "")


@pytest.mark.parametrize(("page", "tab"), TABS)
def test_a_tabs_first_figure_is_found_by_its_name(page, tab):
    model = "date-gru" if page in ("gates", "context") else "date-transformer"
    query = (("model", model), ("text", "4 July 1776"), ("tab", tab))
    shown = figures_of(Picture("", page, query))
    assert shown and not shown.keys() & PICTURES.keys()
    name, figure = next(iter(shown.items()))
    found = draw(Picture(name.lower(), page, query)).figure
    assert (found.script, found.csv()) == (figure.script, figure.csv())


def test_a_pages_figure_follows_the_links_edits_and_choices(load):
    edit = "clamp side=encoder gate=update value=0.25"
    query = (("model", "date-gru"), ("text", "1 May 2000"), ("tab", "units"), ("edit", edit))
    scene = draw(Picture("gates", "gates", query))
    trace = ex.decode(
        load("date-gru"), "1 May 2000", edits=[ex.ClampGate("encoder", "update", 0.25)]
    )
    cells = list(scene.figure.numbers(None))
    assert {cell["update"] for cell in cells} == {0.25} and trace.edits[0] in scene.caption
    assert cells[-1]["state"] == pytest.approx(trace.encoder_gates["state"][0, -1, -1], abs=1e-3)
