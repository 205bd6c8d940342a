"""Labels that tell heads apart by where their weight falls."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from explorer_core import tasks
from explorer_core.analysis.findings import word_links
from explorer_core.analysis.findings.store import HeadLabel
from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.recordings import forced_pass
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.text.numbers import percent
from explorer_core.text.tokenizer import END_LABEL
from explorer_core.text.words import is_special
from explorer_core.trace import Array

LEAST_SHARE = 0.6  # on the inputs that find a label, and again on those that check it
LEAST_WEIGHT = 0.7  # on a field, while that field is written
LEAST_TOKENS = 8
ALIGNS, SPREAD = "aligns", "spread out"
_PLACES = {
    "previous token": "the token before its own",
    "next token": "the token after its own",
    "own token": "its own token",
    "rests on the end": "the source's end token",
    "rests on the start": "the decoder's start token",
}
# A decoder's row is named after the token that it writes, but its own token is the one it reads.
_IN_THE_DECODER = {
    "own token": ("one back", "the token that was written just before"),
    "previous token": ("two back", "the token that was written two steps before"),
}
Wanted = NDArray[np.bool_]  # [query, key]: where a label says that each query looks, if anywhere


def title(label: HeadLabel) -> str:
    renamed = _IN_THE_DECODER.get(label.label) if label.kind == "decoder" else None
    return renamed[0] if renamed else label.label


def meaning(label: HeadLabel) -> str:
    """Say what was measured, in a sentence."""
    share = percent(label.share)
    if label.label == ALIGNS:
        return (
            f"In our checks, it picks the source word or field being written {share} of the time."
        )
    if label.label == SPREAD:
        return f"For {share} of tokens, no source token gets even half of its weight."
    renamed = _IN_THE_DECODER.get(label.label) if label.kind == "decoder" else None
    if place := renamed[1] if renamed else _PLACES.get(label.label):
        return f"For {share} of tokens, it looks most at {place}."
    fields = label.label.replace(", ", " or ")
    return f"While the {fields} is written, it looks most at that field {share} of the time."


def _spelled(labels: Sequence[str]) -> str:
    """The text of these labels. A pretrained tokenizer's own may differ, and shift every place."""
    return "".join(label for label in labels if not is_special(label)).strip()


def _covering(labels: Sequence[str], characters: range) -> list[int]:
    """The tokens that spell those characters of ``_spelled(labels)``."""
    spelled = ["" if is_special(label) else label for label in labels]
    text = "".join(spelled)
    edges = pairwise(accumulate(map(len, spelled), initial=len(text.lstrip()) - len(text)))
    return [at for at, (a, b) in enumerate(edges) if a < characters.stop and characters.start < b]


def _patterns(
    model: Model, read: Sequence[str], output: Sequence[int]
) -> Iterator[tuple[str, str, Wanted]]:
    """Each kind of attention, label, and where that label would look."""
    n, steps, is_end = len(read), len(output), np.array(read) == END_LABEL
    aligned, written = np.zeros((steps, n), bool), model.tokenizer.spell(output)
    for field, links in word_links.links(model, _spelled(read), _spelled(written)).items():
        own = np.zeros_like(aligned)
        for link in links:
            own[np.ix_(_covering(written, link.output), _covering(read, link.source))] = True
        aligned |= own
        if field:
            yield "cross", field, own
    yield "cross", ALIGNS, aligned
    yield "cross", "rests on the end", np.tile(is_end, (steps, 1))
    for label, offset in (("previous token", -1), ("next token", 1), ("own token", 0)):
        yield "encoder", label, np.eye(n, k=offset, dtype=bool)
    yield "encoder", "rests on the end", np.tile(is_end, (n, 1))
    # At its first two steps a decoder has too few keys for these to differ.
    later = np.arange(steps)[:, None] >= 2
    yield "decoder", "previous token", np.eye(steps, k=-1, dtype=bool) & later
    yield "decoder", "own token", np.eye(steps, dtype=bool) & later
    yield "decoder", "rests on the start", (np.arange(steps) == 0) & later


@dataclass(frozen=True)
class Fit:
    """How well a label fits each head [layer, head], over the queries that it speaks of."""

    peaks: Array  # the share whose largest weight falls where it says
    weight: Array  # the mean weight that falls there
    diagonal: float  # the share that a plain diagonal would get right


def _sentence(model: Model, read: Sequence[str]) -> slice:
    """Leave out the words that name T5's task, and then its end token: its heads rest on them."""
    text = _spelled(read)
    prefix = text.removesuffix(tasks.of(model).bare(text)).rstrip()
    return slice(len(_covering(read, range(len(prefix)))), -1) if prefix else slice(None)


def _measures(weights: Array, wanted: Wanted) -> Array:
    """[layer, head, query, key] -> the parts of a ``Fit`` [3, layer, head, query that counts]"""
    queries = np.arange(len(wanted))
    diagonal = ((queries + 0.5) * wanted.shape[1] / len(wanted)).astype(int)
    measures = np.broadcast_arrays(
        wanted[queries, weights.argmax(axis=-1)],
        (weights * wanted).sum(axis=-1),
        wanted[queries, diagonal],
    )
    return np.stack(measures)[..., wanted.any(axis=1)]


def fits(
    model: Model, texts: Sequence[str], progress: Progress = unreported
) -> dict[tuple[str, str], Fit]:
    """Measure each kind of attention and label on the model's own outputs for ``texts``."""
    shapes, sources = model.sites.attention, [read_source(model, text) for text in texts]
    sites = {kind: [f"{kind}.{n}.weights" for n in range(shapes[kind][0])] for kind in shapes}
    outputs = translate_ids(model, [source.ids for source in sources])
    rows = defaultdict(list)  # each [measure, layer, head, query]
    for done, (source, output) in enumerate(zip(sources, outputs, strict=True)):
        progress(done / len(texts))
        probe = Probe(record=True, only=tuple(site for some in sites.values() for site in some))
        forced_pass(model.network, source.ids, output, probe)
        weights = {  # [layer, head, query, key]
            kind: np.stack([probe.whole(site)[0].cpu().numpy() for site in some])
            for kind, some in sites.items()
        }
        for kind, label, wanted in _patterns(model, source.labels, output):
            if kind in weights:
                keys = _sentence(model, source.labels) if label == ALIGNS else slice(None)
                rows[kind, label].append(_measures(weights[kind][..., keys], wanted[:, keys]))
        spread = weights["cross"].max(axis=-1) < 0.5
        rows["cross", SPREAD].append(np.stack([spread, spread, np.zeros_like(spread)]))
    joined = {key: np.concatenate(some, axis=-1) for key, some in rows.items()}
    means = {key: one.mean(axis=-1) for key, one in joined.items() if one.shape[-1] >= LEAST_TOKENS}
    return {key: Fit(one[0], one[1], float(one[2].flat[0])) for key, one in means.items()}


def _label(
    kind: str, head: tuple[int, ...], found: Mapping[str, Fit], checked: Mapping[str, Fit]
) -> HeadLabel | None:
    """Choose a label on the inputs behind ``found``, and keep it if it holds on ``checked``."""
    fields = [name for name in found if name not in (*_PLACES, ALIGNS, SPREAD)]
    held = [name for name in fields if found[name].weight[head] >= LEAST_WEIGHT]
    if held and held != fields:
        label = ", ".join(held)
        share = float(np.mean([checked[name].peaks[head] for name in held]))
    else:
        fitting = [
            name
            for name, fit in found.items()
            if name not in fields and fit.peaks[head] >= LEAST_SHARE
            if name != ALIGNS or (held == fields and _beats_the_diagonal(fit, head))
        ]
        if not fitting:
            return None
        label, share = fitting[0], float(checked[fitting[0]].peaks[head])
    if share < LEAST_SHARE:
        return None
    return HeadLabel(kind, head[0], head[1], label, round(share, 3))


def _beats_the_diagonal(fit: Fit, head: tuple[int, ...]) -> bool:
    """Whether the head misses at most half as often as a plain diagonal does."""
    return bool(1 - fit.peaks[head] <= (1 - fit.diagonal) / 2)


def label_heads(model: Model, progress: Progress = unreported) -> list[HeadLabel]:
    task = tasks.of(model)
    inputs = [task.sample_inputs(model.tokenizer, split) for split in ("train", "dev")]
    if not (model.sites.attention and all(inputs)):
        return []
    both = [fits(model, some, part_of(progress, n, 2)) for n, some in enumerate(inputs)]
    labels = []
    for kind, shape in model.sites.attention.items():
        keys = [key for key in both[0] if key[0] == kind and key in both[1]]
        found, checked = ({key[1]: one[key] for key in keys} for one in both)
        labels += [_label(kind, head, found, checked) for head in np.ndindex(shape)]
    return [label for label in labels if label]
