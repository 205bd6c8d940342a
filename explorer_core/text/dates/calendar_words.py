"""The English and French words that dates are written with."""

from functools import cache

from babel.dates import get_day_names, get_month_names

LANGUAGES = ("en", "fr")

_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth".split()
ENGLISH_ORDINALS = (
    *_FIRST_NINE,
    *"tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth".split(),
    *"seventeenth eighteenth nineteenth twentieth".split(),
    *(f"twenty-{ordinal}" for ordinal in _FIRST_NINE),
    "thirtieth",
    "thirty-first",
)
# Common, but not in Babel.
_OTHER_ABBREVIATIONS = {
    "en": {9: ("Sept",)},
    "fr": {1: ("jan",), 2: ("fév",), 7: ("juill",), 9: ("sep",)},
}
_OTHER_WEEKDAYS = {"en": ("Tues", "Weds", "Thur", "Thurs"), "fr": ()}


@cache
def month_names(language: str, month: int) -> tuple[str, ...]:
    """The full name, then its abbreviations without their stops."""
    full = get_month_names("wide", locale=language)[month]
    short = get_month_names("abbreviated", locale=language)[month].rstrip(".")
    return (full, short, *_OTHER_ABBREVIATIONS[language].get(month, ()))


@cache
def weekday_names(language: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The full names from Sunday on, and the abbreviations without their stops."""
    week = (6, *range(6))
    full = tuple(get_day_names("wide", locale=language)[day] for day in week)
    short = (get_day_names("abbreviated", locale=language)[day].rstrip(".") for day in week)
    return full, (*short, *_OTHER_WEEKDAYS[language])


def ordinal_suffix(day: int) -> str:
    return "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
