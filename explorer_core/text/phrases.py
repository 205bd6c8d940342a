"""A phrase table: short English phrases, each with its French translations and their counts."""

import gzip
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from explorer_core.text.normalize import normalize

LONGEST_PHRASE = 4  # words of English
_HEADER = "# phrase table, format 1"
_WORD = r"\w+(?:-\w+)*"
_ENGLISH = re.compile(rf"{_WORD}(?:'\w+)?|\S")  # "don't" is one word
_FRENCH = re.compile(rf"(?:[Aa]ujourd'|[Qq]uelqu')?{_WORD}'?|\S")  # "l'eau" is two


@dataclass(frozen=True)
class Entry:
    seen: int  # how often the phrase was aligned with anything
    translations: Mapping[str, int]  # the commonest, commonest first


PhraseTable = Mapping[str, Entry]


def english_tokens(text: str) -> list[str]:
    """Split English into words, in lower case, and marks."""
    return _ENGLISH.findall(normalize(text).lower())


def french_tokens(text: str) -> list[str]:
    return _FRENCH.findall(normalize(text))


def is_word(token: str) -> bool:
    return token[0].isalnum()


def spelled(words: Iterable[str]) -> str:
    return " ".join(words).replace("' ", "'")


def as_phrase(text: str) -> str:
    """Spell ``text`` as the table does, or give "" if it is too long or has a mark inside."""
    words = english_tokens(normalize(text).strip('"').rstrip(" .?!"))
    return " ".join(words) if len(words) <= LONGEST_PHRASE and all(map(is_word, words)) else ""


def packed(table: PhraseTable) -> bytes:
    """Write gzipped TSV: a phrase, its count, and then each translation with its own."""
    lines = [_HEADER]
    for phrase, entry in sorted(table.items()):
        cells = (f"{french}\t{count}" for french, count in entry.translations.items())
        lines.append("\t".join([phrase, str(entry.seen), *cells]))
    return gzip.compress("\n".join(lines).encode(), mtime=0)


class StoredTable(Mapping[str, Entry]):
    """The table in a file. A row is taken apart only when it is asked for, which saves memory."""

    def __init__(self, path: Path) -> None:
        _, *lines = gzip.decompress(path.read_bytes()).decode().split("\n")
        self._rows = dict(line.split("\t", 1) for line in lines)

    def __getitem__(self, phrase: str) -> Entry:
        seen, *cells = self._rows[phrase].split("\t")
        return Entry(int(seen), dict(zip(cells[::2], map(int, cells[1::2]), strict=True)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
