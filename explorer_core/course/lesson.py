"""What a lesson is made of. Its words are HTML that ``markdown.py`` has made safe."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from explorer_core.errors import InputError
from explorer_core.figures.figure import Figure

Query = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Picture:
    """A figure's name, and the link that it is computed from."""

    figure: str
    page: str  # "" is the first page
    query: Query
    line: int = field(default=0, compare=False)  # of its file

    @property
    def link(self) -> dict[str, list[str]]:
        link: dict[str, list[str]] = {}
        for name, value in self.query:
            link.setdefault(name, []).append(value)
        return link

    @property
    def address(self) -> str:
        return f"/{self.page}?{urlencode(self.query)}"

    @property
    def takes_text(self) -> bool:
        return "text" in self.link

    def changed(self, query: Query) -> "Picture":
        """Replace the settings that ``query`` names. An empty value takes one away."""
        named = {name for name, _ in query}
        merged = [pair for pair in self.query if pair[0] not in named]
        merged += [pair for pair in query if pair[1] and pair[0] != "figure"]
        figure = dict(query).get("figure", "").lower() or self.figure
        return replace(self, figure=figure, query=tuple(sorted(merged, key=lambda pair: pair[0])))

    def reading(self, text: str) -> "Picture":
        """Give it another input. A forced start belonged to the old one."""
        return self.changed((("text", text), ("prefix", ""), ("tokens", "")))


@dataclass(frozen=True)
class Preset:
    title: str
    picture: Picture


@dataclass(frozen=True)
class Option:
    text: str
    reply: str
    right: bool
    shows: Preset | None  # the link in its reply

    @property
    def id(self) -> str:
        """Name it in a browser's storage, so that a lesson's author may reorder the options."""
        return f"{zlib.crc32(self.text.encode()):x}"


@dataclass(frozen=True)
class Step:
    name: str  # in links: the lesson's, a dot, and its heading's
    title: str
    explanation: str
    presets: tuple[Preset, ...]  # it opens on the first. A step with no figure has none
    question: str
    options: tuple[Option, ...]

    def shown_by(self, answer: Option) -> Preset | None:
        """Give what an answer shows: its own link, or else the right answer's, or else any."""
        likeliest = (answer, *sorted(self.options, key=lambda option: not option.right))
        return next((option.shows for option in likeliest if option.shows), None)

    def pictures(self) -> Iterator[Picture]:
        yield from (preset.picture for preset in self.presets)
        yield from (option.shows.picture for option in self.options if option.shows)


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Scene:
    """A picture, computed."""

    figure: Figure
    caption: str = ""
    outputs: Sequence[tuple[str, str]] = ()  # what the model wrote, each under a title
    notices: Sequence[str] = ()


Draw = Callable[[Picture], Scene]  # raises InputError on a bad link or an unknown figure


class LessonError(InputError):
    """All that is wrong with a lesson, each with its line."""

    def __init__(self, problems: Sequence[tuple[int, str]]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(" ".join(f"Line {line}: {problem}" for line, problem in self.problems))
