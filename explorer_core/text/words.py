"""Token labels for reading, and pieces merged into words."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from explorer_core.text.scripts import MARK, UNSPACED
from explorer_core.text.tokenizer import (
    END_LABEL,
    LANGUAGE_LABEL,
    OPENING_LABEL,
    START_LABEL,
    UNFINISHED,
)


def is_special(token: str) -> bool:
    return token in (START_LABEL, END_LABEL, OPENING_LABEL) or bool(LANGUAGE_LABEL.fullmatch(token))


def narrow(token: str) -> str:
    """For a column of its own: visible, and with a sign for the end token."""
    return "⊣" if token == END_LABEL else visible(token)


def visible(token: str) -> str:
    """A token on its own, as on an axis, where a bare space would not show."""
    return token.replace("\n", "↵").strip() or "␣"


def quoted_list(items: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(f"“{item[:30]}”" for item in items[:most]) + rest


def _in_word(character: str) -> bool:
    return character.isalnum() or character in ("'", "’", UNFINISHED) or bool(MARK.match(character))


def _continues_word(previous: str, token: str) -> bool:
    if MARK.match(token):  # a vowel sign or a joiner belongs to whatever it follows
        return bool(previous) and not is_special(previous)
    is_unspaced = UNSPACED.match(previous[-1:]) or UNSPACED.match(token)
    return _in_word(previous[-1:]) and _in_word(token[:1]) and not is_unspaced


def word_groups(tokens: Sequence[str]) -> list[range]:
    """The tokens of each word. Punctuation stands alone; a bare space joins what follows it.

    In a script without spaces, such as Chinese, nothing shows where a word ends: tokens stay apart.
    """
    groups: list[range] = []
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else ""
        follows_on = (previous == " " or previous.endswith(UNFINISHED)) and not is_special(token)
        if follows_on or _continues_word(previous, token):
            groups[-1] = range(groups[-1].start, index + 1)
        else:
            groups.append(range(index, index + 1))
    return groups


def joined(tokens: Sequence[str]) -> str:
    return "".join(token.removesuffix(UNFINISHED) for token in tokens[:-1]) + "".join(tokens[-1:])


def changed(before: Sequence[str], after: Sequence[str]) -> list[bool]:
    """For each item of ``after``, whether it is new."""
    marks = [True] * len(after)
    for _, start, size in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_matching_blocks():
        marks[start : start + size] = [False] * size
    # A match may pair items that only happen to be equal, as the 03 of 03-07 and of 02-03.
    in_place = [old != new for old, new in zip(before, after, strict=False)]
    return in_place if len(before) == len(after) and sum(in_place) <= sum(marks) else marks


def shortened(text: str, longest: int) -> str:
    """Cut ``text`` to ``longest`` characters at most, of which the last is then an ellipsis."""
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"
