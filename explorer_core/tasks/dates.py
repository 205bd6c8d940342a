"""Dates as people write them, turned into ISO form. A right answer is known, so it is marked."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import ClassVar

from explorer_core.tasks import date_features
from explorer_core.tasks.base import PER_LENGTH, Field, HardCase, Item, Pair, Split, Task
from explorer_core.tasks.minimal_pairs import MinimalPair
from explorer_core.text.dates import calendar_words, generator
from explorer_core.text.dates.reading import ISO_STEPS, read_date
from explorer_core.text.tokenizer import Vocabulary

_EXAMPLES = {
    "": (
        "25 December 2026", "the 4th of July 1776", "1er août 2001", "12/25/2026", "03/04/2026",
        "31 February 2026",
    ),
    "gates": (
        "25 December 2026", "Friday, December 25, 2026", "2026-12-25", "22 February 2022",
        "14 juillet 1789",
    ),
    "context": (
        "25 December 2026", "1/2/1999", "Wednesday, the twenty-third of September 1846",
        "14 juillet 1789",
    ),
    "attention": (
        "25 December 2026", "March 14th, 1879", "12/25/2026", "25/12/2026", "22 February 2022",
    ),
    "trace": ("25 December 2026", "14 March 1879", "the 4th of July 1776", "12/03/2026"),
    "beam": ("03/04/2026", "March 2026", "3 March 26"),
    "search": ("03/04/2026", "25 December 2026", "March 2026", "3 March 26"),
    "forcing": ("25 December 800", "le quatorze juillet 1789", "25 December 2026"),
    "lab": ("25 December 2026", "July 4, 1776", "14 Mar 1879", "9 November 1989"),
}  # fmt: skip
_LINES = (
    "1/2/1999", "25/12/2026", "25 Dec 2026", "4 July 1776", "25 December 2026",
    "14 juillet 1789", "Friday, December 25, 2026", "the fourth of July, 1776",
)  # fmt: skip
_CANDIDATES = {
    "25 December 2026": ("2026-12-25", "2026-12-26", "2025-12-25", "2026-25-12"),
    "03/04/2026": ("2026-04-03", "2026-03-04", "2026-04-04"),
}
_HARD_CASES = (
    HardCase("Decmber 25, 2026", "2026-12-25", "2026-12-25"),
    HardCase("25 Dezember 2026", "2026-12-25", "2026-12-25"),
    HardCase("Christmas Day 2026", "2026-12-25", "2026-12-25"),
    HardCase("25 December 2026 at 10:30", "2026-12-25", "2026-12-25"),
    HardCase("le quatorze juillet 1789", "1789-07-14", "1789-07-14"),
    HardCase("25 December 800", "0800-12-25", "0800-12-25"),
    HardCase("4 July 3010", "3010-07-04", "3010-07-04"),
)
_BANDS = ((8, 10), (11, 14), (15, 18), (19, 23), (24, 29), (30, 45))  # of length, in characters


class Dates(Task):
    name, title, input_label = "dates", "Dates", "Type a date"
    examples_by_topic, candidates_by_input = _EXAMPLES, _CANDIDATES
    goal = "Three generations of model learnt to rewrite a date as YYYY-MM-DD. Watch them."
    lines, hard_cases = _LINES, _HARD_CASES
    bundled, test_beam = True, 1
    partners: ClassVar = {
        "25 December 2026": "25 November 2026", "14 March 1879": "14 March 1979",
        "the 4th of July 1776": "the 9th of July 1776", "12/03/2026": "12/08/2026",
    }  # fmt: skip
    read_out_fields: ClassVar = {
        "day": (slice(8, 10),),
        "month": (slice(5, 7),),
        "year": tuple(slice(at, at + 1) for at in range(4)),
    }
    data_description = "Generated dates of the years 1000 to 2999, written in English and French."
    data_terms = "Month and weekday names come from Babel (Unicode CLDR)."

    def verdict(self, source: str, output: str) -> bool | None:
        return read_date(source).verdict(output)

    def fields(self, source: str) -> list[Field]:
        spans = read_date(source).spans
        return [Field(name, range(*span), ISO_STEPS[name]) for name, span in spans.items()]

    def notices(self, source: str) -> list[str]:
        notice = read_date(source).notice
        return [notice] if notice else []

    def generate(self, count: int, split: Split, seed: int = 0) -> list[Pair]:
        return [(written.text, written.iso) for written in generator.generate(count, split, seed)]

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        return _graded()

    def changeable_parts(self, tokenizer: Vocabulary) -> tuple[str, ...]:
        return ("day", "month", "year")

    def variants(self, tokenizer: Vocabulary, text: str, donors: Sequence[str]) -> dict[str, str]:
        """Respell one field, and keep the result only if it reads as that one field changed."""
        rng = random.Random(text)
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

    def minimal_pairs(self, count: int, split: Split) -> dict[str, list[MinimalPair]]:
        return date_features.minimal_pairs(count, split)

    def contrasting(self, tokenizer: Vocabulary, text: str, feature: str = "") -> str | None:
        if not feature and text in self.partners:
            return self.partners[text]
        if feature not in date_features.YEAR_DIGITS:
            changed = self.variants(tokenizer, text, ()).get(feature or "month")
            return changed or super().contrasting(tokenizer, text, feature)
        start, end = read_date(text).spans.get("year", (0, 0))
        if end - start != 4:
            return None
        place = date_features.YEAR_DIGITS[feature]
        year = date_features.with_digit(int(text[start:end]), place, random.Random(text))
        return f"{text[:start]}{year}{text[end:]}"

    def shift(self, text: str) -> Pair:
        own = day.month if (day := read_date(text).day) else 3
        plus, minus = (calendar_words.month_names("en", m)[0] for m in (3 if own == 7 else 7, own))
        return f"10 {plus.title()} 1950", f"10 {minus.title()} 1950"

    def sample_inputs(self, tokenizer: Vocabulary, split: Split) -> list[str]:
        return [source for source, _ in self.generate(60, split)]


@cache
def _graded() -> list[list[Item]]:
    items = [Item(day.text, frozenset([day.iso])) for day in generator.generate(6000, "dev")]
    bands = ([item for item in items if low <= len(item.text) <= high] for low, high in _BANDS)
    return [band[:PER_LENGTH] for band in bands]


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
