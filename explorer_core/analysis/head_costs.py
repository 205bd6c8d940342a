"""What a set of pairs loses without each head, and how quality falls as the cheapest heads go.

After Michel et al., 2019, "Are Sixteen Heads Really Better than One?", but with each head really
switched off, where they estimate the cost from a gradient.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from sacrebleu.metrics.chrf import CHRF
from torch import Tensor

from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.decoding.edits import AblateHead, ModelEdit, bind_all
from explorer_core.decoding.generation import similar_lengths, translate_ids
from explorer_core.decoding.inputs import Forced, read_source, read_target
from explorer_core.decoding.scoring import Ids
from explorer_core.errors import InputError
from explorer_core.models.base import Network, State, pad, shifted_right
from explorer_core.models.model import Model
from explorer_core.probe import Edit, Probe
from explorer_core.tasks.base import Pair
from explorer_core.text.tokenizer import PAD
from explorer_core.trace import Array

KINDS = ("encoder", "decoder", "cross")
CURVE_STEPS = 8
_DECODED_AT_ONCE = 64  # sources between two reports of progress


def all_heads(model: Model, kinds: Sequence[str] = KINDS) -> list[AblateHead]:
    """Each head of those kinds, as the edit that switches it off."""
    if not (shapes := model.sites.attention):
        raise InputError(f"{model.name} has no attention heads.")
    present = (kind for kind in kinds if kind in shapes)
    return [AblateHead(a, b, kind) for kind in present for a, b in np.ndindex(shapes[kind])]


@dataclass(frozen=True)
class _EachOff:
    """A batch holds one copy of its pairs for each of ``heads``, in which that head is off."""

    heads: Sequence[AblateHead]

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        if not site.endswith(".output"):
            return value
        copies = value.chunk(len(self.heads))
        edited = [head.apply(site, one, at) for head, one in zip(self.heads, copies, strict=True)]
        is_changed = any(new is not old for new, old in zip(edited, copies, strict=True))
        return torch.cat(edited) if is_changed else value


def _losses(network: Network, state: State, target: Tensor, real: Tensor, probe: Probe) -> Tensor:
    """[row]: the summed loss of ``target`` [row, step] at its ``real`` steps."""
    logits, _ = network.step(state, shifted_right(target), probe)
    losses = logits.logsumexp(dim=-1) - logits.gather(-1, target[..., None])[..., 0]
    return losses.where(real, 0).sum(dim=1, dtype=torch.float64)


def _added_losses(
    network: Network,
    pairs: Sequence[tuple[Ids, Ids]],
    heads: Sequence[AblateHead],
    edits: Sequence[Edit],
) -> Iterator[tuple[AblateHead, float]]:
    """Each head, with the loss that a batch gains without it. A small batch tries many at once."""
    source, target = (pad(side) for side in zip(*pairs, strict=True))
    # A model may write the padding token, so the lengths say what is real.
    real = pad([[PAD + 1] * len(written) for _, written in pairs]) != PAD
    encoded = network.start(source, Probe(edits))
    plain = _losses(network, encoded, target, real, Probe(edits)).sum()
    at_once = max(network.batch_tokens // (source.numel() + target.numel()), 1)
    for in_encoder in (True, False):
        side = [head for head in heads if (head.kind == "encoder") == in_encoder]
        for first in range(0, len(side), at_once):
            some = side[first : first + at_once]
            probe = Probe([*edits, _EachOff(some)])
            rows = torch.arange(len(pairs)).repeat(len(some))
            state = network.start(source[rows], probe) if in_encoder else encoded.select(rows)
            losses = _losses(network, state, target[rows], real[rows], probe)
            added = losses.view(len(some), -1).sum(dim=1) - plain
            yield from zip(some, added.tolist(), strict=True)


@torch.inference_mode()
def head_costs(
    model: Model,
    pairs: Sequence[tuple[Ids, Ids]],
    edits: Sequence[ModelEdit] = (),
    progress: Progress = unreported,
    kinds: Sequence[str] = KINDS,
) -> dict[str, Array]:
    """Kind -> [layer, head]: the nats that a target token loses, on average, with that head off.

    Memory is that of one batch, however many ``pairs`` of source and target there are.
    """
    heads, network = all_heads(model, kinds), model.network
    if not pairs:
        raise InputError("Give at least one pair of an input and its target.")
    bound = bind_all(edits, model, min(len(source) for source, _ in pairs))
    costs: dict[str, Array] = {one.kind: np.zeros(model.sites.attention[one.kind]) for one in heads}
    lengths, done = [len(source) + len(target) for source, target in pairs], 0
    for batch in similar_lengths(network.batch_tokens, lengths):
        share = sum(lengths[index] for index in batch)
        for head, loss in _added_losses(network, [pairs[index] for index in batch], heads, bound):
            costs[head.kind][head.layer, head.head] += loss
            done += share
            progress(done / (sum(lengths) * len(heads)))
    tokens = sum(len(target) for _, target in pairs)
    return {kind: losses / tokens for kind, losses in costs.items()}


def multiplications(model: Model, pairs: Sequence[Pair]) -> int:
    """Roughly what ``head_costs`` takes. A missing target counts as long as its source."""
    tokens = 0
    for source, target in pairs:
        read = len(read_source(model, source).ids)
        tokens += read + (len(read_target(model, target).ids) if target else read)
    return len(all_heads(model)) * tokens * model.network.parameter_count()


def cheapest_first(costs: Mapping[str, Array]) -> list[AblateHead]:
    heads = (AblateHead(a, b, kind) for kind in costs for a, b in np.ndindex(costs[kind].shape))
    return sorted(heads, key=lambda head: costs[head.kind][head.layer, head.head])


class Pruned(NamedTuple):
    heads_off: int
    chrf: float  # from 0 to 100
    example: str  # the first source's output


def _greedy(
    model: Model, texts: Sequence[str], edits: Sequence[ModelEdit], progress: Progress
) -> list[list[int]]:
    outputs: list[list[int]] = []
    for first in range(0, len(texts), _DECODED_AT_ONCE):
        progress(first / len(texts))
        some = [read_source(model, text).ids for text in texts[first : first + _DECODED_AT_ONCE]]
        outputs += translate_ids(model, some, edits=edits)
    return outputs


def with_targets(
    model: Model,
    pairs: Sequence[tuple[str, Forced]],
    edits: Sequence[ModelEdit],
    progress: Progress,
) -> list[tuple[Ids, Ids]]:
    """The pairs' tokens. An empty target becomes the model's own greedy output."""
    own = iter(_greedy(model, [x for x, y in pairs if not y], edits, progress))
    return [
        (read_source(model, x).ids, read_target(model, y).ids if y else next(own)) for x, y in pairs
    ]


def pruning_curve(
    model: Model,
    pairs: Sequence[Pair],
    order: Sequence[AblateHead],
    edits: Sequence[ModelEdit] = (),
    progress: Progress = unreported,
) -> list[Pruned]:
    """Decode greedily with ever more of the heads in ``order`` off, from none to all of them.

    An empty target stands for the output with none off.
    """
    counts = sorted({round(len(order) * step / CURVE_STEPS) for step in range(CURVE_STEPS + 1)})
    sources = [source for source, _ in pairs]
    references = [model.tokenizer.normalize(target) for _, target in pairs]
    curve = []
    for index, count in enumerate(counts):
        report = part_of(progress, index, len(counts))
        written = _greedy(model, sources, [*edits, *order[:count]], report)
        outputs = list(map(model.tokenizer.text, written))
        if not count:
            references = [given or own for given, own in zip(references, outputs, strict=True)]
        curve.append(Pruned(count, CHRF().corpus_score(outputs, [references]).score, outputs[0]))
    return curve
