"""The corpora, read and filtered once; then a fresh, varied draw from them for each pass."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from explorer_core.text.lexicon import Lexicon
from explorer_core.text.normalize import normalize
from explorer_core.training.recipe import Pair
from explorer_core.training.sentences import augment, corpora, filters, packages, sources
from explorer_core.training.sentences.corpora import Sentence
from explorer_core.training.sentences.sources import Source

JOINED_SHARE = 0.2
LITERARY_SHARE = 0.1  # of the sentences whose only translation is in the passé simple


class Mixture:
    def __init__(self, folder: Path, taught: int, work: Path) -> None:
        """``taught`` is how many English-only sentences the teacher translates, into ``work``."""
        packages.require("faker")
        english = sources.present(sources.ENGLISH, folder) if taught else {}
        dictionaries = sources.present(sources.WORDS, folder)
        if english or dictionaries:
            packages.require("wordfreq", *(["ctranslate2"] if english else []))
        texts = {
            sources.TATOEBA: corpora.tatoeba(folder, "train"),
            sources.MULTI30K: corpora.multi30k(folder, "train"),
        }
        for source, rows in sources.present(sources.SENTENCES, folder).items():
            texts[source] = _sentences(rows)
        if english:
            texts[sources.TAUGHT] = _taught(english, texts, taught, work)
        texts[sources.WRITTEN] = _sentences(sources.written_rows())
        self.credits = [source.credit for source in (*texts, *english, *dictionaries)]

        tagged = [row for rows in dictionaries.values() for row in rows if len(row) == 4]
        self._is_literary = filters.LiteraryPast(
            verbs=(row[1].split()[-1].removeprefix("s'") for row in tagged if row[2] == "v"),
            other_words=(row[1] for row in tagged if row[2] != "v"),
        )
        self._kept_out = filters.shown_sentences() | set(map(filters.key, corpora.held_out(folder)))
        self.texts = {source: list(self._filtered(text)) for source, text in texts.items()}
        self.pairs = [sentence.pair for text in self.texts.values() for sentence in text]

        self.words: list[Pair] = []
        self._swapper = None
        if dictionaries:
            from explorer_core.training.sentences import dictionary  # needs wordfreq

            best = dictionary.best_translations(dictionaries.values())
            best = dict(filter(filters.is_clean, best.items()))
            self._swapper = dictionary.Swapper(dictionary.forms(best, tagged), self.pairs)
            seen = self._swapper.seen
            self.words = [p for p in best.items() if seen[p[0].lower()] < dictionary.KNOWN_FROM]

        self.originals = self.pairs + self.words + self._swapped(random.Random(0))
        self.lexicon = Lexicon.count(english for english, _ in self.originals)
        self._names, held_out = augment.first_names(self.lexicon)
        invented = augment.spliced_names(self._names, set(held_out), random.Random(0))
        self._many_names = self._names + [name for name in invented if name not in self.lexicon]

    def _filtered(self, text: Sequence[Sentence]) -> Iterator[Sentence]:
        rng = random.Random(0)
        for sentence in text:
            english = sentence.english
            pairs = ((english, corpora.french_spacing(french)) for french in sentence.translations)
            usable = [p[1] for p in pairs if filters.is_clean(p) and filters.is_faithful(p)]
            everyday = [french for french in usable if not self._is_literary(french)]
            chosen = everyday or (usable if rng.random() < LITERARY_SHARE else [])
            if chosen and not filters.holds_any(english, self._kept_out):
                yield Sentence(english, tuple(chosen))

    def _swapped(self, rng: random.Random) -> list[Pair]:
        return list(filter(filters.is_clean, self._swapper.draw(rng))) if self._swapper else []

    def sample(self, seed: int = 0) -> list[Pair]:
        """Each source in its proportion, as it was written."""
        rng = random.Random(seed)
        pairs = self._swapped(rng)
        for source, text in self.texts.items():
            whole, part = divmod(source.repeats, 1)
            for sentence in text * int(whole) + rng.sample(text, int(part * len(text))):
                # One translation a pass, or sentences with dozens of them would crowd out the rest.
                # Favouring the first gives the models one habit (tu or vous) to settle on.
                french = rng.choice(sentence.translations[: rng.choice((1, None))])
                pairs.append((sentence.english, french))
        return pairs

    def draw(self, seed: int, name_practice: float) -> list[Pair]:
        """One pass. ``name_practice`` of its pairs come again with new names, if they have any."""
        rng, pairs = random.Random(seed), []
        for pair in self.sample(seed):
            pairs += augment.variations(pair, self._names, rng)
            if rng.random() < name_practice and len(pair[0]) < 80:
                pairs += augment.named_copies(pair, self._many_names, rng)
        pairs = [pair for pair in pairs if not filters.holds_any(pair[0], self._kept_out)]
        finished = [pair for pair in pairs if pair[0][-1] in ".?!"]
        unfinished = [pair for pair in pairs if pair[0][-1] not in ".?!"]
        pairs = augment.join_runs(finished, JOINED_SHARE, rng) + unfinished
        pairs = [augment.drop_final_stop(pair) if rng.random() < 0.1 else pair for pair in pairs]
        words = rng.sample(self.words, len(self.words) // 2)
        return pairs + [pair for pair in words if filters.key(pair[0]) not in self._kept_out]


def _sentences(rows: Sequence[Sequence[str]]) -> list[Sentence]:
    return [Sentence(row[0], (_punctuated(row[0], row[1]),)) for row in rows]


def _punctuated(english: str, french: str) -> str:
    """However carelessly the English is typed, a French sentence opens on a capital."""
    return french[0].upper() + french[1:] if french and " " in english else french


def _taught(
    english: dict[Source, list[list[str]]],
    texts: dict[Source, list[Sentence]],
    count: int,
    work: Path,
) -> list[Sentence]:
    from explorer_core.training.sentences import teacher  # needs wordfreq

    ranked = teacher.most_instructive(
        (row[0] for rows in english.values() for row in rows),
        (sentence.english for text in texts.values() for sentence in text),
    )
    pairs = teacher.translations(list(islice(ranked, count)), work)
    return [Sentence(x, (normalize(y),)) for x, y in pairs if not _is_flawed(x, y)]


def _is_flawed(english: str, french: str) -> bool:
    """T5 has no À, Ç or œ, and copies words that it does not know. A cognate is common French."""
    from wordfreq import zipf_frequency

    shared = set(re.findall(r"\b[a-z]{4,}\b", english.lower())) & set(re.findall(r"\w+", french))
    return bool(re.search("<unk>|oeu", french)) or any(
        zipf_frequency(w, "fr") < zipf_frequency(w, "en") - 0.8 for w in shared
    )
