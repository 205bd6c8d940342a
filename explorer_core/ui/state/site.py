"""The records by which pages, tabs and their choices declare themselves.

Links, navigation and resets are all derived from these.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from explorer_core.models.model import Model

T = TypeVar("T")
ViewPart = Literal["task", "model", "text", "prefix", "beam", "sampling", "languages"]
# What an output's tokens depend on.
OUTPUT: tuple[ViewPart, ...] = ("model", "text", "prefix", "beam", "sampling", "languages")


@dataclass(frozen=True, eq=False)
class Choice(Generic[T]):
    """Something that a visitor picks or types in a tab. Two tabs share one only by naming it."""

    name: str  # in links
    default: T
    options: Collection[T] | None = None  # if they never change. A mapping gives their titles
    belongs_to: "tuple[ViewPart | Choice[Any], ...]" = ()  # a change of any of these resets it
    linked: bool = True

    @property
    def titles(self) -> Mapping[T, str]:
        assert isinstance(self.options, Mapping)
        return self.options


def switch(name: str, default: bool = False) -> Choice[bool]:
    return Choice(name, default, (False, True))


def spelled(value: object) -> str:
    """Write a choice's value as a link does: the head (1, 2) is 1.2, and True is 1."""
    if isinstance(value, tuple):
        return ".".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)


@dataclass(frozen=True)
class Tab:
    name: str  # in links
    title: str
    draw: Callable[[], object]
    choices: tuple[Choice[Any], ...] = ()
    # How well a model suits it. At 0 it has nothing to show here, and a relative stands in.
    suits: Callable[[Model], int] | None = None
    mode: Choice[str] | None = None  # one of the choices, whose switch stands beside the tabs
    # Until the visitor types or chooses: the models that show it best, at most one for each task,
    # and the topic whose first example they read, if it is not the page's.
    opens_on: tuple[str, ...] = ()
    examples: str = ""


@dataclass(frozen=True)
class Page:
    name: str  # its address
    title: str
    purpose: str  # the line above the shared input. A page with none brings its own input
    tabs: tuple[Tab, ...]
    examples: str = ""  # the topic of the task's examples that suit it
    # A choice that every page's link holds while it is set, and the button that leads back here.
    way_back: tuple[Choice[Any], str] | None = None

    def tab(self, name: str | None) -> Tab:
        return next((tab for tab in self.tabs if tab.name == name), self.tabs[0])

    def topic(self, tab: Tab) -> str:
        return tab.examples or self.examples


@dataclass(frozen=True)
class Site:
    menus: Mapping[str, tuple[Page, ...]]  # by heading
    home: Page
    settings: tuple[Choice[Any], ...] = ()  # these hold on every page

    @cached_property
    def pages(self) -> dict[str, Page]:
        return {page.name: page for menu in self.menus.values() for page in menu}

    @cached_property
    def choices(self) -> dict[str, Choice[Any]]:
        """Give every choice under an id that lasts from one server to the next."""
        return {
            f"{page.name} {tab.name} {choice.name}": choice
            for page in self.pages.values()
            for tab in page.tabs
            for choice in tab.choices
        }

    def linked(self, tab: Tab) -> dict[str, Choice[Any]]:
        """Give the choices that a link to ``tab`` holds, by name."""
        ways_back = (page.way_back[0] for page in self.pages.values() if page.way_back)
        every = (*tab.choices, *self.settings, *ways_back)
        return {choice.name: choice for choice in every if choice.linked}
