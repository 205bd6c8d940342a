"""Word links as alignment tools write them: "0-0 1-2", with "1p2" or "1?2" for a possible one."""

import re
from collections.abc import Iterable, Sequence
from operator import index
from typing import NamedTuple

from explorer_core.errors import InputError
from explorer_core.text.tables.table import quoted

Link = tuple[int, int]  # source word, target word, from 0
_LINK = re.compile(r"(\d{1,6})([-pP?])(\d{1,6})")


class Gold(NamedTuple):
    sure: frozenset[Link]
    possible: frozenset[Link]  # the sure ones too


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def is_links(text: str) -> bool:
    return bool(text.split()) and all(map(_LINK.fullmatch, text.split()))


def parse_gold(text: str, first: int = 0) -> Gold:
    """One pair's links, whose words are counted from ``first``."""
    sure, possible = set(), set()
    for written in text.split():
        if not (found := _LINK.fullmatch(written)):
            raise InputError(
                f"{quoted(written, 20)} is no link such as 0-1, or 0p1 for a possible."
            )
        link = int(found[1]) - first, int(found[3]) - first
        possible.add(link)
        if found[2] == "-":
            sure.add(link)
    return Gold(frozenset(sure), frozenset(possible))


def read_gold(given: object) -> Gold:
    """One pair's links from a program: their text, or a collection of sure (source, target)."""
    if isinstance(given, str):
        return parse_gold(given)
    try:
        links = frozenset((index(i), index(j)) for i, j in given)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        raise InputError("Gold links are text such as '0-0 1p2', or pairs of numbers.") from None
    return Gold(links, links)


def misfit(gold: Gold, pair: tuple[str, str]) -> Link | None:
    """A link to a word that the pair lacks, if there is one."""
    sources, targets = (range(len(text.split())) for text in pair)
    return next(
        ((i, j) for i, j in sorted(gold.possible) if i not in sources or j not in targets), None
    )


def counted_from(lines: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[int]:
    """Those of 0 and 1 from which the links may be counted, and all find their words."""
    both = list(zip(lines, pairs, strict=True))
    return [n for n in (0, 1) if not any(misfit(parse_gold(line, n), pair) for line, pair in both)]


def error_rate(gold: Sequence[Gold], found: Iterable[Iterable[Link]]) -> float:
    """Och and Ney's alignment error rate, in percent: 1 - (|A∩S| + |A∩P|) / (|A| + |S|)."""
    right = total = 0
    for wanted, some in zip(gold, found, strict=True):
        links = set(some)
        right += len(links & wanted.sure) + len(links & wanted.possible)
        total += len(links) + len(wanted.sure)
    return 100 * (1 - right / total) if total else 0.0
