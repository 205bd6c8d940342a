"""Make an input longer, clause by clause, and see where its translation comes apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from explorer_core.tasks import clauses
from explorer_core.text.words import changed

MOST_ADDED = 9
TELLING_WORDS = 28


def grown(text: str, added: int) -> tuple[str, ...]:
    """The user's own sentences, then ``added`` more."""
    own = re.split(r"(?<=[a-z]{3}[.!?]) (?<!Mrs\. )", text)
    if added and own[-1][-1].isalnum():
        own[-1] += "."
    short, long = clauses.sentences(clauses.SHORT), clauses.sentences(clauses.LONG)
    more = [sentence for pair in zip(long[1::6], short[6::6], strict=False) for sentence in pair]
    return (*own, *more[:added])


def enough(text: str) -> int:
    """How many clauses, one at least, make it long enough for a fixed vector to fail."""
    lengths = {
        added: len(" ".join(grown(text, added)).split()) for added in range(1, MOST_ADDED + 1)
    }
    return next(added for added, words in lengths.items() if words >= TELLING_WORDS)


@dataclass(frozen=True)
class Departure:
    """Words, each with whether the other translation lacks it."""

    whole: list[tuple[str, bool]]
    by_clause: list[tuple[str, bool]]

    @property
    def kept(self) -> float:
        """The share of the clause-by-clause words that survive, in order."""
        return 1 - sum(lost for _, lost in self.by_clause) / max(len(self.by_clause), 1)


def departure(whole_output: str, clause_outputs: Sequence[str]) -> Departure:
    whole, by_clause = whole_output.split(), " ".join(clause_outputs).split()
    return Departure(
        list(zip(whole, changed(by_clause, whole), strict=True)),
        list(zip(by_clause, changed(whole, by_clause), strict=True)),
    )
