"""Which token someone means by a word that they type for one step of an output.

Most vocabularies hold a word twice, with and without a space before it, and nobody types that
space. So the step decides: "on" is "on" after "qu'", and " on" after "si".
"""

from collections.abc import Sequence

from explorer_core.decoding.inputs import clean
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import END, UNFINISHED, UNKNOWN
from explorer_core.text.words import is_special
from explorer_core.trace import Candidates

_JOINS_THE_NEXT_WORD = ("'", "’", "-", "(", "[", " ", "\n")


def _is_spaced(model: Model, word: str, before: Sequence[int], written: int | None) -> bool:
    """Whether ``word`` has a space before it, in place of the token ``written`` if there is one."""
    tokenizer = model.tokenizer
    if tokenizer.unit == "character":
        return False
    *earlier, label = tokenizer.spell([*before, END if written is None else written])
    bare = label.lstrip(" ")
    if not word[0].isalnum():  # French puts a space before some marks, such as " ?"
        return label != bare and not bare[:1].isalnum() and word[0] not in ".,"
    if label != bare or bare[0].isalnum() or bare == UNFINISHED:
        return label != bare
    if text := "".join(one for one in earlier if not is_special(one)):
        return not text.endswith(_JOINS_THE_NEXT_WORD)
    return tokenizer.target("a").labels[-1] != "a" or " " in tokenizer.target("a").labels


def _first_piece(model: Model, text: str, before: Sequence[int]) -> int | None:
    """The token with which the tokenizer would go on to ``text``, or else the longest that fits."""
    tokenizer = model.tokenizer
    ids = tokenizer.target(tokenizer.normalize(tokenizer.text(before) + text)).ids
    if len(ids) > len(before) and ids[: len(before)] == tuple(before):
        first = tokenizer.labels[ids[len(before)]]
        if not is_special(first) and first.startswith(" ") == text.startswith(" "):
            return ids[len(before)]
    starts = (text[:size] for size in range(len(text), 0, -1))
    return next((tokenizer.id_of[start] for start in starts if start in tokenizer.id_of), None)


def at_step(
    model: Model,
    typed: str,
    before: Sequence[int],
    written: int | None = None,
    candidates: Candidates = (),
) -> int:
    """The id that ``typed`` means after the output ``before``. A longer word gives its first piece.

    ``written`` and ``candidates`` are what the model wrote and weighed there, where that is known.
    A typed space before the word is kept.
    """
    id_of = model.tokenizer.id_of
    if typed in id_of and (typed[0].isspace() or typed[0] == "⟨" or is_special(typed)):
        return id_of[typed]
    if not clean(typed, "token"):
        raise InputError("Type a token to compare.")
    word = typed.strip() if typed.strip() in id_of else model.tokenizer.normalize(typed).strip()
    is_spaced = typed[0] == " " or _is_spaced(model, word, before, written)
    spellings = [f" {word}", word] if is_spaced else [word, f" {word}"]
    if not word[0].isalnum():  # no rule for marks holds in every language, so the model's is first
        spellings[:0] = [label for label, _ in candidates if label in spellings]
    elif written is not None or not is_spaced:  # with neither, the last word may yet go on
        spellings.pop()
    found = next((id_of[label] for label in spellings if label in id_of), None)
    if found is None:
        found = _first_piece(model, spellings[0], before)
    if found is None or found == UNKNOWN:
        raise InputError(f"{model.name} cannot write “{word[:30]}”.")
    return found


def check_single(model: Model, typed: str) -> None:
    """Raise unless ``typed`` is one token, with a space before it or without."""
    id_of = model.tokenizer.id_of
    if typed not in id_of and f" {typed}" not in id_of:
        pieces = model.tokenizer.target(model.tokenizer.normalize(typed)).labels
        shown = (piece.strip() for piece in pieces if piece.strip(" ⋯") and not is_special(piece))
        first = next(shown, "")
        offer = f" Its first piece is “{first}”." if first and first != typed.strip() else ""
        raise InputError(f"“{typed[:30]}” is not a single token of {model.name}.{offer}")
