"""What stands above every page: the shared input, its examples, and any active edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer_core.catalog.hub.store import NotDownloaded
from explorer_core.errors import InputError
from explorer_core.limits import MAX_BEAM
from explorer_core.models.model import Model
from explorer_core.ui import markup, widgets
from explorer_core.ui.frame import edit_bar, editor, sharing
from explorer_core.ui.state import library, view
from explorer_core.ui.state.library import Offer
from explorer_core.ui.state.run import Run, decode_live
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import downloads

WITH_OWN_INPUT = ("lesson", "families")
_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"
_LOGO = Path(__file__).with_name("logo.svg").read_text("utf-8")


def open_page(page: str, **changes: object) -> None:
    """From a callback: change the view, and go to that page on the next run."""
    view.change(**changes)
    st.session_state["to page"] = page


def wanted_page() -> str | None:
    return st.session_state.pop("to page", None)


def show(page: str) -> None:
    st.html(_STYLE)
    st.logo(_LOGO)
    offers, damaged = library.available()
    if not offers:
        markup.notices(damaged, "problem")
        st.stop()
    offer = offers[view.follow(offers, page).model]
    if page not in WITH_OWN_INPUT:
        _input_row(offers, offer)
        tools = st.container(horizontal=True, vertical_alignment="center")
        _examples(tools, offer, page)
    writing = st.empty()
    # Always there, so that the page below keeps its place and its state.
    st.session_state["notice area"] = st.container()
    with view.notice_area():
        if page in WITH_OWN_INPUT:
            view.publish()
            markup.notices(view.take_messages())
            return
        model = _open(offer)
        view.drop_misfits(model)
        view.publish()
        run = _decode(model, damaged, writing)
    if run:
        with tools:
            _decoding_options(run.view)
            editor.show(model, run.view, run.trace)
            sharing.downloads(run)
            sharing.copy_link()
    st.session_state["current"] = (model, run)


def _open(offer: Offer) -> Model:
    try:
        if offer.model:
            return offer.model
        with st.spinner(f"Opening {markup.literal(offer.name)}."):
            return offer.open()
    except InputError as error:
        view.publish()
        markup.notices(view.take_messages())
        report(error)
        st.stop()


def _decode(model: Model, damaged: list[str], writing: DeltaGenerator) -> Run | None:
    now, problems, run = view.get(), [], None
    try:
        run = Run(model, library.family(model), now, decode_live(model, now, writing))
    except InputError as error:
        problems.append(str(error))
    markup.notices([*view.take_messages(), *damaged, *(run.trace.notices if run else ())])
    markup.notices(problems, "problem")
    if now != now.untouched():
        edit_bar.show(model, now, compare=run is not None)
    return run


def report(error: InputError) -> None:
    if isinstance(error, NotDownloaded):
        downloads.offer([error.name])
    else:
        markup.notices([str(error)], "problem")


@contextmanager
def messages_for_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        report(error)


def chosen() -> tuple[Model, list[Model]]:
    """The chosen model and its family, whatever the input."""
    model, _ = st.session_state["current"]
    return model, library.family(model)


def current() -> Run:
    """The run to draw. With unusable input the frame has said why, and the page ends here."""
    _, run = st.session_state["current"]
    if run is None:
        st.stop()
    return run


def _input_row(offers: dict[str, Offer], offer: Offer) -> None:
    def switch_task(task: str) -> None:
        others = library.of_task(task)
        fallback = others[-1 if others[0].model else 0]  # the newest of ours, or the first download
        new = next((one for one in others if one.architecture is offer.architecture), fallback)
        texts = st.session_state.setdefault("text by task", {})
        texts[offer.task.name] = view.get().text
        view.change(model=new.name, text=texts.get(task, new.task.default_text))

    def switch_model(name: str) -> None:
        text, suited = view.get().text, offers[name].task.examples()
        if text in offer.task.examples() and text not in suited:
            text = offers[name].task.default_text  # T5's examples mean nothing to BART
        view.change(model=name, text=text)

    with st.container(horizontal=True, vertical_alignment="center"):
        tasks = {other.task.name: other.task.title for other in offers.values()}
        widgets.choice("Task", tasks, "task", offer.task.name, switch_task)
        titles = {other.name: other.title for other in library.of_task(offer.task.name)}
        widgets.choice("Model", titles, "model", offer.name, switch_model)
        st.text_input(
            "Input",
            placeholder="Type here, then press Enter",
            label_visibility="collapsed",
            **widgets.bound("text", view.get().text, lambda text: view.change(text=text)),
        )


def _examples(place: DeltaGenerator, offer: Offer, page: str) -> None:
    offered, text = offer.task.examples(page), view.get().text
    place.pills(
        "Examples",
        offered,
        format_func=lambda example: markup.literal(example, 46 if len(example) < 50 else 24),
        label_visibility="collapsed",
        width="stretch",
        wrap=False,
        **widgets.bound(
            "example", text if text in offered else None, lambda new: view.change(text=new or text)
        ),
    )


def _decoding_options(now: View) -> None:
    with st.popover("Decoding" if now.beam == 1 else f"Beam {now.beam}", size="small"):
        st.slider(
            "Beam width (1 is greedy)",
            1,
            MAX_BEAM,
            **widgets.bound("beam", now.beam, lambda beam: view.change(beam=beam)),
        )
        typed = now.prefix if isinstance(now.prefix, str) else ""
        st.text_input(
            "Force the output to start with",
            **widgets.bound("prefix", typed, lambda prefix: view.change(prefix=prefix.strip())),
        )
