"""Labels for heads whose largest weight nearly always falls in one kind of place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from explorer_core import tasks
from explorer_core.analysis.findings.store import HeadLabel
from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.recordings import forced_pass
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import END_LABEL
from explorer_core.text.words import is_special
from explorer_core.trace import Array

LEAST_SHARE = 0.6  # on the inputs that find a label, and again on those that check it
LEAST_TOKENS = 8
MEANINGS = {
    "previous token": "the token before its own",
    "next token": "the token after its own",
    "own token": "its own token",
    "aligns": "the source word or field that is being written",
    "rests on the end": "the source's end token",
    "rests on the start": "the decoder's start token",
}
Wanted = NDArray[np.bool_]  # [query, key]: where a label says that each query looks, if anywhere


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
    for link in tasks.of(model).links(_spelled(read), _spelled(written)):
        aligned[np.ix_(_covering(written, link.output), _covering(read, link.source))] = True
    yield "cross", "aligns", aligned
    yield "cross", "rests on the end", np.tile(is_end, (steps, 1))
    for label, offset in (("previous token", -1), ("next token", 1), ("own token", 0)):
        yield "encoder", label, np.eye(n, k=offset, dtype=bool)
    yield "encoder", "rests on the end", np.tile(is_end, (n, 1))
    # At its first two steps a decoder has too few keys for these to differ.
    later = np.arange(steps)[:, None] >= 2
    yield "decoder", "previous token", np.eye(steps, k=-1, dtype=bool) & later
    yield "decoder", "own token", np.eye(steps, dtype=bool) & later
    yield "decoder", "rests on the start", (np.arange(steps) == 0) & later


def shares(
    model: Model, texts: Sequence[str], progress: Progress = unreported
) -> dict[tuple[str, str], Array]:
    """Kind and label -> [layer, head]: the share of queries whose peak is where the label says."""
    shapes, sources = model.sites.attention, [read_source(model, text) for text in texts]
    sites = {kind: [f"{kind}.{n}.weights" for n in range(shapes[kind][0])] for kind in shapes}
    outputs = translate_ids(model, [source.ids for source in sources])
    hits = defaultdict(list)
    for done, (source, output) in enumerate(zip(sources, outputs, strict=True)):
        progress(done / len(texts))
        probe = Probe(record=True, only=tuple(site for some in sites.values() for site in some))
        forced_pass(model.network, source.ids, output, probe)
        peaks = {  # [layer, head, query]
            kind: np.stack([probe.whole(site)[0].argmax(dim=-1).numpy() for site in some])
            for kind, some in sites.items()
        }
        for kind, label, wanted in _patterns(model, source.labels, output):
            if kind in peaks:
                hit = wanted[np.arange(len(wanted)), peaks[kind]]
                hits[kind, label].append(hit[..., wanted.any(axis=1)])
    joined = {key: np.concatenate(some, axis=-1) for key, some in hits.items()}
    return {key: hit.mean(axis=-1) for key, hit in joined.items() if hit.shape[-1] >= LEAST_TOKENS}


def label_heads(model: Model, progress: Progress = unreported) -> list[HeadLabel]:
    task = tasks.of(model)
    inputs = [task.sample_inputs(model.tokenizer, split) for split in ("train", "dev")]
    if not (model.sites.attention and all(inputs)):
        return []
    found, checked = (shares(model, some, part_of(progress, n, 2)) for n, some in enumerate(inputs))
    labels = []
    for kind, shape in model.sites.attention.items():
        offered = [key for key in found if key[0] == kind and key in checked]
        for head in np.ndindex(shape):
            fitting = [key for key in offered if found[key][head] >= LEAST_SHARE]
            if fitting and (share := float(checked[fitting[0]][head])) >= LEAST_SHARE:
                labels.append(HeadLabel(kind, head[0], head[1], fitting[0][1], round(share, 3)))
    return labels
