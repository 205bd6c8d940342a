"""Read a lesson from Markdown. ``docs/lessons.md`` gives the format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import regex
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from explorer_core.course import markdown
from explorer_core.course.lesson import Lesson, LessonError, Option, Picture, Preset, Step
from explorer_core.limits import FileLimits
from explorer_core.text.tables.lines import read_file, read_text

LIMITS = FileLimits(1_000_000, 20_000)
MOST_OPTIONS = 6
FIRST_PRESET = "Original"  # the title of the figure's own link, unless a preset gives it one
_BOX = re.compile(r"\[([ xX]?)\](\s+|$)")
_UNREAD_LINK = re.compile(r"\]\((?:[/?]|https?:)")
_MARKERS = re.compile(r"^[\s#*+-]*(\[[\sxX]\]\s)?")
_LISTS = ("bullet_list", "ordered_list")


def slug(heading: str) -> str:
    """Name a heading in links: "The reset gate?" is the-reset-gate."""
    return "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", regex.sub("['’]", "", heading.casefold())))


def draft(path: Path, name: str = "") -> tuple[Lesson, list[tuple[int, str]]]:
    """Read as much of a lesson as can be read, and give each problem with its line."""
    lines, reader = read_text(read_file(path), path.name, "", LIMITS).lines, _Reader()
    # A no-break space looks like any other, but would stop a marker from being one.
    lines = [_MARKERS.sub(lambda found: found[0].replace("\xa0", " "), line) for line in lines]
    lesson = reader.lesson(markdown.parse("\n".join(lines)), name or slug(path.stem) or "lesson")
    return lesson, sorted(set(reader.problems))


def read(path: Path, name: str = "") -> Lesson:
    """Read a lesson, which is named after its file. Raises LessonError with every problem."""
    lesson, problems = draft(path, name)
    if problems:
        raise LessonError(problems)
    return lesson


def _line(node: Node) -> int:
    """Find the line that a block, or a part of a paragraph, starts on."""
    if node.map:
        return node.map[0] + 1
    assert node.parent
    earlier = node.siblings[: node.siblings.index(node)]
    return _line(node.parent) + sum("break" in one.type for part in earlier for one in part.walk())


def _all(kind: str, nodes: Sequence[Node]) -> Iterator[Node]:
    return (one for node in nodes for one in node.walk() if one.type == kind)


def _split(blocks: Sequence[Node], tag: str) -> tuple[list[Node], list[list[Node]]]:
    """Give what precedes the first heading of that level, and then each with what follows it."""
    parts: list[list[Node]] = [[]]
    for block in blocks:
        if block.type == "heading" and block.tag == tag:
            parts.append([])
        parts[-1].append(block)
    return parts[0], parts[1:]


def _leads_into_app(link: Node) -> bool:
    address = urlsplit(str(link.attrs["href"]))
    return not address.scheme or "model" in dict(parse_qsl(address.query))


def _is_presets(block: Node) -> bool:
    """Whether it is a list with nothing in it but links into the app."""
    parts = [part for line in _all("inline", [block]) for part in line.children]
    return block.type in _LISTS and all(
        _leads_into_app(part) if part.type == "link" else not markdown.plain(part) for part in parts
    )


def _replace_with_text(node: Node, text: str) -> None:
    node.token, node.nester_tokens, node.children = Token("text", "", 0, content=text), None, []


def _html(nodes: Sequence[Node]) -> str:
    """Render nodes whose parts may have been changed, leaving out paragraphs that are now empty."""
    for line in _all("inline", nodes):
        assert line.token
        line.token.children = [token for part in line.children for token in part.to_tokens()]
    kept = (node for node in nodes if node.type != "paragraph" or markdown.plain(node))
    return re.sub(r"\s+</p>", "</p>", markdown.html(kept))


class _Reader:
    """Reads on after a problem, so that an author hears of all of them at once."""

    def __init__(self) -> None:
        self.problems: list[tuple[int, str]] = []

    def report(self, node: Node, problem: str) -> None:
        self.problems.append((_line(node), problem))

    def lesson(self, blocks: list[Node], name: str) -> Lesson:
        self.check_text(blocks)
        titles = [block for block in blocks if block.tag == "h1"]
        opening, sections = _split([block for block in blocks if block not in titles], "h2")
        for extra in titles[1:]:
            self.report(extra, "A lesson has one title. Begin a step with ##.")
        if not (titles and markdown.plain(titles[0])):
            self.problems.append((1, "The lesson has no title. Begin it with # and a title."))
        if not sections:
            self.problems.append((1, "The lesson has no step. Begin each with ## and a heading."))
        steps: dict[str, Step] = {}
        for heading, *content in sections:
            step = self.step(name, heading, [*([] if steps else opening), *content])
            if step.name in steps:
                self.report(heading, f"An earlier step is called “{step.title}” too.")
            steps[step.name] = step
        return Lesson(name, markdown.plain(titles[0]) if titles else "", tuple(steps.values()))

    def check_text(self, blocks: list[Node]) -> None:
        for node in (one for block in blocks for one in block.walk()):
            if node.type == "text" and _UNREAD_LINK.search(node.content):
                self.report(node, "This link cannot be read. Write + for a space, and end with ).")
            elif node.type.startswith("math"):
                try:
                    markdown.formula(node.content)
                except ValueError:
                    self.report(node, "This formula cannot be read.")

    def step(self, lesson: str, heading: Node, blocks: list[Node]) -> Step:
        title = markdown.plain(heading)
        if not slug(title):
            self.report(heading, "A step's heading needs a word, which names it in links.")
        picture = self.figure(blocks)
        lists = [block for block in blocks if _is_presets(block)]
        presets = [self.preset(link, picture) for link in _all("link", lists)]
        words, questions = _split([block for block in blocks if block not in lists], "h3")
        for extra in questions[1:]:
            self.report(extra[0], "A step asks one question. Begin another step with ##.")
        for tasks in filter(_is_options, words):
            self.report(tasks, "These options have no question. Put one above them, after ###.")
        question, options = self.question(questions[0], picture) if questions else ("", ())
        for link in _all("link", [block for block in blocks if block not in lists]):
            if not urlsplit(str(link.attrs["href"])).scheme:
                self.report(link, "A link into the app belongs in a list of links or in a reply.")
            link.attrs.update(target="_blank", rel="noopener")
        if picture:
            own = next((one for one in presets if one and one.picture == picture), None)
            first = Preset(own.title if own else FIRST_PRESET, picture)
            presets = [first, *(one for one in presets if one is not own)]
        found = tuple(filter(None, presets))
        return Step(f"{lesson}.{slug(title)}", title, _html(words), found, question, options)

    def figure(self, blocks: list[Node]) -> Picture | None:
        """Take the step's image out of its words."""
        found = None
        for image in list(_all("image", blocks)):
            name, address = markdown.plain(image).lower(), str(image.attrs["src"])
            if found:
                self.report(image, "A step has one figure. A link can name another, with figure=.")
            elif "?" not in address and "." in address.rpartition("/")[2]:
                self.report(image, "A figure's address is a link copied from the app, not a file.")
            else:
                found = _picture(Picture(name, "", ()), address, _line(image))
            _replace_with_text(image, "")
        return found

    def preset(self, link: Node, picture: Picture | None) -> Preset | None:
        address = str(link.attrs["href"])
        if not picture:
            self.report(link, "This link has no figure to change. Give the step an image.")
        elif "?" not in address and not address.startswith("/"):
            self.report(link, "This is no link into the app. Begin it with ?, as in ?text=1+May.")
        elif not markdown.plain(link):
            self.report(link, "This link needs words, for its button.")
        else:
            return Preset(markdown.plain(link), _picture(picture, address, _line(link)))
        return None

    def question(
        self, section: list[Node], picture: Picture | None
    ) -> tuple[str, tuple[Option, ...]]:
        heading, *blocks = section
        lists = list(filter(_is_options, blocks))
        options = tuple(self.option(item, picture) for one in lists for item in one.children)
        for block in blocks:
            if lists and block not in lists and block.type != "hr" and markdown.plain(block):
                self.report(block, "Only options follow a question. Indent a reply by two spaces.")
        if not 2 <= len(options) <= MOST_OPTIONS:
            self.report(heading, f"A question needs 2 to {MOST_OPTIONS} options, each after - [ ].")
        elif not any(option.right for option in options):
            self.report(heading, "This question has no right option. Mark one with - [x].")
        elif len({option.text for option in options}) < len(options):
            self.report(heading, "Two of this question's options are the same.")
        return _html(heading.children), options

    def option(self, item: Node, picture: Picture | None) -> Option:
        if not (box := _box(item)):
            self.report(item, "Begin an option with - [ ], or the right one with - [x].")
            return Option(str(_line(item)), "", False, None)
        first, *reply = item.children
        parts = first.children[0].children
        _replace_with_text(parts[0], parts[0].content[box.end() :])
        shows = None
        for link in list(filter(_leads_into_app, _all("link", [item]))):
            if shows:
                self.report(link, "A reply shows one link.")
            shows = self.preset(link, picture)
            # It becomes a button. Within a sentence, its words stay too.
            is_last = not link.next_sibling or link.next_sibling.type == "softbreak"
            _replace_with_text(link, "" if is_last else markdown.plain(link))
        for link in _all("link", [item]):
            link.attrs.update(target="_blank", rel="noopener")
        breaks = [at for at, part in enumerate(parts) if "break" in part.type and not reply]
        end = breaks[0] if breaks else len(parts)  # a reply with no empty line above it
        text, below = markdown.html(parts[:end]), markdown.html(parts[end + 1 :])
        if not text:
            self.report(item, "This option has no words.")
        return Option(
            text, f"<p>{below}</p>" if below else _html(reply), box[1] in ("x", "X"), shows
        )


def _box(item: Node) -> re.Match[str] | None:
    first = next(_all("text", [item]), None)
    is_line = bool(item.children) and item.children[0].type == "paragraph"
    return _BOX.match(first.content) if first and is_line else None


def _is_options(block: Node) -> bool:
    return block.type in _LISTS and any(map(_box, block.children))


def _picture(base: Picture, address: str, line: int) -> Picture:
    """Apply a link to ``base``. One that names a page replaces all of its settings."""
    parts = urlsplit(address)
    if parts.path or parts.netloc:
        base = Picture(base.figure, parts.path.rpartition("/")[2], ())
    return replace(base.changed(tuple(parse_qsl(parts.query, keep_blank_values=True))), line=line)
