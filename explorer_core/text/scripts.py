"""What a word is, in scripts with vowel signs, with joiners, or without spaces."""

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_MARK = r"[\p{M}\u200c\u200d]"

HAN, KANA = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}]")
LETTER, MARK, UNSPACED = map(regex.compile, (r"\p{L}", _MARK, _UNSPACED))
_UNSPACED_LETTER = regex.compile(rf"{_UNSPACED}{_MARK}*\p{{P}}*")
# Where no spaces divide words, each letter with its marks stands for one.
WHOLE_WORD = regex.compile(
    rf"{_UNSPACED}{_MARK}*|[\p{{L}}--{_UNSPACED}][[\p{{L}}--{_UNSPACED}]{_MARK}]*", regex.VERSION1
)


def count_words(text: str) -> int:
    """By spaces, or in a script without them by letters."""
    return len((text if text.isascii() else _UNSPACED_LETTER.sub(" x ", text)).split())
