"""A word list that says in English what a French word usually means."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

_LETTERS = r"[^\W\d_]+"
_WHOLE = r"aujourd'hui|quelqu'un|rendez-vous|d'(?:accord|abord|ailleurs|habitude)"
_PRONOUN = r"(?:je|[tm]oi|tu|ils?|elles?|on|[nv]ous|ce|l[ae]s?|lui|leur|y|en|ci|là|[lmt])\b"
# "l'eau" and "dis-moi" are two words each, and "après-midi" is one.
_FRENCH_WORD = re.compile(rf"(?:{_WHOLE})\b|{_LETTERS}(?:-(?!{_PRONOUN}){_LETTERS})*'?")
_FUSED = {"au": ("à", "le"), "aux": ("à", "les"), "du": ("de", "le")}
_GRAMMATICAL = frozenset(("ce", "cet", "cette", "de", "à", "en", "y", "se"))
_ENGLISH_WORD = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*")
_IN_FULL = {
    r"\bwon't": "will not",
    r"\bcan(?:'t|not)": "can not",
    r"(?:\bdo|\bdoes|\bdid)?n't\b": " not",
    r"\b(it|he|she|that|there|here|what|who|where|how)'s": r"\1 is",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
    r"'s\b": "",
}


def english_words(text: str) -> list[str]:
    """In lower case, and in full: "I'm" is "i am"."""
    text = text.lower()
    if "'" in text or "cannot" in text:
        for short, full in _IN_FULL.items():
            text = re.sub(short, full, text)
    return _ENGLISH_WORD.findall(text)


def french_words(text: str) -> list[str]:
    """In lower case, and in full: "j'" is "je", and "au" is "à le"."""
    text = re.sub(r"\bs'(?=ils?\b)", "si ", text.lower().replace("-t-", " "))
    words = (re.sub("'$", "e", word) for word in _FRENCH_WORD.findall(text))
    return [part for word in words for part in _FUSED.get(word, (word,))]


_spelt_out = lru_cache(8192)(french_words)  # a page asks for the same words again and again


@dataclass(frozen=True)
class ForSource(Mapping[str, str]):
    """A word list that prefers a listed sense which the source has: "lit" is "bed" or "reads"."""

    usual: Mapping[str, str]
    others: Mapping[str, str]  # a word's further senses, with spaces between them
    source_words: frozenset[str]

    def __getitem__(self, french: str) -> str:
        senses = [self.usual[french], *self.others.get(french, "").split()]
        # English often does without these, as in "pomme de terre" and "ce soir".
        otherwise = "" if self.source_words and french in _GRAMMATICAL else senses[0]
        return next((sense for sense in senses if sense.lower() in self.source_words), otherwise)

    def __contains__(self, french: object) -> bool:
        return french in self.usual

    def __iter__(self) -> Iterator[str]:
        return iter(self.usual)

    def __len__(self) -> int:
        return len(self.usual)


def gloss(glossary: Mapping[str, str], french: str) -> str:
    """Word by word, or "" if the list has none of them. "?" stands for one that it lacks.

    An empty entry is a word that English does without, such as the "se" of "se lever".
    """
    if french.lower() == "ce":  # written in full it is "this", though the list has it with "c'"
        french = "cet"
    words = (
        part
        for word in _spelt_out(french)
        for part in ([word] if word in glossary else word.split("-"))
    )
    found = [glossary.get(word, "?") for word in words]
    return " ".join(dict.fromkeys(filter(None, found))) if set(found) - {"?", ""} else ""
