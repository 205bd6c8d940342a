"""Texts as their context vectors, beside the cosines between them, for several models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core.analysis import growing
from explorer_core.analysis.similarity import Similarity, of_texts
from explorer_core.figures import style
from explorer_core.figures.common import grid
from explorer_core.figures.figure import CsvRow, Figure, Spec
from explorer_core.models.model import Model

COSINES = (-1.0, 1.0)


@dataclass(frozen=True)
class Panel:
    title: str
    colour: str
    found: Similarity


def _two_places(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _drawn(panel: Panel, numbers: Sequence[int]) -> Spec:
    found, verdict = panel.found, "One text has no other to be compared with."
    if pair := found.most_alike:
        a, b = (numbers[at] for at in pair)
        named = f"{a} and its twin" if found.of_twins else f"{a} and {b}"
        verdict = f"Most alike: {named}, {_two_places(found.pairs()[pair])}"
    # A few large units would leave all the others white.
    scale = max(float(np.quantile(np.abs(found.vectors), 0.98)), 1e-9)
    return {
        "title": panel.title,
        "colour": panel.colour,
        "mean": "" if found.mean is None else f"mean {_two_places(found.mean)}",
        "verdict": verdict,
        "pair": pair,
        "vectors": [grid(np.clip(one / scale, -1, 1), COSINES) for one in found.vectors],
        "cells": [
            [(_two_places(value), *style.shade(value, COSINES)) for value in row]
            for row in found.cosines.tolist()
        ],
    }


def picture(
    texts: Mapping[int, str], panels: Sequence[Panel], twins: Sequence[str] = (), picked: int = 0
) -> Figure:
    """Draw numbered ``texts``. The one at the position ``picked`` is written out in full."""
    numbers, whole = list(texts), list(texts.values())
    cosines = {panel.title: panel.found.pairs() for panel in panels}

    def records(_: object) -> Iterator[CsvRow]:
        for title, pairs in cosines.items():
            for (a, b), cosine in pairs.items():
                pair = {"text": whole[a], "other text": (twins or whole)[b]}
                yield {"model": title, **pair, "cosine": round(cosine, 7)}

    data = {
        "numbers": numbers,
        "texts": whole,
        "twins": list(twins),
        "picked": picked,
        "panels": [_drawn(panel, numbers) for panel in panels],
    }
    about = "Each text's context vector, and the cosines between them"
    return Figure("similarity", data, records, about, 28 * len(texts) + 130, "similarity")


def by_length(models: Mapping[str, Model], texts: Sequence[str], added: int) -> Figure:
    """Draw ``texts``, each with ``added`` more sentences, for ``models`` by their titles."""
    panels = [
        Panel(title, model.network.colour, of_texts(model, texts, added))
        for title, model in models.items()
    ]
    return picture(dict(enumerate(growing.all_grown(texts, added))), panels)
