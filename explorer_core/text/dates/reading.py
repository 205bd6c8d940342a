"""What a written date means, when that is certain.

This only judges and annotates: it never touches a model's input or output.
"""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from explorer_core.text.dates import calendar_words as words
from explorer_core.text.normalize import strip_accents

FIELDS = ("year", "month", "day")
ISO_STEPS = {"year": range(0, 4), "month": range(5, 7), "day": range(8, 10)}
FIRST_YEAR, LAST_YEAR = 1000, 2999

_PART = re.compile(
    r"(?P<digits>[0-9]+)(?P<suffix>(?:st|nd|rd|th|er)(?![a-z]))?"
    r"|(?:twenty|thirty)[- ][a-z]+(?:st|nd|rd|th)\b|[^\W0-9]+|[^\s.,/()!?-]"
)
_FILLERS = {"the", "of", "on", "le"}
_RELATIVE = set(
    "next last this today tomorrow yesterday ago prochain dernier demain hier aujourd".split()
)
_ORDINALS = {name: day for day, name in enumerate(words.ENGLISH_ORDINALS, 1)} | {"premier": 1}


@dataclass(frozen=True)
class Reading:
    day: date | None = None
    certain: bool = False
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # field -> characters
    notice: str = ""

    def verdict(self, output: str) -> bool | None:
        """Right, wrong, or None where nobody can say."""
        return output == self.day.isoformat() if self.day and self.certain else None


@dataclass(frozen=True)
class _Part:
    value: int
    span: tuple[int, int]
    digits: int = 0
    ordinal: bool = False


class _Unreadable(Exception):
    pass


def _plain(word: str) -> str:
    return strip_accents(word).lower()


@cache
def _months() -> dict[str, int]:
    return {
        _plain(name): month
        for language in words.LANGUAGES
        for month in range(1, 13)
        for name in words.month_names(language, month)
    }


@cache
def _weekdays() -> dict[str, int]:
    """Name -> 0 for Sunday, and so on."""
    found = {}
    for language in words.LANGUAGES:
        full, short = words.weekday_names(language)
        for name in (*full, *short):
            found[_plain(name)] = next(i for i, day in enumerate(full) if day[:3] == name[:3])
    return found


def read_date(text: str) -> Reading:
    """Read normalised text. Numbers go day first unless that is impossible or the year leads."""
    try:
        numbers, months, weekdays = _parts(text)
        parts, two_ways = _assign(numbers, months)
        day = _calendar_day(*(parts[name].value for name in FIELDS))
    except _Unreadable as cause:
        return Reading(notice=f"{cause} The output is the model's guess, and is not marked.")
    spans = {name: parts[name].span for name in FIELDS}
    if two_ways:
        notice = (
            f"This date can be read two ways, {_spoken(day)} or "
            f"{_spoken(date(day.year, day.day, day.month))}. The models read the day first."
        )
        return Reading(day, False, spans, notice)
    if weekdays and weekdays[0] != day.isoweekday() % 7:
        weekday = words.weekday_names("en")[0][day.isoweekday() % 7]
        notice = f"{_spoken(day)} is a {weekday}. The models learned to ignore the weekday."
        return Reading(day, True, spans, notice)
    return Reading(day, True, spans)


def _spoken(day: date) -> str:
    return f"{day.day} {words.month_names('en', day.month)[0]} {day.year}"


def _parts(text: str) -> tuple[list[_Part], list[_Part], list[int]]:
    numbers, months, weekdays, strangers = [], [], [], []
    maybe_mardi = None
    for match in _PART.finditer("".join((_plain(character) or "?")[0] for character in text)):
        word, (start, end) = match[0].replace(" ", "-"), match.span()
        if (digits := match["digits"]) and len(digits) == 8:
            for a, b in ((0, 4), (4, 6), (6, 8)):
                numbers.append(_Part(int(digits[a:b]), (start + a, start + b), b - a))
        elif digits and len(digits) <= 4:
            numbers.append(_Part(int(digits), (start, end), len(digits), bool(match["suffix"])))
        elif word in _ORDINALS:
            numbers.append(_Part(_ORDINALS[word], (start, end), ordinal=True))
        elif word in _months():
            months.append(_Part(_months()[word], (start, end)))
            if word == "mar" and not maybe_mardi:
                maybe_mardi = months[-1]
        elif word in _weekdays():
            weekdays.append(_weekdays()[word])
        elif word not in _FILLERS:
            strangers.append(text[start:end])
    if maybe_mardi and len(months) + len(numbers) > 3:
        months.remove(maybe_mardi)
    if _RELATIVE & set(map(_plain, strangers)) and len(strangers) < 4 and len(numbers) < 2:
        raise _Unreadable("This date is relative to today, and the models have no calendar.")
    if not (numbers or months or weekdays):
        raise _Unreadable("This is not a date, and dates are all that this model has seen.")
    if strangers:
        raise _Unreadable(f"“{strangers[0][:20]}” is not part of a date as the models know them.")
    return numbers, months, weekdays


def _assign(numbers: list[_Part], months: list[_Part]) -> tuple[dict[str, _Part], bool]:
    """Which part is which field, and whether day and month could be swapped."""
    count = len(numbers) + len(months)
    years = [part for part in numbers if part.digits > 2]
    others = [part for part in numbers if part.digits <= 2]
    if count > 3 or len(months) > 1 or len(years) > 1:
        raise _Unreadable("There is more here than one day, one month and one year.")
    if count < 3:
        has = {"day": others, "month": months or len(others) > 1, "year": years}
        missing = " and no ".join(name for name, found in has.items() if not found)
        raise _Unreadable(f"This date is incomplete: it has no {missing}.")
    if not years:
        raise _Unreadable("The year has two digits, so its century is unknown.")
    year = years[0]
    if months:
        return {"year": year, "month": months[0], "day": others[0]}, False
    if year is numbers[1] or any(part.ordinal for part in others):
        raise _Unreadable("It is not clear which number is the day and which the month.")
    day, month = others
    if year is numbers[0] or month.value > 12 >= day.value:
        return {"year": year, "month": day, "day": month}, False
    return {"year": year, "month": month, "day": day}, month.value != day.value <= 12


def _calendar_day(year: int, month: int, day: int) -> date:
    if not FIRST_YEAR <= year <= LAST_YEAR:
        raise _Unreadable(f"The models know the years {FIRST_YEAR} to {LAST_YEAR}, not {year}.")
    if not 1 <= month <= 12:
        raise _Unreadable(f"This date does not exist: there is no month {month}.")
    try:
        return date(year, month, day)
    except ValueError:
        name = words.month_names("en", month)[0]
        raise _Unreadable(f"This date does not exist: {name} {year} has no day {day}.") from None
