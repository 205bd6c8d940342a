"""The rows of a user's file, and an account of how they were read."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True)
class Row:
    """Its texts are as the file has them. Each model tidies them as it would a typed text."""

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

    def leave_out(self, line: int, cause: str) -> None:
        self.left_out.append((line, cause.rstrip(".")))

    def without(self, faults: Iterable[tuple[int, str]]) -> "Table":
        """A copy that leaves out these lines too, each for its cause."""
        causes = {line: cause.rstrip(".") for line, cause in faults}
        rows = [row for row in self.rows if row.line not in causes]
        return replace(self, rows=rows, left_out=[*self.left_out, *causes.items()])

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
        for row in self.rows[:1]:
            texts = " → ".join(map(quoted, filter(None, (row.source, row.target))))
            counts += f" The first, on line {row.line}: {texts}."
        for row in self.rows if self.encoding_guessed else ():
            if odd := re.search(r"\S{0,20}[^\0-\x7f].*", f"{row.source}\n{row.target}"):
                check = f"The encoding is a guess. Line {row.line} has {quoted(odd[0])}."
                return [self.form, counts, *self.notes, f"{check} If garbled, {encoding_remedy}."]
        return [self.form, counts, *self.notes]


def with_references(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, tuple[str, ...]]]:
    """Each source once, with its distinct targets. A whole pair that is repeated counts again."""
    found: dict[str, Counter[str]] = {}
    for source, target in pairs:
        found.setdefault(source, Counter())[target] += 1
    return [(x, tuple(ys)) for x, ys in found.items() for _ in range(max(ys.values()))]


def quoted(text: str, most: int = 60) -> str:
    """The start of a text, on one line and with nothing that a terminal would obey."""
    start = re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text[:most].replace("\n", "↵"))
    return f"“{start}…”" if len(text) > most else f"“{start}”"


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
