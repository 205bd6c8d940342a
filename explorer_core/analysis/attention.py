"""Attention maps for reading: merged into words, without special tokens, worked through."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from explorer_core.models.model import Model
from explorer_core.text.tokenizer import START_LABEL
from explorer_core.text.words import is_special, joined, word_groups
from explorer_core.trace import Array, Trace, attention, recorded

Head = tuple[int, int]  # layer, head


@dataclass(frozen=True)
class Axis:
    tokens: Sequence[str]
    groups: Sequence[range]  # the tokens behind each row or column

    @property
    def labels(self) -> list[str]:
        return [joined(self.tokens[group.start : group.stop]) for group in self.groups]

    def holding(self, token: int, default: int) -> int:
        """The row or column that shows that token, unless it is hidden."""
        return next((at for at, group in enumerate(self.groups) if token in group), default)


@dataclass(frozen=True)
class Maps:
    weights: Array  # [layer, head, row, column]
    rows: Axis
    columns: Axis
    hidden: Array  # [layer, head]: the share of the shown rows' weight that is on hidden columns

    def of(self, head: Head | None) -> tuple[Array, float]:
        """One head's weights [row, column] and its hidden share; for None, the mean of all."""
        if head is None:
            return self.weights.mean(axis=(0, 1)), float(self.hidden.mean())
        return self.weights[head], float(self.hidden[head])


def tokens_of(trace: Trace, kind: str) -> tuple[list[str], list[str]]:
    """Queries and keys. A decoder's row is named after the token that it produced."""
    return {
        "cross": (trace.output_tokens, trace.source_tokens),
        "encoder": (trace.source_tokens, trace.source_tokens),
        "decoder": (trace.output_tokens, [START_LABEL, *trace.output_tokens[:-1]]),
    }[kind]


def merge(weights: Array, rows: Sequence[range], columns: Sequence[range]) -> Array:
    """[..., query, key]: a column's pieces add and a row's average, so rows sum to 1."""
    added = np.add.reduceat(weights, [group.start for group in columns], axis=-1)
    summed = np.add.reduceat(added, [group.start for group in rows], axis=-2)
    merged: Array = summed / np.array([len(group) for group in rows], np.float32)[:, None]
    return merged


def maps(trace: Trace, kind: str, words: bool = False, hide_special: bool = False) -> Maps:
    both = tokens_of(trace, kind)
    groups = [word_groups(t) if words else [range(i, i + 1) for i in range(len(t))] for t in both]
    weights = merge(attention(trace, kind), *groups) if words else attention(trace, kind)
    shown = [
        [i for i, group in enumerate(some) if not (hide_special and is_special(t[group.start]))]
        or [0]  # an empty output still has its one row
        for t, some in zip(both, groups, strict=True)
    ]
    weights = weights[:, :, shown[0]]
    hidden = np.delete(weights, shown[1], axis=-1).sum(axis=-1).mean(axis=-1)
    rows, columns = (
        Axis(t, [some[i] for i in kept]) for t, some, kept in zip(both, groups, shown, strict=True)
    )
    return Maps(weights[..., shown[1]], rows, columns, hidden)


@dataclass(frozen=True)
class WorkedCell:
    """One weight, from the vectors up. The score, weight and output are the recorded ones."""

    query: Array  # [d]
    key: Array  # [d]
    terms: Array  # [d], which add up to the score before any scaling
    scale: float
    bias: float  # for the distance between the two tokens; only T5 has one
    score: float
    softmax_sum: float  # of exp(score - peak), over the keys in sight
    peak: float
    weight: float
    value: Array  # [d]
    output: Array  # [d]: the head's, for this query
    masked: bool

    @property
    def softmax(self) -> float:
        """What the formula gives, which differs from ``weight`` only under an edit."""
        return 0.0 if self.masked else float(np.exp(self.score - self.peak) / self.softmax_sum)


def work_cell(
    model: Model, trace: Trace, kind: str, layer: int, head: int, query: int, key: int
) -> WorkedCell:
    def site(name: str, at: int) -> Array:
        values: Array = recorded(trace, f"{kind}.{layer}.{name}")[head, at]
        return values

    q, k, scores = site("query", query), site("key", key), site("scores", query)
    in_sight = scores[: query + 1] if kind == "decoder" else scores
    terms = model.network.score_terms(torch.tensor(q), torch.tensor(k)).detach().numpy()
    scale = len(q) ** -0.5 if model.sites.score == "scaled" else 1.0
    return WorkedCell(
        query=q,
        key=k,
        terms=terms,
        scale=scale,
        bias=float(scores[key] - terms.sum()) if model.sites.score == "biased" else 0.0,
        score=float(scores[key]),
        softmax_sum=float(np.exp(in_sight - in_sight.max()).sum()),
        peak=float(in_sight.max()),
        weight=float(site("weights", query)[key]),
        value=site("value", key),
        output=site("output", query),
        masked=key >= len(in_sight),
    )


def strongest(weights: Array, rows: range, columns: range) -> tuple[int, int]:
    """The heaviest cell of a block of ``weights`` [query, key]."""
    block = weights[rows.start : rows.stop, columns.start : columns.stop]
    row, column = np.unravel_index(block.argmax(), block.shape)
    return rows.start + int(row), columns.start + int(column)


def entropy(weights: Array) -> Array:
    """[..., query, key] -> [...], in bits, averaged over the queries."""
    bits: Array = -(weights * np.log2(np.maximum(weights, 1e-30))).sum(axis=-1).mean(axis=-1)
    return bits


def on_special_tokens(trace: Trace) -> Array:
    """[layer, head]: the share of cross-attention that falls on the source's special tokens."""
    special = list(map(is_special, trace.source_tokens))
    share: Array = attention(trace, "cross")[..., special].sum(axis=-1).mean(axis=-1)
    return share


def shrink(weights: Array, side: int) -> Array:
    """[..., row, column] -> at most ``side`` of each, keeping every block's peak."""
    for axis in (-1, -2):
        stride = -(-weights.shape[axis] // side)
        weights = np.maximum.reduceat(weights, range(0, weights.shape[axis], stride), axis=axis)
    return weights
