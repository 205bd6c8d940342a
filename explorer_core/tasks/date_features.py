"""Dates that differ in one field, written in the same way."""

import random
from collections.abc import Callable
from datetime import date

from explorer_core.tasks.minimal_pairs import MinimalPair
from explorer_core.text.dates.calendar_words import month_names
from explorer_core.text.dates.generator import split_of

_FORMS = (
    "{day} {month} {year}", "{month} {day}, {year}", "{day} {short} {year}",
    "{day:02}/{number:02}/{year}",
)  # fmt: skip
YEAR_DIGITS = {"millennium": 0, "century": 1, "decade": 2, "year's last digit": 3}
_Feature = tuple[Callable[[date], str], Callable[[date, random.Random], date]]  # read, and change


def with_digit(year: int, place: int, rng: random.Random) -> int:
    """Another year from 1000 to 2999, with only that digit changed."""
    digits = str(year)
    other = rng.choice([d for d in ("0123456789" if place else "12") if d != digits[place]])
    return int(digits[:place] + other + digits[place + 1 :])


def _year_feature(place: int) -> _Feature:
    return (
        lambda day: str(day.year)[place],
        lambda day, rng: day.replace(year=with_digit(day.year, place, rng)),
    )


_FEATURES: dict[str, _Feature] = {
    "month": (lambda day: str(day.month), lambda day, rng: day.replace(month=rng.randint(1, 12))),
    "day": (lambda day: str(day.day), lambda day, rng: day.replace(day=rng.randint(1, 28))),
    **{name: _year_feature(place) for name, place in YEAR_DIGITS.items()},
}


def _written(day: date, form: str) -> str:
    month, short = month_names("en", day.month)[:2]
    names = {"month": month.title(), "short": short.title(), "number": day.month}
    return form.format(day=day.day, year=day.year, **names)


def minimal_pairs(count: int, split: str) -> dict[str, list[MinimalPair]]:
    rng = random.Random(split)
    found: dict[str, list[MinimalPair]] = {name: [] for name in _FEATURES}
    for name, (read, change) in _FEATURES.items():
        while len(found[name]) < count:
            one = date(rng.randint(1000, 2999), rng.randint(1, 12), rng.randint(1, 28))
            other = change(one, rng)
            if other == one or split_of(one) != split or split_of(other) == "test":
                continue
            form = rng.choice(_FORMS)
            texts = _written(one, form), _written(other, form)
            found[name].append(MinimalPair(texts, (read(one), read(other))))
    return found
