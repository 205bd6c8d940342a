"""Activation patching: which heads and source positions carry the difference between two inputs.

Each part in turn takes its value from the donor's run while the receiver's runs. The parts are
rows of one batch, so a sweep costs a few passes and not one for each.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from explorer_core.analysis.cases import ALIGNMENT_RULE, UNMATCHED, Case, align, greedy
from explorer_core.analysis.overwriting import Overwrite
from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.errors import InputError
from explorer_core.models.base import State, pad
from explorer_core.models.model import Model
from explorer_core.models.sites import Stage
from explorer_core.probe import PASS_THROUGH, RESIDUAL, Probe
from explorer_core.text.tokenizer import START
from explorer_core.trace import Array

LEAST_GAP = 1e-3  # in logits: below this, a share of the gap is only rounding
NO_GAP = "The two runs do not differ on this contrast: every share is 0."
MOST_TOGETHER = 8

Head = tuple[str, int, int]  # kind, layer, head


class Part(NamedTuple):
    site: str
    at: int  # along the site's second axis: a head, or a position of the residual stream

    @property
    def in_encoder(self) -> bool:
        return self.site.removeprefix(RESIDUAL).startswith("encoder.")


def head(kind: str, layer: int, index: int) -> Part:
    return Part(f"{kind}.{layer}.output", index)


def heads(model: Model, kind: str) -> list[Part]:
    return [head(kind, *place) for place in np.ndindex(model.sites.attention[kind])]


def layer_outputs(model: Model) -> list[Stage]:
    """The encoder's input, and each layer's output."""
    return model.sites.stages("encoder")[::2]


def layer_names(model: Model) -> list[str]:
    stages = layer_outputs(model)
    return ["embedding" if stage.layer is None else f"after L{stage.layer}" for stage in stages]


class Patcher:
    """One case's two plain runs, and any number of patched ones."""

    @torch.inference_mode()
    def __init__(self, model: Model, case: Case) -> None:
        self.model, self.case = model, case
        sites = {part.site for kind in model.sites.attention for part in heads(model, kind)}
        sites |= {stage.site for stage in layer_outputs(model)}
        self._donor = Probe(record=True, only=tuple(sites))
        self._partners = torch.tensor(align(case.donor, case.receiver))
        encoded = model.network.start(pad([case.donor]), self._donor)
        (self.donor_margin,) = self._margins(encoded, 1, self._donor)
        self.receiver_margin = float(self.margins([[]])[0])

    @property
    def gap(self) -> float:
        return self.donor_margin - self.receiver_margin

    @torch.inference_mode()
    def margins(self, runs: Sequence[Sequence[Part]], progress: Progress = unreported) -> Array:
        """[run]: the receiver's logit difference, with that run's parts patched."""
        network, source = self.model.network, pad([self.case.receiver])
        size = max(network.batch_tokens // (source.size(1) + len(self.case.written) + 1), 1)
        found: list[float] = []
        for first in range(0, len(runs), size):
            progress(first / len(runs))
            batch = runs[first : first + size]
            probe = Probe([self._patch(batch)])
            if any(part.in_encoder for parts in batch for part in parts):
                state = network.start(source.expand(len(batch), -1), probe)
            else:  # every row has the same encoding
                state = network.start(source, PASS_THROUGH)
                state = state.select(torch.zeros(len(batch), dtype=torch.long))
            found += self._margins(state, len(batch), probe)
        return np.array(found)

    def changes(self, parts: Sequence[Part], progress: Progress = unreported) -> Array:
        """[part]: how far patching it alone moves the logit difference."""
        return self.margins([[part] for part in parts], progress) - self.receiver_margin

    def decode(self, parts: Sequence[Part]) -> str:
        """The receiver's output. A decoder's head is patched up to the choice, then left alone."""
        case = self.case
        (ids,) = greedy(self.model, [case.receiver], case.written, [self._patch([parts])])
        return self.model.tokenizer.text(ids)

    def _margins(self, state: State, rows: int, probe: Probe) -> list[float]:
        read = pad([(START, *self.case.written)] * rows)
        logits, _ = self.model.network.step(state, read, probe)
        first, second = self.case.contrast
        return (logits[:, -1, first] - logits[:, -1, second]).tolist()

    def _patch(self, runs: Sequence[Sequence[Part]]) -> Overwrite:
        chosen: dict[str, list[tuple[int, Part]]] = defaultdict(list)
        for row, parts in enumerate(runs):
            for part in parts:
                chosen[part.site].append((row, part))
        sites = {}
        for site, places in chosen.items():
            donated, in_encoder = self._donor.whole(site), places[0][1].in_encoder
            if in_encoder:
                donated = donated[..., self._partners, :]
            where = torch.zeros(len(runs), *donated.shape[1:-1], 1, dtype=torch.bool)
            for row, part in places:
                where[row, part.at] = True
            if in_encoder:
                where[..., self._partners == UNMATCHED, :] = False
            sites[site] = donated, where
        return Overwrite(sites)


@dataclass(frozen=True)
class Sweep:
    gap: float  # between the donors' and the receivers' logit differences, on average
    maps: dict[str, Array]  # kind -> [layer, head]: the share of it that each head restores


def _share(change: Array, gap: float) -> Array:
    return change / gap if abs(gap) >= LEAST_GAP else np.zeros_like(change)


def check_heads(model: Model) -> None:
    if not model.sites.attention:
        raise InputError(f"{model.name} has no attention heads to patch.")


def sweep_heads(model: Model, cases: Sequence[Case], progress: Progress = unreported) -> Sweep:
    check_heads(model)
    shapes = model.sites.attention
    changes, gap = {kind: np.zeros(shape) for kind, shape in shapes.items()}, 0.0
    for done, case in enumerate(cases):
        patcher = Patcher(model, case)
        gap += patcher.gap / len(cases)
        for index, (kind, shape) in enumerate(shapes.items(), done * len(shapes)):
            report = part_of(progress, index, len(cases) * len(shapes))
            changes[kind] += patcher.changes(heads(model, kind), report).reshape(shape) / len(cases)
    return Sweep(gap, {kind: _share(change, gap) for kind, change in changes.items()})


def sweep_positions(model: Model, case: Case, progress: Progress = unreported) -> Array:
    """[layer output, receiver's token]: the share of the gap that the stream there restores."""
    if not (stages := layer_outputs(model)):
        raise InputError(f"{model.name} has no residual stream. Only Transformers have one.")
    parts = [Part(stage.site, at) for stage in stages for at in range(len(case.receiver))]
    patcher = Patcher(model, case)
    return _share(patcher.changes(parts, progress), patcher.gap).reshape(len(stages), -1)


def strongest(maps: Mapping[str, Array]) -> list[Head]:
    """Every head, those that restore most first."""
    shares = {
        (kind, layer, index): float(share)
        for kind, some in maps.items()
        for (layer, index), share in np.ndenumerate(some)
    }
    return sorted(shares, key=lambda one: -shares[one])


def together(model: Model, case: Case, ranked: Sequence[Head]) -> tuple[Array, int]:
    """[n - 1]: the share that the top n of ``ranked`` restore, for n up to ``MOST_TOGETHER``.

    Then the fewest that restore half the gap and turn the choice round, or else the most tried.
    """
    patcher, parts = Patcher(model, case), [head(*one) for one in ranked[:MOST_TOGETHER]]
    margins = patcher.margins([parts[: count + 1] for count in range(len(parts))])
    shares = _share(margins - patcher.receiver_margin, patcher.gap)
    turned = (shares >= 0.5) & (np.sign(margins) == np.sign(patcher.donor_margin))
    return shares, int(turned.argmax()) + 1 if turned.any() else len(parts)


def notices(cases: Sequence[Case], found: Sweep) -> list[str]:
    notes = []
    if any(len(case.donor) != len(case.receiver) for case in cases):
        notes.append(ALIGNMENT_RULE)
    if abs(found.gap) < LEAST_GAP:
        notes.append(NO_GAP)
    return notes
