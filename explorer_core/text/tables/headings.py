"""What the cells of a header row say about their columns."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from babel import Locale

from explorer_core.limits import MAX_COLUMNS
from explorer_core.text.normalize import strip_accents

# Of a heading's words, the one whose kind comes first here decides: "source id", "English text".
_WORDS = {
    "id": "id ids idx index unnamed",
    "score": "score scores",
    "candidate": "candidate candidates",
    "hypothesis": "hypothesis hyp prediction predicted mt machine",
    "reference": "reference references ref expected gold",
    "target": "target targets tgt trg cible",
    "output": "output outputs translation translations translated traduction iso",
    "source": "source src input inputs original",
    "language": "",
    "text": "text texts texte sentence sentences",
    "item": "date dates word words phrase phrases",  # the source only if nothing else can be
    "": "other system",
}
_KIND_OF = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_LONG_CODES = dict(
    pair.split(":")
    for pair in "eng:en fra:fr fre:fr deu:de ger:de spa:es ita:it por:pt nld:nl rus:ru zho:zh "
    "jpn:ja kor:ko ara:ar hin:hi".split()
)
# "no", "it" and "to" are words too, so a code counts only beside one of these languages.
_COMMON_LANGUAGES = ("en", "fr", "de", "es")
_WITH_REGION = re.compile(r"(?<=^[a-z]{2})[-_][A-Za-z]{2}$|(?<=^[a-z]{3})_[A-Z][a-z]{3}$")


class Heading(NamedTuple):
    kind: str = ""
    language: str = ""
    is_code: bool = False


def key(heading: str) -> str:
    """One spelling for the ways of writing a heading."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", strip_accents(heading).lower()))


@cache
def _languages() -> dict[str, str]:
    """A name or a code -> the code."""
    names = (Locale(locale).languages.items() for locale in _COMMON_LANGUAGES)
    found = {key(name): code for some in names for code, name in some if len(code) == 2}
    return found | {code: code for code in found.values()} | _LONG_CODES


def _heading(cell: str) -> Heading:
    cell = cell.strip()
    if len(cell) > 60 or cell.endswith((".", "?", "!")):
        return Heading()
    name = re.sub(r"\(.*\)|\[.*\]", "", cell.removeprefix("translation.")).strip()
    words = [word for word in key(_WITH_REGION.sub("", name)).split() if not word.isdecimal()]
    kinds = {_KIND_OF[word] for word in words if word in _KIND_OF}
    rest = " ".join(word for word in words if word not in _KIND_OF)
    if rest and rest not in _languages():
        return Heading()
    kinds |= {"language" if rest else ""}
    return Heading(min(kinds, key=list(_WORDS).index), _languages().get(rest, ""), len(rest) < 4)


def kinds(cells: Sequence[str]) -> list[str]:
    """For each cell, a key of ``_WORDS``; empty if it is no heading that we know."""
    found = list(map(_heading, cells[:MAX_COLUMNS]))
    languages = [heading.language for heading in found if heading.kind == "language"]
    if len(languages) == 2 and len(set(languages)) == 1 and len(cells) == 2:
        return ["language", ""]  # "English, anglais" may well be a pair
    codes_count = any(language in _COMMON_LANGUAGES for language in languages)
    return [
        "" if kind == "language" and is_code and not codes_count else kind
        for kind, _, is_code in found
    ]


def roles(kinds: Sequence[str], candidates: bool = False) -> dict[str, list[int]]:
    """Role -> every column with a claim to it. With ``candidates``, targets are to be ranked."""

    def having(*wanted: str) -> list[int]:
        return [at for at, kind in enumerate(kinds) if kind in wanted]

    sources, languages = having("source", "text"), having("language")
    if candidates:
        targets = having("candidate") or having("target", "reference", "output", "hypothesis")
    else:
        targets = (
            having("target", "reference") or having("output") or having("candidate", "hypothesis")
        )
    if len(languages) == 2 and not (sources and targets):
        sources, targets = languages[:1], languages[1:]
    elif len(languages) == 1 and not targets and (sources or having("item")):
        targets = languages
    else:
        sources += languages
    return {"source": sources or having("item"), "target": targets, "score": having("score")}


def names_a_pair(cells: Sequence[str]) -> bool:
    """Whether these cells head a source and something beside it."""
    found = kinds(cells)
    claims = roles(found)
    beside = claims["target"] or claims["score"] or "id" in found or len(claims["source"]) > 1
    return bool(claims["source"] and beside)
