"""The shape of a lesson's step: explain, play, predict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from explorer_core.ui.state.links import Link
from explorer_core.ui.state.run import Run

Settings = Mapping[str, str | tuple[str, ...]]  # parameters of a link


def as_link(*layers: Settings) -> Link:
    merged = {key: value for layer in layers for key, value in layer.items()}
    return {key: [value] if isinstance(value, str) else [*value] for key, value in merged.items()}


@dataclass(frozen=True)
class Scene:
    """What a step's picture is drawn from."""

    run: Run
    settings: Settings  # of the chosen way to play
    revealed: bool  # whether these are the settings that the question asks about
    number: int  # the step's


@dataclass(frozen=True)
class Option:
    text: str
    reply: str  # Markdown
    right: bool = False


@dataclass(frozen=True)
class LessonStep:
    number: int  # in links, so it never changes; the lessons give the order
    title: str
    explanation: str  # Markdown, with each new term in bold
    base: Settings
    picture: Callable[[Scene], None]
    play: Mapping[str, Settings]  # what a student can try first, by title
    question: str
    options: tuple[Option, ...]
    asked: tuple[str, Settings]  # what the question asks about; it joins ``play`` once answered
    page: str  # the full page for the topic
    own_text: bool = False  # whether a student may also type an input

    @property
    def right(self) -> int:
        return [option.right for option in self.options].index(True)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
