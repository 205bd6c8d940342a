"""Plain sentences on why an output may be poor."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from explorer_core import tasks
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import END, Tokens
from explorer_core.text.words import quoted_list


def unseen_tokens(model: Model, tokens: Sequence[str]) -> list[bool]:
    """For each source token, whether it is part of a word that training never showed."""
    lexicon = model.tokenizer.lexicon
    spans = lexicon.unseen("".join(tokens[:-1])) if lexicon else []
    offsets = pairwise(accumulate(map(len, tokens), initial=0))
    return [any(a < end and start < b for a, b in spans) for start, end in offsets]


def about_source(model: Model, text: str, tokens: Tokens) -> list[str]:
    notices = []
    if unknown := tokens.unknown_characters():
        notices.append(
            f"The model has no token for {quoted_list(unknown)}: it reads “unknown” there."
        )
    notices += model.tokenizer.notices(text, tokens)
    notices += tasks.of(model).notices(text)
    lexicon = model.tokenizer.lexicon
    if lexicon and (unseen := list(dict.fromkeys(text[a:b] for a, b in lexicon.unseen(text)))):
        notices.append(f"Never seen in training: {quoted_list(unseen)}.")
    length, unit = model.tokenizer.length(text), model.tokenizer.length_unit
    if length > model.longest_length:
        notices.append(
            f"At {length} {unit} this input is longer than any in training "
            f"({model.longest_length} {unit})."
        )
    elif len(tokens.ids) > model.longest_source:
        notices.append(
            f"At {len(tokens.ids)} tokens this input is longer than any in training "
            f"({model.longest_source} tokens)."
        )
    return notices


def about_output(ids: Sequence[int], forced: Tokens) -> list[str]:
    notices = []
    if unknown := forced.unknown_characters():
        notices.append(f"The model cannot write {quoted_list(unknown)}: “unknown” is forced there.")
    if ids[-1] != END:
        loops = any(ids[-size:] == ids[-2 * size : -size] for size in range(1, len(ids) // 2 + 1))
        cause = "The model is repeating itself" if loops else "The model never wrote its end token"
        notices.append(f"{cause}, so the output stops at its limit of {len(ids)} tokens.")
    return notices


def about_model(model: Model) -> list[str]:
    settings = ", ".join(f"{name} = {value}" for name, value in model.network.unapplied.items())
    differs = "so transformers' generate() may write something else"
    unapplied = [f"Not applied here: the model's {settings}, {differs}."] if settings else []
    return [*model.notices, *unapplied]


def about_settings(overruled: Mapping[int, str]) -> list[str]:
    notices = []
    for setting in dict.fromkeys(overruled.values()):
        steps = [str(step) for step, name in overruled.items() if name == setting]
        where = f"{len(steps)} steps" if len(steps) > 6 else f"step {', '.join(steps)}"
        effect = "ended the output at its limit"
        effect = effect if setting == "forced_eos_token_id" else "overruled its likeliest token"
        notices.append(f"The model's setting {setting} {effect} ({where}).")
    return notices
