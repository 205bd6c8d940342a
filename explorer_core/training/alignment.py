"""How well each cross-attention head finds the right part of the source."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from explorer_core import tasks
from explorer_core.analysis import alignment
from explorer_core.catalog.loading import reading
from explorer_core.decoding.generation import decode
from explorer_core.models.model import Model
from explorer_core.text.dates import generator
from explorer_core.text.dates.reading import ISO_STEPS
from explorer_core.text.links import Gold, Link, error_rate, parse_gold
from explorer_core.text.tables.files import read_lines
from explorer_core.trace import Array, attention
from explorer_core.training.measures import Metrics

DATES = 400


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
    gold: Gold


def hansards(folder: Path) -> list[Aligned]:
    with reading(folder / "hansards" / "alignments.tsv") as path:
        rows = (line.split("\t") for line in read_lines(path) if line)
        return [Aligned(english, french, parse_gold(links, 1)) for english, french, links in rows]


def head_error_rates(model: Model, sentences: Sequence[Aligned]) -> Array:
    """[layer, head]"""
    prefix = tasks.of(model).instruction.strip()
    pairs = [alignment.read_pair(model, one.english, one.french, prefix) for one in sentences]
    peaks = alignment.every_head(model, pairs)
    return alignment.error_rates(peaks, [one.gold for one in sentences]).round(1)


def diagonal(sentence: Aligned) -> list[Link]:
    english, french = len(sentence.english.split()), len(sentence.french.split())
    return [(int((j + 0.5) * english / french), j) for j in range(french)]


def best_on_hansards(model: Model, folder: Path) -> tuple[int, int]:
    """The head with the lowest error rate on the dev half, which is the odd lines."""
    return alignment.ranked(-head_error_rates(model, hansards(folder)[0::2]))[0]


def sentence_alignment(model: Model, folder: Path, split: generator.Split) -> Metrics:
    sentences = hansards(folder)
    scored = sentences[1::2] if split == "test" else sentences[0::2]
    return {
        "measure": "alignment error rate",
        "count": len(scored),
        "best_head": list(best_on_hansards(model, folder)),
        "heads": {"AER": head_error_rates(model, scored).tolist()},
        "diagonal": round(error_rate([one.gold for one in scored], map(diagonal, scored)), 1),
    }
