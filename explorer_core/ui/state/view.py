"""What one visitor is looking at. It is shared by all pages and lives in the link."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer_core.decoding.edit_syntax import format_edit, parse_edit
from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.generation import check_search
from explorer_core.decoding.inputs import read_prefix, read_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.state.library import Offer

DEFAULT_MODEL = "date-transformer"
LONGEST_LINK = 7000  # proxies commonly refuse a request line over 8 kB
MOST_EDITS = 256
# The pages' own choices that a link holds, and the parts of the view whose change drops each.
FOCUS = {
    **dict.fromkeys(("head", "cell", "unit"), ("model",)),
    **dict.fromkeys(("step", "column"), ("model", "text", "prefix", "beam")),
    **dict.fromkeys(("token", "target", "added"), ("text",)),
    **dict.fromkeys(
        ("kind", "words", "hide", "order", "lesson", "sentence", "layer", "mistake"), ()
    ),
}

Link = dict[str, list[str]]


@dataclass(frozen=True)
class View:
    model: str
    text: str
    beam: int = 1
    length_penalty: float = 1.0
    prefix: str | tuple[str, ...] = ""  # typed text, or tokens that were clicked
    edits: tuple[ModelEdit, ...] = ()

    def untouched(self) -> "View":
        return replace(self, prefix="", edits=())


def get() -> View:
    return st.session_state["view"]


def change(**changes: Any) -> None:
    old = get()
    new = replace(old, **changes)
    if old.prefix and new.text != old.text and "prefix" not in changes:
        new = replace(new, prefix="")
        notify("The forced start of the output was dropped, because the input changed.")
    st.session_state["view"] = new
    for key, parts in FOCUS.items():
        if any(getattr(old, part) != getattr(new, part) for part in parts):
            focus().pop(key, None)


def focus() -> dict[str, str]:
    """What the visitor has picked within the pages, such as a head and a step."""
    return st.session_state["focus"]


def unfit(key: str) -> None:
    """A choice is not among this page's options. If a link has just asked for it, say so."""
    if key in st.session_state["just linked"]:
        st.session_state["just linked"].remove(key)
        with notice_area():
            markup.notices([f"The link's “{key}” does not fit this view, and was ignored."])


def notice_area() -> DeltaGenerator:
    return st.session_state["notice area"]


def set_edit(edit: ModelEdit, replaces: Callable[[Any], bool]) -> None:
    """Add ``edit``, in place of those of its own class that ``replaces`` picks."""
    kept = (old for old in get().edits if type(old) is not type(edit) or not replaces(old))
    change(edits=(*kept, edit))


def toggle_edit(edit: ModelEdit) -> None:
    edits = get().edits
    change(edits=tuple(old for old in edits if old != edit) if edit in edits else (*edits, edit))


def tab() -> str:
    return st.session_state["open tabs"].get(st.session_state["page"], "")


def open_tab(name: str) -> None:
    st.session_state["open tabs"][st.session_state["page"]] = name


def notify(message: str) -> None:
    """Show ``message`` once, in the frame."""
    st.session_state.setdefault("messages", []).append(message)


def take_messages() -> list[str]:
    return st.session_state.pop("messages", [])


def visit() -> dict[str, Any]:
    """State that lasts until the visitor leaves the page."""
    return st.session_state["visit"]


def adopt(link: Link, offers: Mapping[str, Offer], page: str) -> None:
    st.session_state["view"] = from_link(link, offers)
    st.session_state["focus"] = {key: link[key][-1] for key in FOCUS if key in link}
    st.session_state["open tabs"][page] = link.get("tab", [""])[-1][:20]


def follow(offers: Mapping[str, Offer], page: str) -> View:
    """Take up the link in the address bar, if it has changed."""
    if st.session_state.get("page") != page:
        st.session_state["page"], st.session_state["visit"] = page, {}
    st.session_state["just linked"] = set()
    st.session_state.setdefault("open tabs", {})
    link = _address_bar()
    if "view" not in st.session_state or (link and link != st.session_state.get("link")):
        adopt(link, offers, page)
        st.session_state["link"], st.session_state["just linked"] = link, set(focus())
    if get().model not in offers:
        notify(f"The model {get().model} is no longer available.")
        st.session_state["view"] = from_link({}, offers)
    return get()


def _address_bar() -> Link:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def whole_link() -> Link | None:
    """None if it would be too long."""
    link = to_link(get()) | {key: [value] for key, value in focus().items() if key in FOCUS}
    link |= {"tab": [tab()]} if tab() else {}
    return link if len(urlencode(link, doseq=True)) <= LONGEST_LINK else None


def publish() -> None:
    """Write the view to the address bar."""
    if (wanted := whole_link()) is None:
        wanted = {"model": [get().model]}
        notify("This input is too long for a link, so the address bar holds only the model.")
    if wanted != _address_bar():
        st.query_params.from_dict(wanted)
    st.session_state["link"] = wanted


def to_link(view: View) -> Link:
    link = {"model": [view.model], "text": [view.text]}
    if view.beam != 1:
        link["beam"] = [str(view.beam)]
    if view.length_penalty != 1:
        link["penalty"] = [f"{view.length_penalty:g}"]
    if view.prefix and isinstance(view.prefix, str):
        link["prefix"] = [view.prefix]
    elif view.prefix:
        link["tokens"] = [json.dumps(view.prefix, ensure_ascii=False, separators=(",", ":"))]
    if view.edits:
        link["edit"] = list(map(format_edit, view.edits))
    return link


def from_link(link: Link, models: Mapping[str, Offer]) -> View:
    """A part that cannot be read falls back to its default, with a notice."""
    default = DEFAULT_MODEL if DEFAULT_MODEL in models else next(iter(models))
    name = link.get("model", [default])[-1]
    if name not in models:
        notify(f"The link asks for the model “{name[:40]}”, which is not here. Showing {default}.")
        name = default
    view = View(name, link.get("text", [models[name].task.default_text])[-1])
    for key, values in link.items():
        if len(values) > MOST_EDITS:
            notify(f"Only the first {MOST_EDITS} of the link's “{key[:20]}” values were read.")
        for value in values[:MOST_EDITS]:
            try:
                view = _with_parameter(view, key, value)
            except InputError as error:
                notify(f"The link's “{key}” was ignored. {error}")
            except ValueError:
                notify(f"The link's “{key}” could not be read, and was ignored.")
    return view


def _with_parameter(view: View, key: str, value: str) -> View:
    if key == "beam":
        view = replace(view, beam=int(value))
    elif key == "penalty":
        view = replace(view, length_penalty=float(value))
    elif key == "prefix":
        view = replace(view, prefix=value)
    elif key == "tokens":
        tokens = json.loads(value) if value.count("[") < 600 else None
        if not isinstance(tokens, Sequence) or not all(isinstance(t, str) for t in tokens):
            raise ValueError(value)
        view = replace(view, prefix=tuple(tokens))
    elif key == "edit":
        view = replace(view, edits=tuple(dict.fromkeys([*view.edits, parse_edit(value)])))
    check_search(view.beam, view.length_penalty)
    return view


def drop_misfits(model: Model) -> None:
    view = get()
    try:
        source_tokens = len(read_source(model, view.text).ids)
    except InputError:
        return  # the page says what is wrong, and the edits wait for a usable input
    for edit in view.edits:
        try:
            edit.bind(model, source_tokens)
        except InputError as error:
            toggle_edit(edit)
            notify(f"An edit was dropped. {error}")
    try:
        read_prefix(model, view.prefix)
    except InputError as error:
        change(prefix="")
        notify(f"The forced start of the output was dropped. {error}")
