"""A visitor's state as the query of a link, and back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from explorer_core.decoding.edit_syntax import format_edit, parse_edit
from explorer_core.decoding.generation import check_search
from explorer_core.errors import InputError
from explorer_core.ui.state import actions
from explorer_core.ui.state.actions import FOCUS, Offers, State, View

DEFAULT_MODEL = "date-transformer"
LONGEST_LINK = 7000  # proxies commonly refuse a request line over 8 kB
MOST_EDITS = 256

Link = dict[str, list[str]]


def write(state: State, page: str) -> Link:
    view = state.view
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
    link |= {key: [state.focus[key]] for key in FOCUS if key in state.focus}
    return link | ({"tab": [tab]} if (tab := state.tabs.get(page)) else {})


def follow(state: State, offers: Offers, link: Link, page: str) -> State:
    """The action of opening a link. What no link can hold stays as it was."""
    view, problems = read(link, offers)
    focus = {key: value for key, value in state.focus.items() if key not in FOCUS}
    focus |= {key: link[key][-1] for key in FOCUS if key in link}
    if (left := offers.get(state.view.model)) is not None:
        state = replace(state, texts={**state.texts, left.task.name: state.view.text})
    state = actions.open_tab(state, page, link.get("tab", [""])[-1][:20])
    return actions.notify(replace(state, view=view, focus=focus, set_aside=""), *problems)


def unlinked(state: State) -> dict[str, dict[str, str]]:
    """Give the choices that no link holds, which a browser's tab keeps for ``restore``."""
    focus = {key: value for key, value in state.focus.items() if key not in FOCUS}
    return {"focus": focus, "tabs": dict(state.tabs), "texts": dict(state.texts)}


def restore(
    state: State, page: str, own: Mapping[str, Mapping[str, str]], drafts: Mapping[str, str]
) -> State:
    """Put back what ``unlinked`` gave an earlier session. The open page keeps its link's tab."""
    focus, tabs, texts = (_strings(own[part]) for part in ("focus", "tabs", "texts"))
    linked = {key: value for key, value in state.focus.items() if key in FOCUS}
    tabs[page] = state.tabs.get(page, "")
    return replace(state, focus=focus | linked, tabs=tabs, texts=texts, drafts=_strings(drafts))


def _strings(sent: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in sent.items()}


def read(link: Link, offers: Offers) -> tuple[View, list[str]]:
    """A part that cannot be read falls back to its default, and the list says so."""
    default = DEFAULT_MODEL if DEFAULT_MODEL in offers else next(iter(offers))
    name, problems = link.get("model", [default])[-1], []
    if name not in offers:
        problems.append(
            f"The link asks for the model “{name[:40]}”, which is not here. Showing {default}."
        )
        name = default
    view = View(name, link.get("text", [offers[name].task.default_text])[-1])
    for key, values in link.items():
        if len(values) > MOST_EDITS:
            problems.append(
                f"Only the first {MOST_EDITS} of the link's “{key[:20]}” values were read."
            )
        for value in values[:MOST_EDITS]:
            try:
                view = _with_parameter(view, key, value)
            except InputError as error:
                problems.append(f"The link's “{key}” was ignored. {error}")
            except ValueError:
                problems.append(f"The link's “{key}” could not be read, and was ignored.")
    return view, problems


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
