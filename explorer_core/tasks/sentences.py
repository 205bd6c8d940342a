"""English into French, with inputs written and model-labelled for this project."""

import random
from functools import cache
from typing import ClassVar

from explorer_core.tasks import clauses, sentence_contrasts, sentence_features
from explorer_core.tasks.base import BUILT_IN_PAIRS, PER_LENGTH, HardCase, Item, Pair, Split, Task
from explorer_core.tasks.minimal_pairs import Link, MinimalPair
from explorer_core.text.lexicon import WORD
from explorer_core.text.tokenizer import Vocabulary

LENGTHS = (4, 8, 16, 24, 36, 56)  # of the graded inputs, in words
_LONG = (
    "My sister bought a small house near the river. She painted the kitchen yellow. "
    "Her children play in the garden, and the dog sleeps all day."
)
_EXAMPLES = {
    "": (
        "The house is blue.", "She gave me a red apple.",
        "Priya is 23 years old.", "I do not know where he lives.", _LONG,
    ),
    "gates": (
        "The house is blue.", "She is not in the garden.", "She does not like cold tea.",
        "The girls in my class are happy.",
    ),
    "context": (
        "The house is blue.", "My brother drives an old green truck to work.", _LONG,
    ),
    "attention": (
        "The house is blue.", "He wears a black hat and white shoes.", "I miss your mother.",
        "The cat saw the cat.", "This cake is unbelievably good.",
    ),
    "trace": (
        "The house is blue.", "He is our new dentist.", "We were in the old library.",
    ),
    # On the first, en-fr-transformer's beam beats greedy decoding. A test holds it to that.
    "beam": ("I look forward to it.", "We ran out of milk.", "The house is blue."),
    "search": (
        "The house is blue.", "You look tired tonight.", "She left the bank early.",
        "Can you help my friend?",
    ),
}  # fmt: skip
_TWINS = {
    "Our kitchen smells wonderful.": "Our garden smells wonderful.",
    "Nobody answered my letter.": "Nobody answered my question.",
    "These apples taste sour.": "These grapes taste sour.",
    "We painted the door.": "We painted the wall.",
    "His coat is wet.": "His hat is wet.",
    "They sold their piano.": "They sold their boat.",
    "I dropped my basket.": "I dropped my phone.",
}
_CANDIDATES = {
    "The house is blue.": (
        "La maison est bleue.", "La maison est bleu.", "Cette maison est bleue.",
        "La voiture est rouge.",
    ),
}  # fmt: skip
_HARD_CASES = (
    HardCase(
        "The old man kicked the bucket.",
        "Le vieil homme a cassé sa pipe.",
        "pipe|mort|mourut|décédé|arme",
    ),
    HardCase(
        "We sat on the bank of the river.",
        "Nous nous sommes assis sur la rive.",
        r"rive\b|bord|berge",
    ),
    HardCase("The glacier melts in spring.", "Le glacier fond au printemps.", r"glacier fond\b"),
    HardCase(
        "The keys that my brother lost were old.",
        "Les clés que mon frère a perdues étaient vieilles.",
        r"clés que mon frère (a|avait) perdues étaient (vieilles|anciennes)\b",
    ),
    HardCase(
        "She can fish, and he cans fish.",
        "Elle sait pêcher, et il met du poisson en conserve.",
        "conserve|boîte",
    ),
    HardCase(
        "My plants miss the sun.",
        "Le soleil manque à mes plantes.",
        "soleil manque|manquent de soleil",
    ),
    HardCase(
        "The dog that the cat chased ran away.",
        "Le chien que le chat a poursuivi s'est enfui.",
        r"chien que le chat (a |avait )?(poursuivit?|poursuivait|(pour)?chass(é|ait|a)) "
        r"(s'est (enfui|sauvé|échappé)|a pris la fuite)\b",
    ),
    HardCase(
        "The girls who live next door are happy.",
        "Les filles qui habitent à côté sont heureuses.",
        "filles qui (habitent|vivent) (juste )?à côté sont (heureuses|contentes)",
    ),
    HardCase(
        "My name is Priya and I am 23 years old.",
        "Je m'appelle Priya et j'ai 23 ans.",
        "(m'appelle|nom est) Priya,? et j'ai 23 ans",
    ),
)
_FRENCH = set(
    "le la les un une des du de est sont suis je tu il elle nous vous ils et dans sur avec que "
    "qui ne pas ce cette mon ma mes très où ça bonjour merci j l c qu".split()
)
_ENGLISH = set("the a an is are am was i you he she it we they and in of to with that not".split())


class Sentences(Task):
    name, title, input_label = "en-fr", "English → French", "Type a sentence"
    examples_by_topic, candidates_by_input = _EXAMPLES, _CANDIDATES
    goal = "Three generations of model learnt to translate English into French. Watch them."
    lines, hard_cases = tuple(_TWINS), _HARD_CASES
    grows = bundled = needs_corpora = True
    too_long_for_one_vector = _LONG
    partners: ClassVar = {
        "The house is blue.": "The boat is blue.",
        "He is our new dentist.": "She is our new dentist.",
        "We were in the old library.": "We are in the old library.",
        **_TWINS,
    }  # fmt: skip

    def notices(self, source: str) -> list[str]:
        words = WORD.findall(source.lower())
        french, english = (sum(word in common for word in words) for common in (_FRENCH, _ENGLISH))
        if french > max(english, len(words) / 5):
            return ["This looks like French. The model reads English and writes French."]
        return []

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        return _graded()

    def minimal_pairs(self, count: int, split: Split) -> dict[str, list[MinimalPair]]:
        return sentence_features.minimal_pairs(count, split)

    def contrasting(self, tokenizer: Vocabulary, text: str, feature: str = "") -> str | None:
        known = tokenizer.lexicon.usual if tokenizer.lexicon else {}
        if feature:
            return sentence_contrasts.changed(text, [feature], known)
        rules = ("she or he", "plural", "past tense", "negation")
        ruled = self.partners.get(text) or sentence_contrasts.changed(text, rules, known)
        return ruled or super().contrasting(tokenizer, text)

    def shift(self, text: str) -> Pair:
        with_not, without = "The hotel is not full.", "The hotel is full."
        return (without, with_not) if " not " in text else (with_not, without)

    def planted(self, count: int, words: int, split: Split) -> list[Pair]:
        return sentence_features.planted(count, words, split)

    def links(self, source: str, output: str) -> list[Link]:
        return sentence_features.links(source, output)

    def sample_inputs(self, tokenizer: Vocabulary, split: Split) -> list[str]:
        return [text for text, _ in self.planted(60, 8, split)]

    def built_in_pairs(self) -> list[Pair]:
        texts = random.Random(0).sample(clauses.sentences(clauses.LONG), BUILT_IN_PAIRS)
        return [(text, "") for text in texts]


@cache
def _graded() -> list[list[Item]]:
    rng = random.Random(0)
    short, long = clauses.sentences(clauses.SHORT), clauses.sentences(clauses.LONG)
    groups = []
    for length in LENGTHS:
        items: dict[Item, None] = {}
        while len(items) < PER_LENGTH:
            long_count = 1 if length == 8 else length // 12
            parts = rng.sample(long, long_count) + rng.sample(short, length // 4 - 2 * long_count)
            rng.shuffle(parts)
            items[Item(" ".join(parts), frozenset(parts))] = None
        groups.append(list(items))
    return groups
