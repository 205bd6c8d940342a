"""A typed sentence with one feature of its grammar changed, to compare it with."""

import re
from collections.abc import Callable, Container, Sequence
from functools import partial

_HELPER = r"\b(am|is|are|was|were|can|could|will|would|should|must|do|does|did|has|have)\b(?!')"
_DETERMINER = "The|This|That|An?|My|Your|His|Her|Our|Their"
_OPENING_WORD = rf"^(You|He|She|It|We|They|{_DETERMINER})\b"
_SHORTENED = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_OF_IRREGULAR_PAST = dict(
    forms.split("/")
    for forms in (
        "ate/eat bought/buy broke/break brought/bring built/build came/come caught/catch "
        "drank/drink drove/drive fell/fall felt/feel forgot/forget found/find gave/give got/get "
        "had/have heard/hear kept/keep knew/know left/leave lost/lose made/make met/meet paid/pay "
        "ran/run said/say sang/sing sat/sit saw/see sent/send slept/sleep sold/sell spoke/speak "
        "stole/steal swam/swim taught/teach thought/think told/tell took/take went/go won/win "
        "wore/wear wrote/write"
    ).split()
)


def _swapping(*pairs: str) -> Callable[[str], str]:
    """Swap the first word that is in any "a/b" for its partner, keeping a capital."""
    partners = {a: b for pair in pairs for a, b in (pair.split("/"), pair.split("/")[::-1])}

    def partner(found: re.Match[str]) -> str:
        word = partners[found[0].lower()]
        return word.title() if found[0].istitle() else word

    return lambda text: re.sub(rf"\b({'|'.join(partners)})\b", partner, text, count=1, flags=re.I)


def _with_do(subject: str, verb: str, known: Container[str]) -> str | None:
    """As "did not repair" for "repaired", if the word can be taken for a verb."""
    if verb in _OF_IRREGULAR_PAST:
        return f"did not {_OF_IRREGULAR_PAST[verb]}"
    is_plural = subject.lower() in ("i", "you", "we", "they")
    if verb.endswith("ed") and not verb.endswith("eed"):
        helper, stems = "did", [verb[:-1], verb[:-2], re.sub(r"(.)\1ed$", r"\1", verb)]
    elif is_plural:
        return f"do not {verb}"
    elif verb.endswith("s"):
        helper, stems = "does", [verb[:-1], verb.removesuffix("es")]
    else:
        return None
    stems = [re.sub("(?<=..)ie[sd]$", "y", verb), *stems]
    return next(
        (f"{helper} not {stem}" for stem in stems if stem != verb and stem.lower() in known), None
    )


def _negated(text: str, known: Container[str]) -> str:
    spelt_out = re.sub("|".join(_SHORTENED), lambda found: _SHORTENED[found[0]], text, count=1)
    if re.search(r" not\b", spelt_out):
        return re.sub(r" not\b", "", spelt_out, count=1)
    if helper := re.search(rf"{_HELPER}|'(m|re|ll)\b|(?i:\b(it|he|she|that)'s\b)", text):
        return f"{text[: helper.end()]} not{text[helper.end() :]}"
    for subject in (rf"(?:{_DETERMINER}) \w+", rf"(?:{_DETERMINER}) \w+ \w+", r"\w+"):
        found = re.match(rf"({subject}) (\w+)", text, re.I)
        if found and re.fullmatch(_DETERMINER, found[1], re.I):
            break
        if found and (verb := _with_do(found[1], found[2], known)):
            return f"{found[1]} {verb}{text[found.end() :]}"
    return text


def _asked(text: str) -> str:
    found = re.fullmatch(rf"(\w+(?: \w+)?) {_HELPER}([^.?!]*)\.?", text)
    if not found:
        return re.sub(r"\?$", ".", text) if text.endswith("?") else f"{text.rstrip('.!')}?"
    who = re.sub(_OPENING_WORD, lambda word: word[0].lower(), found[1])
    return f"{found[2].title()} {who}{found[3]}?"


def _other_tense(text: str) -> str:
    return re.sub(r"\bI is\b", "I am", _swapping("am/was", "is/was", "are/were")(text))


def _other_number(text: str) -> str:
    plural = re.sub(r"^(The \w+(?<![sxhf])(?<![^aeo]y)(?<!man)(?<!ild)) is\b", r"\1s are", text)
    return plural if plural != text else re.sub(r"^(The \w+)s are\b", r"\1 is", text)


def changed(text: str, features: Sequence[str], known: Container[str]) -> str | None:
    """``text`` with the first of those features changed that these plain rules can change.

    ``known`` holds English words, from which a verb's stem is chosen.
    """
    changes: dict[str, Callable[[str], str]] = {
        "negation": partial(_negated, known=known),
        "question": _asked,
        "past tense": _other_tense,
        "plural": _other_number,
        "she or he": _swapping("she/he"),
    }
    offers = (changes[feature](text) for feature in features if feature in changes)
    return next((offer for offer in offers if offer != text), None)
