"""Plain sentences on why an output may be poor."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from explorer_core import tasks
from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.inputs import Forced, as_read, read_source, read_target
from explorer_core.models.base import TARGET_LANGUAGE
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import END, Tokens
from explorer_core.text.words import quoted_list

NO_TARGET_LANGUAGE = (
    "The input is read as {}, and no target language is chosen, so the model picks its own. Give "
    "target_language to load(), or --target-language to a command."
)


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
    # Of a pretrained model's training, only the tokens are known.
    if length > model.longest_length and not model.hub_task:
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


def about_forced(model: Model, given: Forced, tokens: Tokens) -> list[str]:
    """Of a prefix or a target, as it was ``given`` and as ``tokens``."""
    notices = []
    if unknown := tokens.unknown_characters():
        notices.append(f"The model cannot write {quoted_list(unknown)}: “unknown” is forced there.")
    if given and isinstance(given, str):
        notices += model.tokenizer.notices(given, tokens)
    return notices


def about_output(ids: Sequence[int]) -> list[str]:
    if ids[-1] == END:
        return []
    loops = any(ids[-size:] == ids[-2 * size : -size] for size in range(1, len(ids) // 2 + 1))
    cause = "The model is repeating itself" if loops else "The model never wrote its end token"
    return [f"{cause}, so the output stops at its limit of {len(ids)} tokens."]


def about_edits(edits: Iterable[ModelEdit], steps: int) -> list[str]:
    """Name those that found nothing to act on, in an output of that many ``steps``."""
    return [
        f"The edit “{edit.describe()}” never acted: {cause}."
        for edit in edits
        if (cause := edit.why_idle(steps))
    ]


def about_pair(
    model: Model, source: str, target: Forced, edits: Iterable[ModelEdit] = ()
) -> list[str]:
    """All that a trace would note of a pair that is scored."""
    forced = read_target(model, target)
    return [
        *about_source(model, as_read(model, source), read_source(model, source)),
        *about_forced(model, target, forced),
        *about_edits(edits, len(forced.ids)),
    ]


def about_setup(model: Model) -> list[str]:
    """How it was put together, which bears on a forced output too."""
    languages = model.tokenizer.languages
    if languages and not languages.target:
        return [*model.notices, NO_TARGET_LANGUAGE.format(languages.source)]
    return list(model.notices)


def about_model(model: Model) -> list[str]:
    settings = ", ".join(f"{name} = {value}" for name, value in model.network.unapplied.items())
    differs = "so transformers' generate() may write something else"
    unapplied = [f"Not applied here: the model's {settings}, {differs}."] if settings else []
    return [*about_setup(model), *unapplied]


def about_settings(overruled: Mapping[int, str]) -> list[str]:
    notices = []
    for setting in dict.fromkeys(overruled.values()):
        if setting == TARGET_LANGUAGE:  # asked for
            continue
        steps = [str(step) for step, name in overruled.items() if name == setting]
        where = f"{len(steps)} steps" if len(steps) > 6 else f"step {', '.join(steps)}"
        effect = "ended the output at its limit"
        effect = effect if setting == "forced_eos_token_id" else "overruled its likeliest token"
        notices.append(f"The model's setting {setting} {effect} ({where}).")
    return notices
