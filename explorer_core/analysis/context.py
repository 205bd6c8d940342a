"""Context vectors: how alike they are, how far a small change moves them, how they form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core import tasks
from explorer_core.analysis.gates import cell_title
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.scoring import replay
from explorer_core.models.base import Trainable
from explorer_core.models.cells import Cell
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import END
from explorer_core.trace import Array, Trace

MOST_PREFIXES = 40


def unit_vectors(vectors: Array) -> Array:
    """[..., dim], each of length 1. A zero vector stays zero, so its cosines are 0."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def cosines(a: Array, b: Array) -> Array:
    """[m, dim] and [n, dim] -> [m, n]"""
    return np.clip(unit_vectors(a) @ unit_vectors(b).T, -1, 1)


def first_contexts(
    model: Model, sources: Sequence[Sequence[int]], edits: Sequence[ModelEdit] = ()
) -> Array:
    """[input, dim]: ``trace.contexts[0]`` of each, which for Cho's model is c itself."""
    bound = bind_all(edits, model, min(map(len, sources)))
    results = replay(model.network, [(source, [END]) for source in sources], bound, contexts=True)
    return np.stack([result.contexts[0] for result in results if result.contexts is not None])


def context_vectors(model: Model, texts: Sequence[str], edits: Sequence[ModelEdit] = ()) -> Array:
    return first_contexts(model, [read_source(model, text).ids for text in texts], edits)


def untrained(model: Model, shut: float = 1.0) -> Model:
    """The same architecture with the weights that it would start training from.

    ``shut`` scales the biases that its gates start with: at 0 they are half open.
    """
    assert isinstance(model.network, Trainable)
    network = model.network.seeded(model.network.sizes).requires_grad_(False)
    for module in network.modules():
        if isinstance(module, Cell):
            module.start_gates(shut)
    return replace(model, network=network)


@dataclass(frozen=True)
class Shift:
    part: str
    variant: str
    context: float  # 1 - cosine, at the step where it is largest
    log_prob: float  # of the original's output: on the variant, less on the original


def shifts(model: Model, texts: Sequence[str], donors: list[str]) -> list[Shift]:
    """Change each part of each text, and force the original's own output on both."""
    sources = [read_source(model, text).ids for text in texts]
    targets = translate_ids(model, sources)
    changes = [
        (index, part, variant, ids)
        for index, text in enumerate(texts)
        for part, variant in tasks.of(model).variants(model.tokenizer, text, donors).items()
        if len(ids := model.tokenizer.source(variant).ids) <= model.token_limit
    ]
    before = replay(model.network, list(zip(sources, targets, strict=True)), contexts=True)
    after = replay(model.network, [(ids, targets[i]) for i, *_, ids in changes], contexts=True)
    found = []
    for (index, part, variant, _), new in zip(changes, after, strict=True):
        old = before[index]
        assert old.contexts is not None and new.contexts is not None
        by_step = (unit_vectors(old.contexts) * unit_vectors(new.contexts)).sum(axis=-1)
        by_step = by_step[old.contexts.any(axis=-1)]  # the steps that read the source at all
        drop = float(new.log_probs.sum() - old.log_probs.sum())
        found.append(Shift(part, variant, max(1 - float(by_step.min(initial=1)), 0.0), drop))
    return found


def formation(model: Model, trace: Trace) -> dict[str, dict[int, float]]:
    """Curve -> source position -> the cosine of the summary so far with the final one."""
    if not model.sites.gates:
        # No running state: encode each prefix afresh, as if the input ended there.
        ids = read_source(model, trace.source).ids
        ends = np.unique(np.linspace(0, len(ids) - 1, min(len(ids), MOST_PREFIXES)).round())
        prefixes = {int(end): (*ids[: min(int(end) + 1, len(ids) - 1)], END) for end in ends}
        vectors = first_contexts(model, list(prefixes.values()))
        curve = cosines(vectors, vectors[-1:])[:, 0].tolist()
        return {"prefix encoded alone": dict(zip(prefixes, curve, strict=True))}
    curves = {}
    cells = zip(model.sites.cells["encoder"], trace.encoder_gates["state"], strict=True)
    for cell, states in cells:
        final = states[:1] if cell.startswith("backward") else states[-1:]
        curves[f"state {cell_title(cell)}"] = dict(enumerate(cosines(states, final)[:, 0].tolist()))
    return curves


def plane(vectors: Array) -> tuple[Array, float] | None:
    """[n, dim] -> [n, 2] by PCA, and the share of variance kept. None if the points coincide."""
    centred = unit_vectors(vectors) - unit_vectors(vectors).mean(axis=0)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    if spread[0] < 1e-4:
        return None
    return left[:, :2] * spread[:2], float((spread[:2] ** 2).sum() / (spread**2).sum())
