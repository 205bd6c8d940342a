"""What one visitor is looking at, and all that can be done to it.

Each action is a pure function from one ``State`` to the next, and ``reduce`` applies one.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.inputs import read_prefix, read_source
from explorer_core.decoding.strategy import Strategy, check_search
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.trace import Sampling
from explorer_core.ui.state.library import Offer, family, in_languages
from explorer_core.ui.state.site import Choice, Page, Tab

DEFAULT_MODEL = "date-transformer"
Offers = Mapping[str, Offer]
Key = TypeVar("Key")


@dataclass(frozen=True)
class View:
    """All that decides a run."""

    model: str
    text: str
    beam: int = 1
    length_penalty: float = 1.0
    prefix: str | tuple[str, ...] = ""  # typed text, or tokens that were clicked
    edits: tuple[ModelEdit, ...] = ()
    sampling: Sampling | None = None
    languages: tuple[str, str] = ("", "")  # the source's and the target's, unless the model's own

    def untouched(self) -> "View":
        return replace(self, prefix="", edits=(), sampling=None)

    @property
    def strategy(self) -> Strategy:
        """Raises InputError where its settings are out of range, or do not go together."""
        return Strategy(self.beam, self.length_penalty, self.sampling)


@dataclass(frozen=True)
class State:
    view: View
    choices: Mapping[Choice[Any], str] = field(default_factory=dict)  # spelled as in a link
    tabs: Mapping[str, str] = field(default_factory=dict)  # page -> its open tab
    drafts: Mapping[str, str] = field(default_factory=dict)  # typed text and answers, in no link
    texts: Mapping[str, str] = field(default_factory=dict)  # task -> the visitor's last input there
    # Until these are the visitor's own, each tab puts in its example. An input keeps its model.
    own_text: bool = False
    own_model: bool = False
    messages: tuple[str, ...] = ()
    set_aside: str = ""  # the model to go back to, after a page that could not show it


Action = Callable[[State], State]


def reduce(state: State, action: Action, offers: Offers) -> State:
    """An action that is refused changes nothing, and says why."""
    try:
        new = action(state)
    except InputError as error:
        return notify(state, str(error))
    return new if new.view == state.view else without_misfits(new, offers)


def notify(state: State, *messages: str) -> State:
    return replace(state, messages=tuple(dict.fromkeys([*state.messages, *messages])))


def change(state: State, **changes: Any) -> State:
    old, new = state.view, replace(state.view, **changes)
    check_search(new.beam, new.length_penalty)
    if new.sampling and new.beam > 1:  # the later choice wins
        new = replace(new, beam=1) if "sampling" in changes else replace(new, sampling=None)
    if old.prefix and new.text != old.text and "prefix" not in changes:
        new = replace(new, prefix="")
        state = notify(
            state, "The forced start of the output was dropped, because the input changed."
        )
    settled = "model" in changes or new != new.untouched()
    typed = "text" in changes or new != new.untouched()
    state = replace(state, own_text=state.own_text or typed)
    return replace(with_view(state, new), set_aside="" if settled else state.set_aside)


def with_view(state: State, new: View) -> State:
    changed = [part for part, value in vars(new).items() if value != getattr(state.view, part)]
    return reset(replace(state, view=new), changed)


def reset(state: State, changed: Collection[object]) -> State:
    """Forget the choices that belong to any of ``changed``, however indirectly."""

    def belongs(choice: Choice[Any]) -> bool:
        owners = choice.belongs_to
        return any(one in changed or (isinstance(one, Choice) and belongs(one)) for one in owners)

    kept = {choice: value for choice, value in state.choices.items() if not belongs(choice)}
    return replace(state, choices=kept)


def leave_task(state: State, task: str) -> State:
    texts = _with(state.texts, task, state.view.text if state.own_text else None)
    return replace(reset(state, ["task"]), texts=texts)


def opening_model(offers: Offers, tab: Tab, task: str | None = None) -> str:
    """Name the model that shows ``tab`` best, of ``task`` if there is one."""
    names = [name for name in (*tab.opens_on, DEFAULT_MODEL, *offers) if name in offers]
    return next((name for name in names if offers[name].task.name == task), names[0])


def opening_text(offer: Offer, page: Page, tab: Tab) -> str:
    return next(iter(offer.task.examples(page.topic(tab))), "")


def open_example(state: State, offers: Offers, page: Page, tab: Tab) -> State:
    """Put in the tab's example, in place of whatever the visitor has not made their own."""
    if state.own_text:
        return state
    old = offers[state.view.model]
    new = old if state.own_model else offers[opening_model(offers, tab)]
    if new.task.name != old.task.name:
        state = reset(state, ["task"])
    return with_view(state, replace(state.view, model=new.name, text=opening_text(new, page, tab)))


def choose_model(state: State, offers: Offers, name: str) -> State:
    if name not in offers:
        raise InputError(f"The model {name[:40]} is no longer available.")
    view, old, new = state.view, offers[state.view.model].task, offers[name].task
    state = replace(state, own_model=True)
    if old.name == new.name:
        foreign = view.text in old.examples() and view.text not in new.examples()  # T5's, to BART
        changed = change(state, model=name, text=new.default_text if foreign else view.text)
        return replace(
            changed, own_text=state.own_text and (not foreign or view != view.untouched())
        )
    if view != view.untouched():
        state = notify(state, "The edits were dropped, because the task changed.")
    state = leave_task(state, old.name)
    text = state.texts.get(new.name, new.default_text)
    changed = change(
        state, model=name, text=text, prefix="", edits=(), sampling=None, languages=("", "")
    )
    return replace(changed, own_text=new.name in state.texts)


def choose_task(state: State, offers: Offers, task: str) -> State:
    """Keeps the architecture, if that task has it."""
    now = offers[state.view.model]
    theirs = [offer for offer in offers.values() if offer.task.name == task]
    if task == now.task.name or not theirs:
        return state
    theirs.sort(key=lambda offer: offer.generation)
    fallback = theirs[-1 if theirs[0].model else 0]  # the newest of ours, or the first download
    new = next((one for one in theirs if one.architecture is now.architecture), fallback)
    return choose_model(state, offers, new.name)


def arrive(state: State, offers: Offers, suits: Callable[[Model], int] | None) -> State:
    """Where the chosen model has nothing to show, the relative that ``suits`` best stands in.

    The next page gets the first one back, unless the visitor has chosen or edited a model since.
    """
    if state.set_aside in offers:
        state = change(state, model=state.set_aside)
    model = offers[state.view.model].model
    if not (suits and model) or suits(model) or state.view != state.view.untouched():
        return state
    if not suits(other := max(family(model), key=suits)):
        return state
    chosen = replace(state.view, model=other.name)  # what a link has picked stays picked
    return replace(state, view=chosen, set_aside=model.name)


def force(state: State, text: str, tokens: tuple[str, ...]) -> State:
    """Begin the output with ``tokens``, which were picked from an output for ``text``."""
    if text != state.view.text:
        raise InputError("Nothing was forced, because that output belonged to the last input.")
    return change(state, prefix=tokens)


def set_edit(
    state: State, offers: Offers, edit: ModelEdit, replaces: Callable[[Any], bool]
) -> State:
    """Add ``edit``, in place of those of its own class that ``replaces`` picks."""
    if problem := _misfit(edit, state.view, offers):
        raise InputError(f"Nothing was edited. {problem}")
    kept = (old for old in state.view.edits if type(old) is not type(edit) or not replaces(old))
    return change(state, edits=tuple(dict.fromkeys([*kept, edit])))


def drop_edit(state: State, edit: ModelEdit) -> State:
    return change(state, edits=tuple(old for old in state.view.edits if old != edit))


def toggle_edit(state: State, offers: Offers, edit: ModelEdit) -> State:
    if edit in state.view.edits:
        return drop_edit(state, edit)
    return set_edit(state, offers, edit, lambda old: False)


def choose(state: State, choice: Choice[Any], value: str | None) -> State:
    """Set a choice, or with None forget it. A change resets those that belong to it."""
    if state.choices.get(choice) == value:
        return state
    return reset(replace(state, choices=_with(state.choices, choice, value)), [choice])


def keep_draft(state: State, key: str, text: str | None) -> State:
    return replace(state, drafts=_with(state.drafts, key, text))


def open_tab(state: State, page: str, name: str) -> State:
    return replace(state, tabs=_with(state.tabs, page, name))


def _with(old: Mapping[Key, str], key: Key, value: str | None) -> dict[Key, str]:
    return {name: kept for name, kept in {**old, key: value}.items() if kept is not None}


def _misfit(edit: ModelEdit, view: View, offers: Offers) -> str:
    """Why the edit does not fit. Until there is a model and a usable input, it waits."""
    try:
        model = in_languages(offers[view.model].open(), view.languages)
        source_tokens = len(read_source(model, view.text).ids)
    except InputError:
        return ""
    try:
        edit.bind(model, source_tokens)
    except InputError as error:
        return str(error)
    return ""


def without_misfits(state: State, offers: Offers) -> State:
    view = state.view
    for edit in view.edits:
        if problem := _misfit(edit, view, offers):
            state = notify(drop_edit(state, edit), f"An edit was dropped. {problem}")
    if not (view.prefix or any(view.languages)):
        return state
    try:
        model = offers[view.model].open()
    except InputError:
        return state
    try:
        in_languages(model, view.languages)
    except InputError as error:
        state = notify(change(state, languages=("", "")), f"The languages were dropped. {error}")
    try:
        read_prefix(model, view.prefix)
    except InputError as error:
        message = f"The forced start of the output was dropped. {error}"
        return notify(change(state, prefix=""), message)
    return state
