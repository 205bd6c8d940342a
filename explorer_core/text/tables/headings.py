"""What the cells of a header row say about their columns."""

import re
from collections.abc import Sequence
from functools import cache

from babel.core import Locale, get_global

from explorer_core.limits import MAX_COLUMNS
from explorer_core.text.normalize import strip_accents

# Of a heading's words, the one whose kind comes first here decides: "source id", "English text".
_WORDS = {
    "id": "id ids idx index unnamed",
    "score": "score scores",
    "candidate": "candidate candidates",
    "hypothesis": "hypothesis hyp prediction predicted mt machine",
    "reference": "reference references ref expected gold",
    "target": "target targets tgt trg cible receiver",
    "output": "output outputs translation translations translated traduction iso",
    "source": "source src input inputs original donor",
    "language": "",
    "text": "text texts texte sentence sentences",
    "item": "date dates word words phrase phrases",  # the source only if nothing else can be
    "": "other system",
}
_KIND_OF = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# "no", "it" and "to" are words too, so a code counts only beside one of these languages.
_COMMON_LANGUAGES = ("en", "fr", "de", "es")
_ASIDES = re.compile(r"\(.*\)|\[.*\]|^translation\.|(?<=^[a-z]{2})[-_]\w\w$|_[A-Z][a-z]{3}$|\d")


def key(heading: str) -> str:
    """One spelling for the ways of writing a heading."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", strip_accents(heading).lower()))


@cache
def _languages() -> dict[str, str]:
    """A name or a code of two or three letters -> the code of two."""
    names = (Locale(locale).languages.items() for locale in _COMMON_LANGUAGES)
    found = {key(name): code for some in names for code, name in some if len(code) == 2}
    return {code: code for code in found.values()} | dict(get_global("language_aliases")) | found


def _heading(cell: str) -> tuple[str, str]:
    """Its kind, and the language as it names it."""
    words = key(_ASIDES.sub(" ", cell.strip())).split()
    rest = " ".join(word for word in words if word not in _KIND_OF)
    if cell.endswith((".", "?", "!")) or (rest and rest not in _languages()):
        return "", ""
    found = {_KIND_OF.get(word, "language") for word in words}
    return min(found, key=list(_WORDS).index, default=""), rest


def kinds(cells: Sequence[str]) -> list[str]:
    """For each cell, a key of ``_WORDS``; empty if it is no heading that we know."""
    found = [_heading(cell[:100]) for cell in cells[:MAX_COLUMNS]]
    codes = [_languages()[name] for kind, name in found if kind == "language"]
    if len(cells) == len(codes) == 2 and codes[0] == codes[1]:
        return ["language", ""]  # "English, anglais" may well be a pair
    shortest = 2 if set(codes) & set(_COMMON_LANGUAGES) else 4
    return ["" if kind == "language" and len(name) < shortest else kind for kind, name in found]


def roles(kinds: Sequence[str], candidates: bool = False) -> tuple[list[int], list[int], list[int]]:
    """The columns with a claim to be the source, the target and the score."""

    def having(*wanted: str) -> list[int]:
        return [at for at, kind in enumerate(kinds) if kind in wanted]

    sources, languages = having("source", "text"), having("language")
    targets = having("target", "reference") or having("output") or having("candidate", "hypothesis")
    if candidates:  # which are to be ranked, not scored against
        targets = having("candidate") or having("target", "reference", "output", "hypothesis")
    if len(languages) == 2 and not (sources and targets):
        sources, targets = languages[:1], languages[1:]
    elif len(languages) == 1 and not targets and (sources or having("item")):
        targets = languages
    else:
        sources += languages
    return sources or having("item"), targets, having("score")


def names_a_pair(cells: Sequence[str]) -> bool:
    """Whether these cells head a source and something beside it."""
    sources, targets, scores = roles(found := kinds(cells))
    return bool(sources and (targets or scores or "id" in found or len(sources) > 1))
