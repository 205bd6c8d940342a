"""The content of ``metrics.json``."""

import random
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from explorer_core import tasks
from explorer_core.catalog.loading import FORMAT_VERSION
from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source
from explorer_core.models.model import Model
from explorer_core.text.dates import generator
from explorer_core.text.tables.table import with_references
from explorer_core.training import alignment, measures
from explorer_core.training.measures import Metrics, Reference
from explorer_core.training.recipe import Pair
from explorer_core.training.sentences import augment, corpora, doubt, packages

TEST_PAIRS = 5000
MOST_JOINED = 8
JOINED_SENTENCES = 840  # divisible by every run length, so each length uses the very same ones
SMALLEST_BAND = 30

Measure = Callable[[Sequence[str], Sequence[Reference]], Metrics]
Test = tuple[str, Reference]
Wanted = TypeVar("Wanted", bound=Reference)


class Translator:
    """Decodes each distinct input once, with a progress bar."""

    def __init__(self, model: Model, beam: int) -> None:
        self.model, self.beam = model, beam
        self._known: dict[tuple[int, ...], str] = {}

    def __call__(
        self, pairs: Sequence[tuple[str, Wanted]], name: str
    ) -> tuple[list[str], list[Wanted]]:
        """The outputs and the references."""
        sources = [read_source(self.model, source).ids for source, _ in pairs]
        new = sorted(set(sources) - self._known.keys(), key=lambda ids: (len(ids), ids))
        for first in tqdm(range(0, len(new), 200), desc=name, leave=False, disable=None):
            chunk = new[first : first + 200]
            outputs = translate_ids(self.model, chunk, self.beam)
            self._known |= zip(chunk, map(self.model.tokenizer.text, outputs), strict=True)
        return [self._known[ids] for ids in sources], [target for _, target in pairs]

    def point(self, pairs: Sequence[Test], measure: Measure, name: str) -> Metrics:
        length = np.mean([self.model.tokenizer.length(source) for source, _ in pairs])
        return {"length": round(float(length), 1)} | measure(*self(pairs, name))

    def by_length(self, pairs: Sequence[Test], measure: Measure, band: int) -> list[Metrics]:
        """Bands of source length. One with too few pairs joins its neighbour."""
        bands: dict[int, list[Test]] = {}
        for pair in pairs:
            bands.setdefault((self.model.tokenizer.length(pair[0]) - 1) // band, []).append(pair)
        groups: list[list[Test]] = []
        for index in sorted(bands):
            if groups and min(len(groups[-1]), len(bands[index])) < SMALLEST_BAND:
                groups[-1] += bands[index]
            else:
                groups.append(bands[index])
        return [self.point(group, measure, "by length") for group in groups]

    def record(self, measure: str, scores: Metrics, by_length: Metrics) -> Metrics:
        return {
            "format_version": FORMAT_VERSION,
            "beam": self.beam,
            "scores": scores,
            "measure": measure,
            "length_unit": self.model.tokenizer.length_unit,
            "by_length": by_length,
        }


def evaluate_pairs(model: Model, pairs: Sequence[Pair], name: str, beam: int) -> Metrics:
    """Pairs that share a source are one test, with several references."""
    translator, as_read = Translator(model, beam), model.tokenizer.normalize
    tests = with_references((as_read(source), as_read(target)) for source, target in pairs)
    both = translator(tests, name)
    scores = {"exact match": measures.exact_match(*both)} | measures.standard_scores(*both)
    by_word = model.tokenizer.unit == "piece"
    bleu = partial(measures.bleu, splitting=measures.splitting_for(both[1]))
    measure: Measure = bleu if by_word else measures.exact_match
    longest = max(model.tokenizer.length(source) for source, _ in tests)
    curve = translator.by_length(tests, measure, max(longest // 8, 1))
    return translator.record(
        "BLEU" if by_word else "exact match", {name: scores}, {"natural": curve}
    )


def evaluate_generated(model: Model, split: generator.Split, beam: int) -> Metrics:
    translator = Translator(model, beam)
    task = tasks.of(model)
    pairs = task.generate(TEST_PAIRS, split)
    exact = measures.exact_match(*translator(pairs, task.name))
    scores = {f"{task.title} {split}": {"exact match": exact}}
    curve = translator.by_length(pairs, measures.exact_match, 5)
    record = translator.record("exact match", scores, {"natural": curve})
    if model.sites.attention and any(task.fields(source) for source, _ in pairs):
        record["alignment"] = alignment.date_alignment(model, split)
    return record


def evaluate_sentences(model: Model, folder: Path, split: generator.Split, beam: int) -> Metrics:
    packages.require("faker", "sacremoses")
    translator = Translator(model, beam)
    everyday = [sentence.pair for sentence in corpora.tatoeba(folder, split)]
    captions = [sentence.pair for sentence in corpora.multi30k(folder, split)]
    tatoeba, multi30k = f"Tatoeba {split}", f"Multi30k {split}"
    typed = [sentence.pair for sentence in corpora.typed(folder, split)]
    scores = {
        name: measures.standard_scores(*translator(pairs, name))
        for name, pairs in ((f"Typed {split}", typed), (tatoeba, everyday), (multi30k, captions))
        if pairs
    }
    on_published_terms = measures.lowercased_tokenised_bleu(*translator(captions, multi30k))
    scores[multi30k]["BLEU, lower-cased and tokenised"] = on_published_terms
    for name, respell in _CARELESS.items():
        careless = [(respell(source), target) for source, target in everyday]
        scores[f"{tatoeba}, {name}"] = {"BLEU": measures.bleu(*translator(careless, name))}
    scores[f"{tatoeba}, new names and numbers"] = _carried_over(translator, everyday, captions)
    curves = {
        "joined": _joined(translator, everyday),
        "natural": translator.by_length(everyday + captions, measures.bleu, 4),
    }
    record = translator.record("BLEU", scores, curves)
    record["unsure"] = doubt.on_corpora(model, folder, split)
    if model.sites.attention:
        record["alignment"] = alignment.sentence_alignment(model, folder, split)
    return record


_CARELESS: dict[str, Callable[[str], str]] = {
    "lower case": str.lower,
    "all capitals": str.upper,
    "no final stop": lambda text: text.rstrip(".?!"),
    "lower case and no final stop": lambda text: text.lower().rstrip(".?!"),
}


def _joined(translator: Translator, pairs: Sequence[Pair]) -> list[Metrics]:
    """The same sentences in runs of 1 to 8, each beside those runs translated one by one."""
    chosen = random.Random(0).sample(pairs, min(JOINED_SENTENCES, len(pairs)))
    alone = list(zip(*translator(chosen, "one by one"), strict=True))
    points = []
    for size in range(1, MOST_JOINED + 1):
        runs, joined_alone = (
            [augment.join(some[at : at + size]) for at in range(0, len(some), size)]
            for some in (chosen, alone)
        )
        point = translator.point(runs, measures.bleu, f"{size} joined")
        one_by_one = measures.bleu(*zip(*joined_alone, strict=True))["value"]
        kept = round(100 * point["value"] / one_by_one, 1) if one_by_one else 0.0
        points.append({"sentences": size, **point, "one_by_one": one_by_one, "share": kept})
    return points


def _carried_over(translator: Translator, everyday: list[Pair], captions: list[Pair]) -> Metrics:
    """Put held-out names and fresh numbers in the sentences, and look for them in the output."""
    assert translator.model.tokenizer.lexicon
    rng, (_, held_out) = random.Random(0), augment.first_names(translator.model.tokenizer.lexicon)
    kinds: dict[str, tuple[Callable[[Pair], Pair], list[Pair]]] = {
        "names": (partial(augment.rename, names=held_out, rng=rng), everyday * 3),
        "numbers": (partial(augment.renumber, rng=rng), (everyday * 3 + captions[::4])),
    }
    found = {}
    for kind, (vary, pairs) in kinds.items():
        cases = [
            (source, word)
            for original in pairs
            for source in [vary(original)[0]]
            for word in sorted(_words(source) - _words(original[0]))
        ]
        outputs, wanted = translator(cases, kind)
        hits = [word in _words(output) for output, word in zip(outputs, wanted, strict=True)]
        found[f"{kind} carried over"] = measures.share(hits)
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+|[^\W\d]+", text))
