"""Templated sentences: minimal pairs for grammar, and nouns planted among other clauses.

The "train" and "dev" sets share their templates, but no adjective, verb, ending or other clause.
"""

import random
import re
from collections.abc import Sequence

from explorer_core.tasks import clauses
from explorer_core.tasks.minimal_pairs import Link, MinimalPair

_ADJECTIVES = (
    "late happy tired ready young busy rich sick hungry strong old sad free alone angry tall "
    "famous poor careful lucky quiet wrong kind lazy"
).split()
_VERBS = "swim sing come stay wait work sleep dance read drive leave win".split()
_NOUNS = (
    "boy girl teacher student doctor neighbor friend player farmer singer driver lawyer".split()
)
_ENDINGS = (
    "", "", " at school", " at home", " in the morning", " in the evening", " in winter",
    " in summer", " after dinner", " after lunch",
)  # fmt: skip
_SUBJECTS = (("I", "am", "was"), ("You", "are", "were"), ("He", "is", "was"), ("She", "is", "was"),
             ("We", "are", "were"), ("They", "are", "were"))  # fmt: skip
# Everyday nouns that no clause of ``clauses.py`` has, and a pattern for the French of each.
PLANTED = {
    "ball": "balle|ballon", "guitar": "guitare", "dictionary": "dictionnaire", "pen": "stylo",
    "umbrella": "parapluie", "shirt": "chemise", "knife": "couteau", "bottle": "bouteille",
    "moon": "lune", "cup": "tasse|coupe",
}  # fmt: skip
_PLANTING = ("I saw the {}.", "The {} is here.", "We like this {}.", "Look at the {}.")


def _half(items: Sequence[str], split: str) -> Sequence[str]:
    return items[split != "train" :: 2]


def _pairs_from(rng: random.Random, split: str) -> dict[str, tuple[str, str]]:
    """Feature -> a sentence with it and the same without."""
    adjective, verb, noun, ending = (
        rng.choice(_half(words, split)) for words in (_ADJECTIVES, _VERBS, _NOUNS, _ENDINGS)
    )
    who, be, was = rng.choice([*_SUBJECTS, (f"The {noun}", "is", "was")])
    state = f"{adjective}{ending}"
    modal = rng.random() < 0.3
    helper, rest = (rng.choice(("will", "should")), f"{verb}{ending}") if modal else (be, state)
    plain = f"{who} {helper} {rest}."
    he = f"{helper if modal else 'is'} {rest}."
    return {
        "negation": (f"{who} {helper} not {rest}.", plain),
        "question": (f"{helper.title()} {who if who == 'I' else who.lower()} {rest}?", plain),
        "past tense": (f"{who} {was} {state}.", f"{who} {be} {state}."),
        "plural": (f"The {noun}s are {state}.", f"The {noun} is {state}."),
        "she or he": (f"She {he}", f"He {he}"),
    }


def minimal_pairs(count: int, split: str) -> dict[str, list[MinimalPair]]:
    rng = random.Random(split)
    drawn = [_pairs_from(rng, split) for _ in range(count)]
    distinct = {name: dict.fromkeys(one[name] for one in drawn) for name in drawn[0]}
    values = "with", "without"
    return {name: [MinimalPair(two, values) for two in some] for name, some in distinct.items()}


def planted(count: int, words: int, split: str) -> list[tuple[str, str]]:
    """Inputs of about that many words, each with the noun that it holds somewhere."""
    rng, inputs = random.Random(f"{split} {words}"), []
    short, long = (_half(clauses.sentences(some), split) for some in (clauses.SHORT, clauses.LONG))
    for _ in range(count):
        noun, longs = rng.choice(list(PLANTED)), words // 12
        parts = [*rng.sample(long, longs), *rng.sample(short, words // 4 - 2 * longs - 1)]
        parts.append(rng.choice(_PLANTING).format(noun))
        rng.shuffle(parts)
        inputs.append((" ".join(parts), noun))
    return inputs


def links(source: str, output: str) -> list[Link]:
    found = (
        (re.search(rf"\b{noun}\b", source), re.search(rf"\b({french})(?=s?\b)", output, re.I))
        for noun, french in PLANTED.items()
    )
    return [Link(range(*a.span()), range(*b.span())) for a, b in found if a and b]
