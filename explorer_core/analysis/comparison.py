"""Two models on one input: what each writes, and how they differ along the first one's output."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer_core.analysis.head_costs import KINDS
from explorer_core.decoding.generation import decode
from explorer_core.decoding.inputs import as_read, read_prefix, read_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace, attention

TOKENIZERS_DIFFER = "The two models' tokens or languages differ, so only the outputs are compared."


class MovedHead(NamedTuple):
    kind: str
    layer: int
    head: int
    share: float  # of its weight that lies elsewhere in the other model


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    trace: Trace  # the first model's own output
    other_trace: Trace  # the other's own
    forced: Trace | None  # the other along the first's output, if their tokenizers agree

    @property
    def change(self) -> Array | None:
        """[step]: each token's log p in the first model, less its log p in the other."""
        return self.trace.log_probs - self.forced.log_probs if self.forced else None

    @cached_property
    def moved(self) -> dict[str, Array]:
        """Kind -> [layer, head]: the share of a head's weight that moved, averaged over its rows.

        That is the total variation distance. A kind is left out unless both models have as many
        layers and heads of it.
        """
        found = {}
        for kind in KINDS if self.forced else ():
            ours, theirs = attention(self.trace, kind), attention(self.forced or self.trace, kind)
            if ours is not None and theirs is not None and ours.shape == theirs.shape:
                layers = zip(ours, theirs, strict=True)  # one at a time, since they may be large
                found[kind] = np.stack([abs(a - b).sum(-1).mean(-1) / 2 for a, b in layers])
        return found

    def most_moved(self, count: int = 5) -> list[MovedHead]:
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"The number of heads is a whole number from 0, not {count!r}.")
        heads = (
            MovedHead(kind, layer, head, float(share))
            for kind, shares in self.moved.items()
            for (layer, head), share in np.ndenumerate(shares)
        )
        return sorted(heads, key=lambda head: -head.share)[:count]

    def __repr__(self) -> str:
        both = (f"{one.model}: {one.text!r}" for one in (self.trace, self.other_trace))
        return f"<Comparison {', '.join(both)}>"


def _tokenizers_agree(model: Model, other: Model, trace: Trace, text: str) -> bool:
    """Whether the two split this input and this output alike, and ``other`` has each token."""
    written = [model.tokenizer.labels[id_] for id_ in trace._output_ids]
    try:
        read_prefix(other, written)
        splits = [one.tokenizer.target(as_read(one, trace.text)).labels for one in (model, other)]
    except InputError:
        return False
    return splits[0] == splits[1] and list(read_source(other, text).labels) == trace.source_tokens


def along(model: Model, text: str, tokens: tuple[str, ...]) -> Trace:
    """Force exactly these tokens. As a target, an output that was cut would get an end token."""
    return decode(model, text, prefix=tokens, max_tokens=len(model.tokenizer.unspell(tokens)))


def of_traces(
    model: Model,
    other: Model,
    trace: Trace,
    other_trace: Trace,
    force: Callable[[Model, str, tuple[str, ...]], Trace] = along,
) -> Comparison:
    """Compare two outputs that are already decoded. ``force`` may be a cached ``along``."""
    if not _tokenizers_agree(model, other, trace, other_trace.source):
        return Comparison(trace, other_trace, None)
    if other_trace.output_tokens == trace.output_tokens:
        return Comparison(trace, other_trace, other_trace)
    # Each token's own label, which is exact even in the middle of a character.
    written = tuple(model.tokenizer.labels[id_] for id_ in trace._output_ids)
    return Comparison(trace, other_trace, force(other, other_trace.source, written))


def compare(model: Model, other: Model, text: str) -> Comparison:
    return of_traces(model, other, decode(model, text), decode(other, text))
