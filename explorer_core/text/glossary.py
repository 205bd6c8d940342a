"""A word list that says in English what a French word usually means."""

import re
from collections.abc import Mapping

_FRENCH_WORD = re.compile(r"[^\W\d_]+'?")  # "l'eau" is two words


def french_words(text: str) -> list[str]:
    return _FRENCH_WORD.findall(text.lower())


def gloss(glossary: Mapping[str, str], french: str) -> str:
    """Word by word, or "" if the list has none of them. "?" stands for one that it lacks."""
    found = [glossary.get(word) for word in french_words(french)]
    return " ".join(dict.fromkeys(english or "?" for english in found)) if any(found) else ""
