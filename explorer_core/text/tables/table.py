"""The rows of a user's file, and an account of how they were read."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from explorer_core.limits import MAX_CHARACTERS
from explorer_core.text.normalize import as_written
from explorer_core.text.tables.columns import quoted

_BAD_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    source: str
    target: str = ""
    score: float | None = None  # from another system


@dataclass
class Table:
    form: str = ""  # a sentence on the file, its encoding and its columns
    rows: list[Row] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)  # lines, and why
    empty_lines: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    encoding_guessed: bool = False

    def add(
        self, line: int, source: str, target: str, score: float | None, need_target: bool
    ) -> None:
        if max(len(source), len(target)) > MAX_CHARACTERS:
            self.leave_out(line, f"it is over the limit of {MAX_CHARACTERS:,} characters")
        elif _BAD_BYTE.search(source + target):
            self.leave_out(line, "it has a byte that does not fit the encoding")
        elif not (source := as_written(source)):
            self.leave_out(line, "it has no source")
        elif not (target := as_written(target)) and need_target:
            self.leave_out(line, "it has no target")
        else:
            self.rows.append(Row(line, source, target, score))

    def leave_out(self, line: int, cause: str) -> None:
        self.left_out.append((line, cause.rstrip(".")))

    @property
    def problems(self) -> list[str]:
        return [f"Line {line} is left out: {cause}." for line, cause in sorted(self.left_out)]

    def references(self) -> dict[str, tuple[str, ...]]:
        """Each source that has any, with its distinct targets."""
        return dict(with_references((row.source, row.target) for row in self.rows if row.target))

    def account(self, encoding_remedy: str) -> list[str]:
        """What was read, in sentences. The problems are apart."""
        counts = f"Rows: {len(self.rows):,} used, {len(self.left_out):,} left out"
        counts += f", {len(self.empty_lines):,} empty." if self.empty_lines else "."
        first = [f"The first, on {_shown(row)}" for row in self.rows[:1]]
        sentences = [self.form, " ".join([counts, *first]), *self.notes]
        if self.encoding_guessed:  # the first row may be plain ASCII, which every encoding shares
            telling = (row for row in self.rows if not (row.source + row.target).isascii())
            if row := next(telling, None):
                check = "" if row is self.rows[0] else f"Check {_shown(row)} "
                sentences.append(
                    f"The encoding is a guess. {check}If the text is garbled, {encoding_remedy}."
                )
        return sentences


def with_references(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, tuple[str, ...]]]:
    """Each source once, with its distinct targets. A whole pair that is repeated counts again."""
    found: dict[str, Counter[str]] = {}
    for source, target in pairs:
        found.setdefault(source, Counter())[target] += 1
    return [(x, tuple(ys)) for x, ys in found.items() for _ in range(max(ys.values()))]


def _shown(row: Row) -> str:
    return f"line {row.line}: {' → '.join(map(_excerpt, filter(None, (row.source, row.target))))}."


def _excerpt(text: str) -> str:
    """The start of a text, or the part around the first character that an encoding could garble."""
    start = next((at for at, character in enumerate(text) if not character.isascii()), 0)
    return quoted(text if start < 55 else f"…{text[start - 30 :]}")
