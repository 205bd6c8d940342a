"""Variations on English-French pairs, for what the corpora have too little of."""

import importlib
import random
import re
import zlib
from collections import Counter
from collections.abc import Container, Sequence

from explorer_core.text.lexicon import Lexicon
from explorer_core.text.normalize import strip_accents
from explorer_core.training.recipe import Pair

LONGEST_JOINED_WORDS = 60

_NAME_LOCALES = (
    "en_US en_GB en_IE en_IN en_NZ en_PK fr_FR fr_CA de_DE es_ES es_MX it_IT nl_NL pt_BR pl_PL "
    "sv_SE fi_FI tr_TR id_ID ro_RO hr_HR hu_HU en_KE en_NG sw"
).split()
# Never trained on, because the examples use them to show a name that is new to the model.
RESERVED_NAMES = {"Priya", "Oluwaseun", "Xiomara"}
_NAME_ACCENTS = "áäãåéëěíïóöõúüýñńçčćšśşžřğÁÉÍÓÖŠŽ"
_CORPUS_NAMES = {"Tom": "Tom", "Mary": "Mar(?:y|ie)", "John": "(?:John|Jean)"}
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_DIGITS = re.compile(r"\d+")
_NUMBER_WORDS = dict(
    zip(
        "two three four five six seven eight ten eleven twelve thirteen fifteen sixteen twenty "
        "thirty forty fifty".split(),
        "deux trois quatre cinq six sept huit dix onze douze treize quinze seize vingt "
        "trente quarante cinquante".split(),
        strict=True,
    )
)
_NUMBER_WORD = re.compile(
    rf"(?<![\w-])(?<!the )({'|'.join(_NUMBER_WORDS)})(?![\w-]| hundred| thousand| of)", re.I
)


def first_names(lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """Faker's first names that the corpus lacks: nine tenths to train on, a tenth to test on."""
    names: set[str] = set()
    for locale in _NAME_LOCALES:
        names.update(
            importlib.import_module(f"faker.providers.person.{locale}").Provider.first_names
        )
    usable = sorted(
        name
        for name in names - RESERVED_NAMES
        if re.fullmatch("[A-ZÉ][a-zéèëïçáíóúñöü]{2,10}", name) and name not in lexicon
    )
    held_out = [name for name in usable if zlib.crc32(name.encode()) % 10 == 0]
    return sorted(set(usable) - set(held_out)), held_out


def rename(pair: Pair, names: Sequence[str], rng: random.Random, others: bool = False) -> Pair:
    """Give Tom, Mary and John new names; with ``others``, any proper noun that both sides share."""
    english, french = pair
    shared = {word: word for word in _CAPITALISED.findall(english)} if others else {}
    for old, in_french in (shared | _CORPUS_NAMES).items():
        if old not in english:
            continue
        name = rng.choice(names)
        new_english, mentions = re.subn(rf"\b{old}\b", name, english)
        new_french, translated = re.subn(rf"\b{in_french}\b", name, french)
        if mentions and translated:
            english, french = new_english, new_french
            if name[0] in "AEÉIOU":
                french = re.sub(rf"\b([Dd]|\w*[Qq]u)e {name}\b", rf"\1'{name}", french)
    return english, french


def spliced_names(names: Sequence[str], avoid: Container[str], rng: random.Random) -> list[str]:
    """The start of one name and the end of another: too many to learn by heart."""
    spliced = (
        rng.choice(names)[: rng.randint(2, 6)] + rng.choice(names)[1:][-rng.randint(1, 5) :]
        for _ in range(4 * len(names))
    )
    names = [_accented(name, rng) if rng.random() < 0.1 else name for name in spliced]
    return [name for name in names if name not in avoid and name not in RESERVED_NAMES]


def _accented(name: str, rng: random.Random) -> str:
    """The corpora have too few of these letters to teach a model to copy them."""
    at = rng.randrange(len(name))
    kin = [letter for letter in _NAME_ACCENTS if strip_accents(letter) == name[at]]
    return name[:at] + rng.choice(kin or name[at]) + name[at + 1 :]


def name_the_subject(pair: Pair, names: Sequence[str], rng: random.Random) -> Pair:
    """Put a name for a leading "He" or "She", unless the French is an impersonal "Il"."""
    (pronoun, _, english), (pronom, _, french) = (side.partition(" ") for side in pair)
    impersonal = re.match(r"(ne |n')?(lui|y|faut|s'agit|semble|se p)", french)
    if (pronoun, pronom) not in (("He", "Il"), ("She", "Elle")) or impersonal:
        return pair
    name = rng.choice(names)
    return f"{name} {english}", f"{name} {french}"


def keeps_digits(pair: Pair) -> bool:
    """Whether every number that the English writes in digits is so written in the French."""
    english, french = (Counter("".join(_DIGITS.findall(side))) for side in pair)
    return not english - french


def renumber(pair: Pair, rng: random.Random) -> Pair:
    """Change the numbers that both sides share, and write one spelled-out number in digits."""
    english, french = pair
    shared = set(_DIGITS.findall(english)) & set(_DIGITS.findall(french)) - {"1", "00", "000"}
    new = {number: _random_number(rng, len(number)) for number in sorted(shared)}
    english, french = (_DIGITS.sub(lambda m: new.get(m[0], m[0]), side) for side in pair)
    if len(spelled := _NUMBER_WORD.findall(english)) == 1:
        number = _random_number(rng, 2)
        in_french = rf"(?<![\w-]){_NUMBER_WORDS[spelled[0].lower()]}(?![\w-])"
        new_french, found = re.subn(in_french, number, french, flags=re.I)
        if found == 1:
            return _NUMBER_WORD.sub(number, english), new_french
    return english, french


def _random_number(rng: random.Random, digits: int) -> str:
    if rng.random() < 0.6:
        digits = rng.choice((1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6))
    return str(rng.randrange(max(10 ** (digits - 1), 2), 10**digits))


def drop_final_stop(pair: Pair) -> Pair:
    """Only in the source: the translation is still punctuated."""
    return pair[0].rstrip(".?! ") or pair[0], pair[1]


def join(pairs: Sequence[Pair]) -> Pair:
    return " ".join(source for source, _ in pairs), " ".join(target for _, target in pairs)


def join_runs(pairs: list[Pair], share: float, rng: random.Random) -> list[Pair]:
    """Join ``share`` of the pairs in runs of 2 to 10, so that long inputs are nothing new."""
    pairs = rng.sample(pairs, len(pairs))
    cut = int(share * len(pairs))
    waiting, result = pairs[:cut], pairs[cut:]
    while waiting:
        length = rng.choices(range(2, 11), weights=(4, 4, 4, 3, 2, 1.5, 1.5, 0.7, 0.7))[0]
        run = [waiting.pop()]
        while waiting and len(run) < length:
            if len(join([*run, waiting[-1]])[0].split()) > LONGEST_JOINED_WORDS:
                break
            run.append(waiting.pop())
        result.append(join(run))
    return result


def named_copies(pair: Pair, names: Sequence[str], rng: random.Random) -> list[Pair]:
    copies = [rename(pair, names, rng, others=True) for _ in range(2)]
    copies.append(name_the_subject(pair, names, rng))
    return [copy for copy in copies if copy != pair and keeps_digits(copy)]


def variations(pair: Pair, names: Sequence[str], rng: random.Random) -> list[Pair]:
    """What one pair contributes to one pass."""
    if not keeps_digits(pair):
        return []
    if rng.random() < 0.65:
        pair = rename(pair, names, rng, others=rng.random() < 0.3)
    if rng.random() < 0.04:
        pair = pair[0].lower(), pair[1]
    renumbered = renumber(pair, rng)
    if renumbered == pair:
        return [pair]
    if any(map(str.isdigit, pair[0])):
        return [pair, renumbered, renumber(pair, rng)]
    return [pair, renumbered] if rng.random() < 0.35 else [pair]
