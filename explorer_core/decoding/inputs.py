"""A user's text, checked against the limits and turned into a model's tokens."""

from collections.abc import Sequence

from explorer_core.errors import InputError, expect
from explorer_core.limits import MAX_CHARACTERS
from explorer_core.models.model import Model
from explorer_core.text.normalize import as_written
from explorer_core.text.tokenizer import END, Tokens

Forced = str | Sequence[str]  # text, or output tokens exactly as a trace lists them


def clean(text: str, what: str = "input") -> str:
    """Checked and tidied, with nothing lost that any model could read."""
    expect(text, str, f"The {what} must be text")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The {what} has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}."
        )
    return as_written(text)


def as_read(model: Model, text: str, what: str = "input") -> str:
    """In the spelling that this model was trained on."""
    clean(text, what)
    return model.tokenizer.normalize(text)


def _within_limit(model: Model, tokens: Tokens, what: str) -> Tokens:
    if len(tokens.ids) > model.token_limit:
        raise InputError(
            f"The {what} has {len(tokens.ids):,} tokens, counting its end. "
            f"The limit is {model.token_limit:,}."
        )
    return tokens


def read_source(model: Model, text: str) -> Tokens:
    if not as_written(text := as_read(model, text)):
        raise InputError("Type something for the model to read.")
    return _within_limit(model, model.tokenizer.source(text), "input")


def read_prefix(model: Model, prefix: Forced) -> Tokens:
    return _read_forced(model, prefix, "prefix") if len(prefix) else Tokens((), ())


def _read_forced(model: Model, prefix: Forced, what: str) -> Tokens:
    if isinstance(prefix, str):
        return _within_limit(model, model.tokenizer.target(as_read(model, prefix, what)), what)
    ids = model.tokenizer.unspell(prefix)
    if END in ids[:-1]:
        raise InputError(f"The {what} goes on after its end token.")
    return _within_limit(model, Tokens(ids, tuple(model.tokenizer.spell(ids))), what)


def read_target(model: Model, target: Forced) -> Tokens:
    tokens = _read_forced(model, target, "target")
    return tokens if tokens.ids[-1:] == (END,) else _within_limit(model, tokens.ended(), "target")
