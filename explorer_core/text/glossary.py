"""A word list that says in English what a French word usually means."""

import re
from collections.abc import Mapping

_LETTERS = r"[^\W\d_]+"
_WHOLE = r"aujourd'hui|quelqu'un|rendez-vous|d'(?:accord|abord|ailleurs|habitude)"
_PRONOUN = r"(?:je|[tm]oi|tu|ils?|elles?|on|[nv]ous|ce|l[ae]s?|lui|leur|y|en|ci|là|[lmt])\b"
# "l'eau" and "dis-moi" are two words each, and "après-midi" is one.
_FRENCH_WORD = re.compile(rf"(?:{_WHOLE})\b|{_LETTERS}(?:-(?!{_PRONOUN}){_LETTERS})*'?")
_FUSED = {"au": ("à", "le"), "aux": ("à", "les"), "du": ("de", "le")}


def french_words(text: str) -> list[str]:
    """In lower case, and in full: "j'" is "je", and "au" is "à le"."""
    text = re.sub(r"\bs'(?=ils?\b)", "si ", text.lower().replace("-t-", " "))
    words = (re.sub("'$", "e", word) for word in _FRENCH_WORD.findall(text))
    return [part for word in words for part in _FUSED.get(word, (word,))]


def gloss(glossary: Mapping[str, str], french: str) -> str:
    """Word by word, or "" if the list has none of them. "?" stands for one that it lacks.

    An empty entry is a word that English does without, such as the "se" of "se lever".
    """
    words = (
        part
        for word in french_words(french)
        for part in ([word] if word in glossary else word.split("-"))
    )
    found = [glossary.get(word, "?") for word in words]
    return " ".join(dict.fromkeys(filter(None, found))) if set(found) - {"?", ""} else ""
