"""Dictionary words that the sentences seldom use, put into sentences in place of common ones."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from wordfreq import zipf_frequency

from explorer_core.training.recipe import Pair

LEAST_ZIPF = 3.0  # once in a million words of English
KNOWN_FROM = 25  # sightings in the sentences
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_DETERMINERS = set("a an the my your his her our their these those some two three many".split())
_BEFORE_ADJECTIVE = set("is are was were am m s re very too so really not quite be".split())
_zipf = cache(zipf_frequency)


@dataclass(frozen=True)
class Form:
    """One inflection of a word. Forms of one ``slot`` can stand in for each other."""

    english: str
    french: str
    grammar: str

    @property
    def slot(self) -> tuple[str, bool, bool]:
        # "a" or "an", and "le" or "l'", depend on the first letter.
        return self.grammar, self.english[0] in "aeiou", self.french[0] in "aeiouéèêâîôœh"


def best_translations(dictionaries: Iterable[Sequence[Sequence[str]]]) -> dict[str, str]:
    """For each common English word, the French that most dictionaries give; then the commoner."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for rows in dictionaries:
        for english, french in {(row[0], row[1]) for row in rows}:
            if len(english) > 2 and re.fullmatch(r"[^\W\d]+([ '-][^\W\d]+){0,2}", english):
                votes[english][french] += 1
    return {
        english: max(offers, key=lambda french: (offers[french], _commonness(french), french))
        for english, offers in sorted(votes.items())
        # A phrase's frequency is only a guess from its words, so two dictionaries must have it.
        if _zipf(english, "en") >= LEAST_ZIPF and (english.isalpha() or max(offers.values()) > 1)
    }


def _commonness(french: str) -> float:
    """A phrase of common words is not a common phrase."""
    return _zipf(french, "fr") - 2 * french.count(" ")


def _english_s(word: str) -> str:
    spellings = (word + "s", word + "es", word[:-1] + "ies", re.sub("fe?$|$", "ves", word, count=1))
    if re.search("(s|x|z|ch|sh)$", word):
        return spellings[1]
    possible = (True, word.endswith("o"), word.endswith("y"), word.endswith(("f", "fe")))
    return _commonest(s for s, fits in zip(spellings, possible, strict=True) if fits)


def _english_ending(verb: str, ending: str) -> str:
    if verb.endswith("e"):
        return verb[:-1] + ending
    return _commonest([verb + ending, verb + verb[-1] + ending, re.sub("y$", "i", verb) + ending])


def _commonest(spellings: Iterable[str]) -> str:
    return max(spellings, key=lambda spelling: _zipf(spelling, "en"))


def _french_plural(phrase: str) -> str:
    head, space, rest = phrase.partition(" ")
    if rest and not rest.startswith(("de ", "d'", "à ", "en ")):
        return f"{_french_plural(head)} {_french_plural(rest)}"
    if not head.endswith(("s", "x", "z")):
        spellings = (head + "s", head + "x", re.sub("ai?l$|$", "aux", head, count=1))
        head = max(spellings[: 3 if head[-1] in "ul" else 1], key=lambda s: _zipf(s, "fr"))
    return head + space + rest


def _feminine(adjective: str) -> str:
    for ending, feminine in (("e", "e"), ("eux", "euse"), ("f", "ve"), ("er", "ère"),
                             ("el", "elle"), ("en", "enne"), ("eur", "euse")):  # fmt: skip
        if adjective.endswith(ending):
            return adjective.removesuffix(ending) + feminine
    return adjective + "e"


def _inflect(english: str, french: str, part_of_speech: str, gender: str) -> Iterator[Form]:
    if part_of_speech == "n" and gender in ("m", "f"):
        yield Form(english, french, f"noun {gender}")
        yield Form(_english_s(english), _french_plural(french), f"nouns {gender}")
    elif part_of_speech == "adj" and gender != "f" and " " not in french:
        for agreement, form in (("m", french), ("f", _feminine(french))):
            yield Form(english, form, f"adjective {agreement}")
            yield Form(english, _french_plural(form), f"adjectives {agreement}")
    elif part_of_speech == "v" and french.endswith("er") and (english + french).isalpha():
        by_ending = {
            "": (english, ("er", "e", "ez", "ent")),
            "s": (_english_s(english), ("e",)),
            "ed": (_english_ending(english, "ed"), ("é", "ée", "és")),
            "ing": (_english_ending(english, "ing"), ("e", "er", "ent")),
        }
        for name, (form, endings) in by_ending.items():
            for ending in endings:
                yield Form(form, french[:-2] + ending, f"verb {name} {ending}")


def forms(best: Mapping[str, str], tagged: Iterable[Sequence[str]]) -> list[Form]:
    """``tagged`` rows are English, French, part of speech and gender. Unattested forms drop out."""
    found = (
        form
        for english, french, part_of_speech, gender in tagged
        if best.get(english) == french and english.isalpha() and (english + french).islower()
        for form in _inflect(english, french, part_of_speech, gender)
        if _zipf(form.english, "en") >= 2.3 and _zipf(form.french, "fr") >= 1.8
    )
    return list(dict.fromkeys(found))


class Swapper:
    """Finds short pairs that use a well-known word, and offers them to the words of its slot."""

    def __init__(self, all_forms: Sequence[Form], pairs: Sequence[Pair]) -> None:
        self.seen = Counter(word for english, _ in pairs for word in _WORD.findall(english.lower()))
        known: dict[str, list[Form]] = defaultdict(list)
        for form in all_forms:
            if self.seen[form.english] >= KNOWN_FROM:
                known[form.english].append(form)
        hosts: dict[object, dict[Form, list[Pair]]] = defaultdict(lambda: defaultdict(list))
        for pair in pairs:
            for form in _swappable(pair, known):
                hosts[form.slot][form].append(pair)
        self._hosts = {slot: list(by_form.items()) for slot, by_form in hosts.items()}
        self._rare: dict[str, list[Form]] = defaultdict(list)
        for form in all_forms:
            if form.english not in known and len(self._hosts.get(form.slot, ())) >= 3:
                self._rare[form.english].append(form)

    def draw(self, rng: random.Random) -> Iterator[Pair]:
        """One sentence for each rare English form, and a second for the commoner ones."""
        for english, choices in self._rare.items():
            for new in rng.choices(choices, k=1 + (_zipf(english, "en") >= 3.3)):
                old, pairs = rng.choice(self._hosts[new.slot])
                source, target = rng.choice(pairs)
                yield (
                    re.sub(rf"\b{old.english}\b", new.english, source),
                    re.sub(rf"\b{old.french}\b", new.french, target),
                )


def _swappable(pair: Pair, known: Mapping[str, Sequence[Form]]) -> Iterator[Form]:
    """Forms that stand once on each side, where their grammar is not in doubt."""
    english, french = map(_WORD.findall, pair)
    if len(english) > 10:
        return
    for before, word in pairwise(english):
        fitting = [form for form in known.get(word, ()) if french.count(form.french) == 1]
        if len(fitting) != 1 or english.count(word) != 1 or f"{word} of " in pair[0]:
            continue
        grammar, after_determiner = fitting[0].grammar, before.lower() in _DETERMINERS
        if grammar.startswith("adjective"):
            if before in _BEFORE_ADJECTIVE and french[-1] == fitting[0].french:
                yield fitting[0]
        elif grammar.startswith("nouns") or after_determiner == grammar.startswith("noun"):
            yield fitting[0]
