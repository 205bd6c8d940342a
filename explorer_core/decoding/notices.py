"""Plain sentences on why an output may be poor."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from explorer_core.models.model import Model
from explorer_core.text.dates.reading import read_date
from explorer_core.text.lexicon import WORD
from explorer_core.text.tokenizer import END, Tokens

_FRENCH = set(
    "le la les un une des du de est sont suis je tu il elle nous vous ils et dans sur avec que "
    "qui ne pas ce cette mon ma mes très où ça bonjour merci j l c qu".split()
)
_ENGLISH = set("the a an is are am was i you he she it we they and in of to with that not".split())


def _quoted(items: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(f"“{item[:30]}”" for item in items[:most]) + rest


def unseen_tokens(model: Model, tokens: Sequence[str]) -> list[bool]:
    """For each source token, whether it is part of a word that training never showed."""
    lexicon = model.tokenizer.lexicon
    spans = lexicon.unseen("".join(tokens[:-1])) if lexicon else []
    offsets = pairwise(accumulate(map(len, tokens), initial=0))
    return [any(a < end and start < b for a, b in spans) for start, end in offsets]


def about_source(model: Model, text: str, tokens: Tokens) -> list[str]:
    notices = []
    if model.task == "dates" and (reading := read_date(text)).notice:
        notices.append(reading.notice)
    words = WORD.findall(text.lower())
    french = sum(word in _FRENCH for word in words)
    if model.task == "en-fr" and french > max(sum(w in _ENGLISH for w in words), len(words) / 5):
        notices.append("This looks like French. The model reads English and writes French.")
    if unknown := tokens.unknown_characters():
        notices.append(f"The model has no token for {_quoted(unknown)}: it reads “unknown” there.")
    lexicon = model.tokenizer.lexicon
    if lexicon and (unseen := list(dict.fromkeys(text[a:b] for a, b in lexicon.unseen(text)))):
        notices.append(f"Never seen in training: {_quoted(unseen)}.")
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
        notices.append(f"The model cannot write {_quoted(unknown)}: “unknown” is forced there.")
    if ids[-1] != END:
        loops = any(ids[-size:] == ids[-2 * size : -size] for size in range(1, len(ids) // 2 + 1))
        cause = "The model is repeating itself" if loops else "The model never wrote its end token"
        notices.append(f"{cause}, so the output stops at its limit of {len(ids)} tokens.")
    return notices


def about_settings(overruled: Mapping[int, str]) -> list[str]:
    notices = []
    for setting in dict.fromkeys(overruled.values()):
        steps = [str(step) for step, name in overruled.items() if name == setting]
        where = f"{len(steps)} steps" if len(steps) > 6 else f"step {', '.join(steps)}"
        effect = "ended the output at its limit"
        effect = effect if setting == "forced_eos_token_id" else "overruled its likeliest token"
        notices.append(f"The model's setting {setting} {effect} ({where}).")
    return notices
