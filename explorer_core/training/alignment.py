"""How well each cross-attention head finds the right part of the source."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from explorer_core.analysis.attention import merge
from explorer_core.catalog.loading import reading
from explorer_core.decoding.generation import decode
from explorer_core.models.model import Model
from explorer_core.text.dates import generator
from explorer_core.text.dates.reading import ISO_STEPS
from explorer_core.text.tables.files import read_lines
from explorer_core.trace import Array, attention
from explorer_core.training.measures import Metrics

DATES = 400
Link = tuple[int, int]  # English word, French word, from 0


def field_hits(model: Model, written: Sequence[generator.WrittenDate]) -> dict[str, Array]:
    """Field -> [layer, head]: the percentage of its steps whose peak is inside its source span."""
    hits: dict[str, list[Array]] = {field: [] for field in ISO_STEPS}
    for one in written:
        peaks = attention(decode(model, one.text, target=one.iso), "cross").argmax(axis=-1)
        for field, steps in ISO_STEPS.items():
            start, end = one.spans[field]
            hits[field].append(((peaks >= start) & (peaks < end))[..., steps].mean(axis=-1))
    return {field: 100 * np.mean(found, axis=0) for field, found in hits.items()}


def date_alignment(model: Model, split: generator.Split) -> Metrics:
    def hits(of: generator.Split) -> dict[str, Array]:
        written = [one for one in generator.generate(2 * DATES, of) if one.day.day != one.day.month]
        return field_hits(model, written[:DATES])

    return {
        "measure": "peak in field",
        "count": DATES,
        "best_head": _best(np.mean(list(hits("dev").values()), axis=0)),
        "heads": {field: values.round(1).tolist() for field, values in hits(split).items()},
    }


def _best(scores: Array) -> list[int]:
    return [int(index) for index in np.unravel_index(scores.argmax(), scores.shape)]


@dataclass(frozen=True)
class Aligned:
    english: str
    french: str
    sure: set[Link]
    possible: set[Link]  # the sure ones too


def hansards(folder: Path) -> list[Aligned]:
    found = []
    with reading(folder / "hansards" / "alignments.tsv") as path:
        for english, french, links in (line.split("\t") for line in read_lines(path) if line):
            sure, possible = set(), set()
            for link in links.split():
                i, j = (int(word) - 1 for word in link.replace("p", "-").split("-"))
                possible.add((i, j))
                if "-" in link:
                    sure.add((i, j))
            found.append(Aligned(english, french, sure, possible))
    return found


def error_rate(sentences: Sequence[Aligned], chosen: Sequence[Sequence[int]]) -> float:
    """Och and Ney's AER in percent. ``chosen`` has an English word for every French word."""
    right = total = 0
    for sentence, words in zip(sentences, chosen, strict=True):
        links = {(int(i), j) for j, i in enumerate(words)}
        right += len(links & sentence.sure) + len(links & sentence.possible)
        total += len(links) + len(sentence.sure)
    return round(100 * (1 - right / total), 1)


def _spaced_words(tokens: Sequence[str]) -> list[range]:
    """Words as the annotators counted them, by spaces. The end token is left out."""
    starts = [index for index, token in enumerate(tokens) if token.startswith(" ")]
    return [range(a, b) for a, b in pairwise([*starts, len(tokens) - 1])]


def head_error_rates(model: Model, sentences: Sequence[Aligned]) -> Array:
    """[layer, head]"""
    peaks = []
    for sentence in sentences:
        trace = decode(model, sentence.english, target=sentence.french)
        words = _spaced_words(trace.output_tokens), _spaced_words(trace.source_tokens)
        peaks.append(merge(attention(trace, "cross")[..., :-1, :-1], *words).argmax(axis=-1))
    shape = model.sites.attention["cross"]
    rates = [error_rate(sentences, [peak[head] for peak in peaks]) for head in np.ndindex(shape)]
    return np.array(rates).reshape(shape)


def diagonal(sentence: Aligned) -> list[int]:
    english, french = len(sentence.english.split()), len(sentence.french.split())
    return [int((j + 0.5) * english / french) for j in range(french)]


def sentence_alignment(model: Model, folder: Path, split: generator.Split) -> Metrics:
    sentences = hansards(folder)
    dev = sentences[0::2]  # the odd lines
    scored = sentences[1::2] if split == "test" else dev
    return {
        "measure": "alignment error rate",
        "count": len(scored),
        "best_head": _best(-head_error_rates(model, dev)),
        "heads": {"AER": head_error_rates(model, scored).tolist()},
        "diagonal": error_rate(scored, list(map(diagonal, scored))),
    }
