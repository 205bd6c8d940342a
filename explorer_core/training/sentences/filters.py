"""What stays out of training: obscenity, bad pairs, and every sentence that is shown or tested."""

import ast
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from markdown_it import MarkdownIt

from explorer_core.training.recipe import Pair
from explorer_core.training.sentences.augment import RESERVED_NAMES, keeps_digits

LONGEST_WORDS = 34
_PACKAGE = Path(__file__).parents[2]
# Latin-1's letters and Latin Extended-A, less the few that normalisation takes apart.
_ACCENTED = (letter for letter in map(chr, range(0xC0, 0x17F)) if letter not in "×÷ĲĳĿŀŉ")
ALPHABET = "".join([*map(chr, range(0x21, 0x7F)), *_ACCENTED, *"«»€£°—"])
_IN_THE_ALPHABET = re.compile(f"[ {re.escape(ALPHABET)}]+")
_OBSCENE_ENGLISH = re.compile(
    r"fuck|shit|\b(bitch|cunt|asshole|arsehole|bastard|slut|whore|wank|twat|piss|nigg|fagg|porn|"
    r"masturbat|ejaculat|orgasm|dildo|blowjob|penis|vagina|testicl|rapist|goddam|dumbass|jackass)|"
    r"\b(ass|asses|arse|dicks?|cocks?|pussy|tits?|boobs?|fags?|dykes?|negro(es)?|chinks?|spics?|"
    r"kikes?|retard(s|ed)?|tranny|homos?|rap(ed?|es|ing)|horny|anal|anus|semen|sex|crap(py)?)\b",
    re.I,
)
_OBSCENE_FRENCH = re.compile(
    r"merd[eéio]|\b(putain|connar|connass|conneri|déconn|salop|salaud|encul|enfoir|couill|branl|"
    r"niqu[eé](?<!-nique)|porno|bougnoul|youpin|gouine|tarlouze|pétasse|chiott|chiant|bordel)|"
    r"\b(putes?|cons?|connes?|culs?|bites?|chi(er|e|é)|foutre|foutue?s?|fous-|fout|bais(e|é|ée)s?|"
    r"pédés?|nègres?|négresses?|négros?|nichons?|piss(er|e|é))\b",
    re.I,
)
_IRREGULAR_LITERARY = re.compile(
    r"\b(\w+(èrent|âmes|îmes|ûmes|înmes|ât)|(f|e|p|d|s|voul|mour|cour|reç|aperç|par|dispar|"
    r"appar|véc|conn|reconn|cr)(ut|urent|ût)|fus|eus|(f|pr|compr|appr|repr|m|rem|perm|prom|"
    r"répond|entend|attend|perd|rend|descend|vend|part|sort|sent|ouvr|découvr|offr|suiv|"
    r"écriv|naqu|ass|serv|dorm|endorm)(it|irent)|(dev|rev|parv|v|t|obt|ret|souv)(int|inrent)|"
    r"dirent|virent)\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?:|\n])\s+")


def key(english: str) -> str:
    """The same for a sentence however it is capitalised, spaced or punctuated."""
    return "".join(filter(str.isalnum, english.casefold()))


def _texts_in_code() -> Iterator[str]:
    for path in _PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _texts_in_lessons() -> Iterator[str]:
    """Give each lesson's words, and every value in its links, with those quoted in an edit."""
    for path in (_PACKAGE / "course" / "lessons").glob("*.md"):
        for block in MarkdownIt().parse(path.read_text("utf-8")):
            parts = block.children or []
            yield " ".join(part.content for part in parts)
            for part in parts:
                yield part.content
                address = str(part.attrs.get("href") or part.attrs.get("src") or "")
                for _, value in parse_qsl(urlsplit(address).query):
                    yield from (value, *re.findall(r"='(.+?)'", value))


def shown_sentences() -> set[str]:
    """The keys of all sentences in this package's code and lessons: examples and hard cases.

    Reading the files themselves means that no new example can be forgotten.
    """
    texts = (*_texts_in_code(), *_texts_in_lessons())
    sentences = (sentence for text in texts for sentence in _SENTENCE_END.split(text))
    return {key(sentence) for sentence in sentences if len(sentence.split()) >= 3} | {
        key("Hello world"),
        key("My roommate ate my pizza."),
        key("The wifi is not working."),
    }


def holds_any(english: str, keys: Container[str]) -> bool:
    return any(key(part) in keys for part in (english, *_SENTENCE_END.split(english)))


def is_clean(pair: Pair) -> bool:
    english, french = pair
    return (
        all(_IN_THE_ALPHABET.fullmatch(side) for side in pair)
        and not _OBSCENE_ENGLISH.search(english)
        and not _OBSCENE_FRENCH.search(french)
        and not any(name in english for name in RESERVED_NAMES)
    )


def is_faithful(pair: Pair) -> bool:
    """Short enough, of likely proportions, translated, and with its numbers intact."""
    english, french = pair
    return (
        len(english.split()) <= LONGEST_WORDS
        and 0.6 * len(english) - 6 <= len(french) <= 1.7 * len(english) + 14
        and (english != french or " " not in english)
        and keeps_digits(pair)
    )


class LiteraryPast:
    """Spots the passé simple, which books use and nobody says."""

    def __init__(self, verbs: Iterable[str], other_words: Iterable[str]) -> None:
        stems = (re.sub("c$", "ç", re.sub("g$", "ge", v[:-2])) for v in verbs if v.endswith("er"))
        forms = {stem + ending for stem in stems if len(stem) > 2 for ending in ("a", "ai")}
        self._regular = forms - set(other_words) - {"sera", "serai", "fera", "ferai"}

    def __call__(self, french: str) -> bool:
        return bool(_IRREGULAR_LITERARY.search(french)) or not self._regular.isdisjoint(
            re.findall(r"\w+", french)
        )
