"""A visitor's state as the query of a link, and back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from explorer_core.decoding.edit_syntax import format_edit, parse_edit
from explorer_core.decoding.strategy import Strategy, check_search, read_sampling
from explorer_core.errors import InputError
from explorer_core.trace import Sampling
from explorer_core.ui.state import actions
from explorer_core.ui.state.actions import DEFAULT_MODEL, Offers, State, View
from explorer_core.ui.state.site import Page, Site, Tab

LONGEST_LINK = 7000  # proxies commonly refuse a request line over 8 kB
MOST_EDITS = 256
FIRST_SEED = 1  # a link that names none must still show everyone the same
_SAMPLING = {"temperature": float, "top_k": int, "top_p": float, "seed": int}
_LANGUAGES = ("source_language", "target_language")

Link = dict[str, list[str]]
Own = dict[str, dict[str, str]]


def write(state: State, site: Site, page: str) -> Link:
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
    if view.sampling:
        settings = asdict(view.sampling).items()
        link |= {name: [str(value)] for name, value in settings if value is not None}
    link |= {name: [code] for name, code in zip(_LANGUAGES, view.languages, strict=True) if code}
    tab = site.pages[page].tab(state.tabs.get(page))
    for name, choice in site.linked(tab).items():
        if choice in state.choices:
            link[name] = [state.choices[choice]]
    return link | ({"tab": [tab.name]} if state.tabs.get(page) else {})


def follow(state: State, offers: Offers, link: Link, site: Site, page: str) -> State:
    """The action of opening a link. What it cannot hold stays, unless that belonged to the old."""
    asked = link.get("tab", [""])[-1]
    tab = site.pages[page].tab(asked)
    view, problems = read(link, offers, site.pages[page], tab)
    if asked not in ("", tab.name):
        names = ", ".join(one.name for one in site.pages[page].tabs if one.name)
        known = f"Its tabs are: {names}." if names else "It has no tabs."
        problems.append(f"This page has no tab “{asked[:20]}”. {known}")
    linked = site.linked(tab)
    # A name that no tab knows may be a mail program's or a course site's own.
    elsewhere = {choice.name for choice in site.choices.values() if choice.linked} - linked.keys()
    problems += [unfit(name) for name in link if name in elsewhere]
    left = offers.get(state.view.model)
    if left and left.task.name != offers[view.model].task.name:
        state = actions.leave_task(state, left.task.name)
    # The address bar spells out a tab's example too, which a reload must not make the visitor's.
    example = actions.opening_text(offers[view.model], site.pages[page], tab)
    was_typed = state.own_text and view.text == state.view.text
    state = replace(
        actions.with_view(state, view),
        own_text=was_typed or view.text != example or view != view.untouched(),
        own_model=view.model != actions.opening_model(offers, tab),
    )
    wanted = {choice: link[name][-1] for name, choice in linked.items() if name in link}
    changed = [one for one in linked.values() if state.choices.get(one) != wanted.get(one)]
    kept = {
        c: value for c, value in actions.reset(state, changed).choices.items() if c not in changed
    }
    state = actions.open_tab(state, page, asked if asked == tab.name else "")
    return actions.notify(replace(state, choices=kept | wanted, set_aside=""), *problems)


def unfit(name: str) -> str:
    return f"The link's “{name}” does not fit this view, and was ignored."


def unlinked(state: State, site: Site, page: str) -> Own:
    """Give all that this page's link leaves out, which a browser's tab keeps for ``restore``."""
    linked = site.linked(site.pages[page].tab(state.tabs.get(page))).values()
    kept = ((id_, one) for id_, one in site.choices.items() if one not in linked)
    return {
        "choices": {id_: state.choices[one] for id_, one in kept if one in state.choices},
        "tabs": {name: tab for name, tab in state.tabs.items() if name != page},
        "texts": dict(state.texts),
        "view": {"model": state.view.model, "text": state.view.text},
        "typed": {"text": state.view.text} if state.own_text else {},
    }


def restore(state: State, site: Site, page: str, own: Own, drafts: Mapping[str, str]) -> State:
    """Put back what ``unlinked`` gave an earlier session, around the link that is open now."""
    choices, tabs, texts = (_strings(own[part]) for part in ("choices", "tabs", "texts"))
    known = {site.choices[id_]: value for id_, value in choices.items() if id_ in site.choices}
    if own["view"] != {"model": state.view.model, "text": state.view.text}:
        known = {choice: value for choice, value in known.items() if not choice.belongs_to}
    linked = site.linked(site.pages[page].tab(state.tabs.get(page))).values()
    choices_now = {choice: value for choice, value in known.items() if choice not in linked}
    choices_now |= {choice: value for choice, value in state.choices.items() if choice in linked}
    tabs[page] = state.tabs.get(page, "")
    if own.get("typed") == {"text": state.view.text}:  # a link cannot tell it from the example
        state = replace(state, own_text=True)
    return replace(state, choices=choices_now, tabs=tabs, texts=texts, drafts=_strings(drafts))


def _strings(sent: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in sent.items()}


def read(link: Link, offers: Offers, page: Page, tab: Tab) -> tuple[View, list[str]]:
    """A part that cannot be read falls back to its default, and the list says so."""
    usual = offers[DEFAULT_MODEL].task.name if "text" in link and DEFAULT_MODEL in offers else None
    default = actions.opening_model(offers, tab, usual)
    name, problems = link.get("model", [default])[-1], []
    if name not in offers:
        problems.append(
            f"The link asks for the model “{name[:40]}”, which is not here. Showing {default}."
        )
        name = default
    view = View(name, link.get("text", [actions.opening_text(offers[name], page, tab)])[-1])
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
    source, target = (link.get(key, [""])[-1] for key in _LANGUAGES)
    view = replace(view, languages=(source, target))
    try:
        strategy = Strategy(view.beam, view.length_penalty, _sampling(link))
    except InputError as error:
        return view, [*problems, f"The link's sampling was ignored. {error}"]
    return replace(view, sampling=strategy.sampling), problems


def _sampling(link: Link) -> Sampling | None:
    settings: dict[str, Any] = dict.fromkeys(_SAMPLING) | {"seed": FIRST_SEED}
    for key in _SAMPLING.keys() & link.keys():
        try:
            settings[key] = _SAMPLING[key](link[key][-1])
        except ValueError:
            raise InputError(f"Its “{key}” could not be read.") from None
    return read_sampling(**settings)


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
