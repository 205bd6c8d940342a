"""What stands above every page: the shared input, the choice of model, and any active edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer_core.catalog.hub.store import NotDownloaded
from explorer_core.errors import InputError, for_visitors
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.frame import bar, edit_bar, editor, languages, picker
from explorer_core.ui.glue import address, components
from explorer_core.ui.markup import Html
from explorer_core.ui.state import actions, findings, hosting, library, view
from explorer_core.ui.state.library import Offer
from explorer_core.ui.state.run import Run, decode_live
from explorer_core.ui.state.site import Page, Site
from explorer_core.ui.state.visitor import Visitor
from explorer_core.ui.widgets import downloads

_HERE = Path(__file__).parent
_SHEETS = (path.read_text("utf-8") for path in sorted(_HERE.parent.glob("*/*.css")))
_STYLE = " ".join("".join(_SHEETS).split())  # Streamlit tidies every line, on every run
_LOGO = (_HERE / "logo.svg").read_text("utf-8")
_TOO_LONG = "This input is too long for a link, so the address bar holds only the model."
# Not in the session's state, which would keep the trace for as long as it keeps the session.
_current: ContextVar[tuple[Model, Run | None]] = ContextVar("current")


def show(site: Site, page: Page) -> None:
    st.html(f"<style>{_STYLE}</style>")
    st.logo(_LOGO)
    offers, damaged = library.available()
    if not offers:
        markup.notices(damaged, "problem")
        st.stop()
    with st.container(key="unseen"):
        visitor = address.catch_up(site, page.name, offers)
        notes = [] if address.publish(visitor) else [_TOO_LONG]
        if not hosting.is_host():
            components.mount("ballot", "ballot", {})
    st.html(markup.meanings())
    offers, _ = library.available()  # an action may have added a model
    offer = offers[view.get().model]
    if page.purpose:
        bar.show(site, page, offers)
    if visitor.wanted_page:
        st.stop()
    # Always there, so that the page below keeps its place and its state.
    spoken, editing, cards, writing = st.container(), st.container(), st.container(), st.empty()
    st.session_state["cards"], st.session_state["notice area"] = cards, st.container()
    if not page.purpose:
        _tell(visitor, notes)
        return
    try:
        model = _open(offer, writing)
    except InputError as error:
        _tell(visitor, notes)
        _names_for_cards(page is site.home, offer)
        report(error)
        st.stop()
    run = _decode(visitor, model, [*notes, *damaged], writing)
    with spoken:
        languages.show(model)
    with editing:
        editor.show(model, view.get(), run.trace if run else None)
    if run is None:
        _names_for_cards(page is site.home, offer)
    _current.set((model, run))
    findings.report_damage(model)


def _tell(visitor: Visitor, notes: list[str], above: str = "") -> None:
    """One component that is always there, so that nothing moves the page under a pressed button."""
    notices = markup.notice_box([*visitor.state.messages, *notes])
    with view.notice_area():
        components.live("status", Html(above + notices), **edit_bar.HANDLERS)
    visitor.told = True


def _names_for_cards(is_home: bool, offer: Offer) -> None:
    """With no outputs to show, the first page still has to offer the other models."""
    if is_home:
        with cards_area():
            components.live("cards", picker.names(offer), model=view.choose_model)


def cards_area() -> DeltaGenerator:
    return st.session_state["cards"]


def _open(offer: Offer, place: DeltaGenerator) -> Model:
    if offer.model:
        return offer.model
    with place, st.spinner(f"Opening {markup.literal(offer.name)}."):
        model = offer.open()
    now = view.get()
    if now != now.untouched() or any(now.languages):  # they may have waited for a download
        view.act(actions.without_misfits, {offer.name: offer})
    return library.in_languages(model, view.get().languages)


def _decode(
    visitor: Visitor, model: Model, notes: list[str], writing: DeltaGenerator
) -> Run | None:
    now, problems, run = view.get(), [], None
    try:
        run = Run(model, library.family(model), now, decode_live(model, now, writing))
    except InputError as error:
        problems.append(str(error))
    edits = edit_bar.html(model, now, compare=run is not None) if now != now.untouched() else ""
    notes = [*notes, *(run.trace.notices if run else ())]
    _tell(visitor, notes, above=edits + markup.notice_box(problems, "problem"))
    return run


def report(error: InputError) -> None:
    if isinstance(error, NotDownloaded):
        downloads.offer([error.name])
    else:
        markup.notices([for_visitors(error)], "problem")


@contextmanager
def messages_for_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        report(error)


def set_current(run: Run) -> None:
    """Give a tab its run, where it is drawn without the frame."""
    _current.set((run.model, run))


def chosen() -> tuple[Model, list[Model]]:
    """The chosen model and its family, whatever the input."""
    model, _ = _current.get()
    return model, library.family(model)


def current() -> Run:
    """The run to draw. With unusable input the frame has said why, and the page ends here."""
    _, run = _current.get()
    if run is None:
        st.stop()
    return run
