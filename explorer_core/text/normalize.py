"""One spelling for text that only looks different."""

import re
import unicodedata

PLAIN_QUOTES = str.maketrans("‘’ʼ´“”„‐‑‒–−", "''''\"\"\"-----")
# What editors and pastes leave behind: controls, soft hyphens, zero-width spaces, marks of
# direction and byte-order marks. A joiner is spelling, unless it has nothing before it to join.
_RESIDUE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff]"
)
_LOOSE_JOINERS = re.compile(r"(?<!\S)[\u200c\u200d\ufe00-\ufe0f]+")


def _is_visible(character: str) -> bool:
    if character.isspace():
        return True
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs") and not is_variation_selector


def normalize(text: str) -> str:
    """Drop invisible characters, apply NFKC, straighten quotes and collapse white space.

    Stored models were trained on exactly this, so it must never change.
    """
    if not text.isprintable() or "\ufe0f" in text:
        text = "".join(filter(_is_visible, text))
    return " ".join(unicodedata.normalize("NFKC", text.translate(PLAIN_QUOTES)).split())


def as_written(text: str) -> str:
    """Compose accents and collapse white space, but keep superscripts, joiners and quotes."""
    if not text.isprintable() or "\ufe0f" in text:
        text = _LOOSE_JOINERS.sub("", _RESIDUE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def strip_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
