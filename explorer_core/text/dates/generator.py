"""A seeded generator of dates as people write them in English and French."""

import random
import re
import zlib
from dataclasses import dataclass
from datetime import date
from typing import Literal

from explorer_core.text.dates import calendar_words as words
from explorer_core.text.normalize import strip_accents

Split = Literal["train", "dev", "test"]

# In a pattern, Y, M and D are the fields and "_" is one separator used throughout.
_NAMED = {
    "en": (
        *["D M Y"] * 4, *["M D, Y"] * 4, *["M D Y"] * 2, "D M, Y", "the D of M Y", "the D of M, Y",
        "D of M Y", "the D M Y", "M the D, Y", "M the D Y", "M D,Y", "M, D, Y", "D_M_Y", "D_M_Y",
        "M_D_Y", "Y_M_D", "Y M D", "Y, M D", "Y, D M", "D. M Y", "DMY",
    ),
    "fr": (*["D M Y"] * 6, *["le D M Y"] * 3, "D M, Y", "D_M_Y", "Y M D", "M D, Y"),
}  # fmt: skip
_SEPARATORS = (*"////---...  ", " / ", " - ", ". ")


@dataclass(frozen=True)
class WrittenDate:
    text: str
    day: date
    spans: dict[str, tuple[int, int]]  # "year", "month", "day" -> characters of ``text``

    @property
    def iso(self) -> str:
        return self.day.isoformat()


def split_of(day: date) -> Split:
    """A twentieth of all days are for testing and a twentieth for development, however written."""
    bucket = zlib.crc32(day.isoformat().encode()) % 20
    return "test" if bucket == 0 else "dev" if bucket == 1 else "train"


def generate(count: int, split: Split, seed: int = 0) -> list[WrittenDate]:
    rng = random.Random(f"{split} {seed}")
    dates: list[WrittenDate] = []
    while len(dates) < count:
        first, last = (1900, 2099) if rng.random() < 0.2 else (1000, 2999)
        ordinal = rng.randint(date(first, 1, 1).toordinal(), date(last, 12, 31).toordinal())
        if split_of(day := date.fromordinal(ordinal)) == split:
            dates.append(write(day, rng))
    return dates


def write(day: date, rng: random.Random) -> WrittenDate:
    """One way of writing ``day``."""
    language = "en" if rng.random() < 0.65 else "fr"
    pattern, fields = _numeric(day, rng) if rng.random() < 0.3 else _named(day, language, rng)
    fields["Y"] = str(day.year)
    before, after = _surroundings(language, pattern, rng)
    text, spans = before, {}
    for part in re.split("([YMD])", pattern.replace("_", rng.choice(_SEPARATORS))):
        if part in fields:
            name = {"Y": "year", "M": "month", "D": "day"}[part]
            spans[name] = (len(text), len(text) + len(fields[part]))
        text += fields.get(part, part)
    text += after
    if rng.random() < 0.3:
        text = strip_accents(text)
    recase = rng.choice((str, str, str, str.lower, str.upper, str.title))
    return WrittenDate(recase(text), day, spans)


def _numeric(day: date, rng: random.Random) -> tuple[str, dict[str, str]]:
    patterns = ["D_M_Y"] * 8 + ["Y_M_D"] * 5 + ["YMD"]
    if day.day > 12:  # month first only where day first is impossible
        patterns += ["M_D_Y"] * 6
    pattern = rng.choice(patterns)
    day_width = month_width = 2 if pattern == "YMD" or rng.random() < 0.6 else 1
    if pattern != "YMD" and rng.random() < 0.15:
        month_width = 3 - day_width
    return pattern, {"D": f"{day.day:0{day_width}}", "M": f"{day.month:0{month_width}}"}


def _named(day: date, language: str, rng: random.Random) -> tuple[str, dict[str, str]]:
    pattern = rng.choice(_NAMED[language])
    spaced = " " in pattern
    full, *abbreviations = words.month_names(language, day.month)
    month = full if rng.random() < 0.55 else rng.choice(abbreviations)
    if month != full and spaced and rng.random() < 0.4:
        pattern = pattern.replace("M", "M.")
    spellings = [str(day.day)] * 4 + [f"{day.day:02}"] * 2
    if spaced and language == "en":
        spellings += [f"{day.day}{words.ordinal_suffix(day.day)}"] * 4
        spellings.append(words.ENGLISH_ORDINALS[day.day - 1].replace("-", rng.choice("-- ")))
    elif spaced and day.day == 1:
        spellings += ["1er"] * 10 + ["premier"] * 4
    return pattern, {"D": rng.choice(spellings), "M": month}


def _surroundings(language: str, pattern: str, rng: random.Random) -> tuple[str, str]:
    """What stands before and after. The weekday is random, since people get it wrong too."""
    full, short = words.weekday_names(language)
    weekday = rng.choice(full) if rng.random() < 0.6 else rng.choice(short) + rng.choice(("", "."))
    before = after = ""
    roll = rng.random()
    if roll < 0.25:
        before = weekday + rng.choice((", ", " "))
    elif roll < 0.28:
        after = rng.choice((f", {weekday}", f" {weekday}", f" ({weekday})"))
    if rng.random() < 0.06 and not pattern.startswith("le"):
        before = ("on " if language == "en" else "le ") + before
    if rng.random() < 0.08 and not after.endswith("."):
        after += rng.choice("....,!?")
    return before, after
