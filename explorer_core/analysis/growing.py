"""Make texts longer, sentence by sentence, and see where a translation comes apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from explorer_core.tasks import clauses
from explorer_core.text.glossary import french_words
from explorer_core.text.words import changed

MOST_ADDED = 6
TELLING = 4  # added sentences, with which a fixed vector plainly fails
_STOP = re.compile(r"[.!?]+[\"”’)]*\s+")
_ABBREVIATION = re.compile(r"(?:\b(?:(?i:mrs?|ms|dr|st|prof|vs)|[A-HJ-Z])|\b\w\.\w|\.)\.\s+$")


def sentences(text: str) -> list[str]:
    """Split ``text`` after each stop, but not in "Dr. Lee", "J. Smith" or "e.g. this"."""
    stops = (stop.end() for stop in _STOP.finditer(text))
    ends = [end for end in stops if not _ABBREVIATION.search(text, max(end - 12, 0), end)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part for part in parts if part]


def most_added(texts: int) -> int:
    """Count the sentences that each of that many texts can gain, with none shared."""
    return min(MOST_ADDED, len(clauses.sentences(clauses.LONG)) // texts)


def grown(text: str, added: int, index: int = 0, among: int = 1) -> tuple[str, ...]:
    """Give the sentences of ``text``, then ``added`` more.

    It is text ``index`` of ``among``, which share no added sentence: that alone would make them
    alike.
    """
    own = sentences(text)
    if added and own[-1][-1].isalnum():
        own[-1] += "."
    return (*own, *clauses.sentences(clauses.LONG)[index::among][:added])


def all_grown(texts: Sequence[str], added: int) -> list[str]:
    """Lengthen each of ``texts`` with sentences of its own."""
    if not added:
        return list(texts)
    return [" ".join(grown(text, added, at, len(texts))) for at, text in enumerate(texts)]


@dataclass(frozen=True)
class Departure:
    """A translation of a whole text, beside the same model's of one sentence at a time."""

    whole: list[tuple[str, bool]]  # each word, and whether the other translation lacks it there
    by_clause: list[tuple[str, bool]]

    @property
    def kept(self) -> float:
        """The share of the sentence-by-sentence words that survive, in order."""
        return 1 - sum(lost for _, lost in self.by_clause) / max(len(self.by_clause), 1)

    @property
    def written(self) -> list[str]:
        """The words of the whole translation, in lower case."""
        return french_words(" ".join(word for word, _ in self.whole))

    @property
    def missing(self) -> list[str]:
        """The sentence-by-sentence words that stand nowhere in the whole, in lower case."""
        by_clause, written = (
            french_words(" ".join(word for word, _ in self.by_clause)),
            self.written,
        )
        return [word for word in dict.fromkeys(by_clause) if word not in written]


def departure(whole_output: str, clause_outputs: Sequence[str]) -> Departure:
    whole, by_clause = whole_output.split(), " ".join(clause_outputs).split()
    return Departure(
        list(zip(whole, changed(by_clause, whole), strict=True)),
        list(zip(by_clause, changed(whole, by_clause), strict=True)),
    )
