"""Inputs of graded length to probe a model with, and small changes to any input."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from explorer_core.analysis import clauses
from explorer_core.catalog import cards
from explorer_core.limits import MAX_TOKENS
from explorer_core.models.model import PRETRAINED, Model
from explorer_core.text.dates import calendar_words, generator
from explorer_core.text.dates.reading import read_date

PER_LENGTH = 32
SENTENCE_LENGTHS = (4, 8, 16, 24, 36, 56)
_DATE_BANDS = ((8, 10), (11, 14), (15, 18), (19, 23), (24, 29), (30, 45))
T5_PREFIX = "translate English to French: "
POSITIONS = ("first", "middle", "last")


@dataclass(frozen=True)
class Item:
    text: str
    parts: frozenset[str]  # two items count as different only if they share none


def probe_set(model: Model) -> list[list[Item]]:
    """Groups of items of about one length, shortest first."""
    if model.task == "dates":
        return _dates()
    if model.task == "en-fr":
        return _sentences()
    if model.task == PRETRAINED:  # far slower, so fewer
        prefix = T5_PREFIX if model.sites.position_bias else ""
        few = (group[: PER_LENGTH // 2] for group in _sentences()[:-1])
        return [[Item(prefix + item.text, item.parts) for item in group] for group in few]
    sources = dict.fromkeys(source for source, _ in cards.samples(model))
    usable = [text for text in sources if len(model.tokenizer.source(text).ids) < MAX_TOKENS // 2]
    return _by_length(model, [Item(text, frozenset([text])) for text in usable])


@cache
def _sentences() -> list[list[Item]]:
    rng = random.Random(0)
    short, long = clauses.sentences(clauses.SHORT), clauses.sentences(clauses.LONG)
    groups = []
    for length in SENTENCE_LENGTHS:
        items: dict[Item, None] = {}
        while len(items) < PER_LENGTH:
            long_count = 1 if length == 8 else length // 12
            parts = rng.sample(long, long_count) + rng.sample(short, length // 4 - 2 * long_count)
            rng.shuffle(parts)
            items[Item(" ".join(parts), frozenset(parts))] = None
        groups.append(list(items))
    return groups


@cache
def _dates() -> list[list[Item]]:
    written = generator.generate(6000, "dev")
    return [
        [Item(w.text, frozenset([w.iso])) for w in written if low <= len(w.text) <= high][
            :PER_LENGTH
        ]
        for low, high in _DATE_BANDS
    ]


def _by_length(model: Model, items: list[Item]) -> list[list[Item]]:
    by_length: dict[int, list[Item]] = {}
    for item in items:
        by_length.setdefault(model.tokenizer.length(item.text), []).append(item)
    groups: list[list[Item]] = [[]]
    for length in sorted(by_length):
        if len(groups[-1]) >= max(PER_LENGTH, len(items) / 8):
            groups.append([])
        groups[-1] += by_length[length]
    if len(groups) > 1 and len(groups[-1]) < PER_LENGTH:
        rest = groups.pop()
        groups[-1] += rest
    rng = random.Random(0)
    return [rng.sample(group, min(len(group), PER_LENGTH)) for group in groups if len(group) > 1]


def changeable_parts(model: Model) -> tuple[str, ...]:
    if model.task == "dates":
        return ("day", "month", "year")
    unit = model.tokenizer.length_unit.removesuffix("s")
    return tuple(f"{position} {unit}" for position in POSITIONS)


def variants(model: Model, text: str, donors: list[str]) -> dict[str, str]:
    """Part -> ``text`` with that part changed. A new word comes from the same place in a donor."""
    rng = random.Random(text)
    if model.task == "dates":
        return _date_variants(text, rng)
    unit = r"\S" if model.tokenizer.unit == "character" else r"\w[\w']*"
    found = {}
    for index, part in enumerate(changeable_parts(model)):
        if old := _at_position(unit, text, index):
            offers = (_at_position(unit, donor, index) for donor in donors)
            options = sorted({new[0] for new in offers if new and new[0].lower() != old[0].lower()})
            if options:
                found[part] = text[: old.start()] + rng.choice(options) + text[old.end() :]
    return found


def _at_position(unit: str, text: str, position: int) -> re.Match[str] | None:
    start = len(T5_PREFIX) if text.startswith(T5_PREFIX) else 0  # it is not part of the sentence
    units = list(re.compile(unit).finditer(text, start))
    return units[(0, len(units) // 2, -1)[position]] if units else None


def _date_variants(text: str, rng: random.Random) -> dict[str, str]:
    """Respell one field, and keep the result only if it reads as that one field changed."""
    reading, found = read_date(text), {}
    for name, (start, end) in reading.spans.items():
        spellings = list(_spellings(name, text[start:end]))
        for spelling in rng.sample(spellings, len(spellings)):
            variant = text[:start] + spelling + text[end:]
            day = read_date(variant).day
            differ = [f for f in reading.spans if getattr(day, f, 0) != getattr(reading.day, f)]
            if differ == [name]:
                found[name] = variant
                break
    return found


def _spellings(field: str, old: str) -> Iterator[str]:
    if field == "year":
        yield from map(str, range(1000, 3000, 37))
    elif old.isdecimal():
        yield from (f"{number:0{len(old)}}" for number in range(1, 29))
    elif field == "month":
        french = old.lower() in (calendar_words.month_names("fr", m)[0] for m in range(1, 13))
        for month in range(1, 13):
            yield calendar_words.month_names("fr" if french else "en", month)[len(old) == 3]
    elif old[0].isdecimal():
        yield from (f"{day}{calendar_words.ordinal_suffix(day)}" for day in range(1, 29))
    else:
        yield from calendar_words.ENGLISH_ORDINALS[:28]
