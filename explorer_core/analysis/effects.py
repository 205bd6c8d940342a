"""What an edit did, and how two maps of one output compare."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from explorer_core.analysis.context import unit_vectors
from explorer_core.analysis.head_costs import head_costs
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.scoring import pair_of, replay
from explorer_core.errors import InputError
from explorer_core.imports import imported
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace


def log_prob_change(model: Model, trace: Trace, edits: Iterable[ModelEdit]) -> Array:
    """[step]: log p of each token of ``trace``'s output under ``edits``, less its log p there."""
    source, target = pair_of(model, trace)
    (edited,) = replay(model.network, [(source, target)], bind_all(edits, model, len(source)))
    return edited.log_probs - trace.log_probs


def fitting(
    model: Model, edits: Iterable[ModelEdit], texts: Iterable[str]
) -> tuple[ModelEdit, ...]:
    """The edits that fit every one of ``texts``: one may name a token that a short text lacks."""
    shortest, kept = min(len(read_source(model, text).ids) for text in texts), []
    for edit in edits:
        with suppress(InputError):
            edit.bind(model, shortest)
            kept.append(edit)
    return tuple(kept)


def ablation_losses(model: Model, trace: Trace, edits: Sequence[ModelEdit] = ()) -> Array:
    """[layer, head]: how far the output's summed loss rises with that one cross head off."""
    source, target = pair_of(model, trace)
    return head_costs(model, [(source, target)], edits, kinds=["cross"])["cross"] * len(target)


def row_shares(values: Array) -> Array:
    """[step, source] -> magnitudes that sum to 1 along each row. A row of zeros stays so."""
    return np.abs(values) / np.maximum(np.abs(values).sum(axis=1, keepdims=True), 1e-30)


def rank_correlation(a: Array, b: Array) -> float | None:
    """Spearman's ρ of two [step, source] maps, row by row, averaged. None if no row has one."""
    rankdata = imported("scipy.stats").rankdata
    ranks = [rankdata(values, axis=1) for values in (a, b)]
    x, y = (unit_vectors(r - r.mean(axis=1, keepdims=True)) for r in ranks)
    varies = x.any(axis=1) & y.any(axis=1)
    return float((x * y).sum(axis=1)[varies].mean()) if varies.any() else None
