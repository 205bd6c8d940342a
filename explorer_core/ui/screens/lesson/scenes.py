"""Compute a lesson's picture: one that is made for lessons, or any figure of any page."""

from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from explorer_core.course.lesson import Picture, Scene
from explorer_core.errors import InputError
from explorer_core.figures.figure import Figure
from explorer_core.models.model import Model
from explorer_core.ui import frame
from explorer_core.ui.glue import offstage
from explorer_core.ui.screens.lesson.pictures import PICTURES
from explorer_core.ui.screens.lesson.settings import Settings
from explorer_core.ui.state import actions, hosting, library, links, results, visitor
from explorer_core.ui.state.actions import State, View
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Page, Site
from explorer_core.ui.state.visitor import Visitor

_PERSONAL_PAGES = ("lesson", "homework")
_AT_THEIR_DEFAULTS = ("beam", "penalty", "prefix", "tokens", "edit", "tab")  # no link writes these


def page_of(site: Site, picture: Picture) -> Page:
    pages = {name: page for name, page in site.pages.items() if name not in _PERSONAL_PAGES}
    if page := pages.get(picture.page or site.home.name):
        return page
    raise InputError(f"No page “/{picture.page[:30]}” has figures. Try: {', '.join(pages)}.")


def page_link(site: Site, picture: Picture) -> links.Link:
    """Leave out of a picture's link what only its figure reads, and its page would refuse."""
    link = picture.link
    if picture.figure not in PICTURES:
        return link
    linked = site.linked(page_of(site, picture).tab(link.get("tab", [""])[-1]))
    # Any figure's settings, since a preset that picks another figure keeps the first one's.
    of_figures = (name for kind in PICTURES.values() for name in kind.settings)
    foreign = {*of_figures, *(choice.name for choice in site.choices.values())} - linked.keys()
    return {name: values for name, values in link.items() if name not in foreign}


def _stand_in(site: Site, picture: Picture) -> Visitor:
    """Follow the link as a visitor would. What would be a notice to them is an error here."""
    page, offers, link = page_of(site, picture), library.available()[0], page_link(site, picture)
    if (name := link.get("model", [""])[-1]) and name not in offers:
        raise InputError(f"The model “{name[:40]}” is not here. Try: {', '.join(offers)}.")
    state = links.follow(State(View("", "")), offers, link, site, page.name)
    state = actions.without_misfits(state, offers)
    if state.messages:
        raise InputError(" ".join(state.messages))
    known = {*links.write(state, site, page.name), *_AT_THEIR_DEFAULTS}
    if unknown := link.keys() - known:
        raise InputError(f"This figure's link has no setting “{min(unknown)[:30]}”.")
    return Visitor(site, state, page.name, linked=frozenset(state.choices))


def _run(stand_in: Visitor) -> Run:
    asked = stand_in.state.view
    model = library.model(asked.model)
    return Run(model, library.family(model), asked, results.trace(model, asked))


def draw_tab(stand_in: Visitor, run: Run) -> None:
    frame.set_current(run)
    stand_in.tab.draw()


@results.shared(32, keyed=2)
def _of_page(picture: Picture, _model: Model, stand_in: Visitor) -> Figure:
    """Run the link's tab for its figure. The model is in the key, since a folder may change."""
    found = offstage.of_page(stand_in, partial(draw_tab, stand_in, _run(stand_in)), picture.figure)
    if stand_in.state.messages:
        raise InputError(" ".join(stand_in.state.messages))
    figures = {name.lower(): figure for name, figure in found.items()}
    if picture.figure in figures:
        return figures[picture.figure]
    names = list(dict.fromkeys([*figures, *PICTURES]))
    offered = ", ".join(get_close_matches(picture.figure, names) or names)
    raise InputError(f"This link has no figure “{picture.figure[:30]}”. Try: {offered}.")


@hosting.as_if_shared()
def draw(site: Site, picture: Picture) -> Scene:
    """Compute ``picture``. Raises InputError on a bad link or an unknown figure."""
    stand_in = _stand_in(site, picture)
    run = _run(stand_in)
    if kind := PICTURES.get(picture.figure):
        with visitor.acting_as(stand_in):
            scene = kind.draw(run, Settings(picture.link))
        figure = replace(scene.figure, name=picture.figure, changes=run.changes)
        scene = replace(scene, figure=figure)
    else:
        figure = _of_page(picture, run.model, stand_in)
        edited = f" Edited: {figure.changes}." if figure.changes else ""
        scene = Scene(figure, f"{figure.description.rstrip('.')}.{edited}")
    return replace(scene, notices=run.trace.notices)
