"""Units that stand for a feature: found from minimal pairs, then tested as causes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from explorer_core.analysis.cases import UNMATCHED, Ids, align, greedy
from explorer_core.analysis.findings import states
from explorer_core.analysis.findings.store import NamedUnit
from explorer_core.analysis.overwriting import Overwrite
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.tasks.minimal_pairs import MinimalPair
from explorer_core.trace import Array

LEAST_EXPLAINED = 0.5  # on held-out inputs, or the unit gets no name
STEERED_PAIRS = 60
_FULL_SPREAD = 0.5
_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384)


def counts_up_to(total: int, counts: Sequence[int] = _COUNTS) -> list[int]:
    return [*(count for count in counts if count < total), total]


def chosen_units(model: Model, units: Sequence[int]) -> Tensor:
    """[cell, unit]: True at those of the row."""
    mask = torch.zeros(len(states.cells_of(model)), model.sites.units["encoder"], dtype=torch.bool)
    mask.view(-1)[list(units)] = True
    return mask


class Transplant:
    """Decodes receivers while some units hold what they held at the donors' matching tokens."""

    def __init__(self, model: Model, pairs: Sequence[tuple[Ids, Ids]]) -> None:
        assert model.sites.cell
        self.model, self._receivers = model, [receiver for _, receiver in pairs]
        donors, partners = [donor for donor, _ in pairs], [torch.tensor(align(*p)) for p in pairs]
        self._matched = pad_sequence([one != UNMATCHED for one in partners], batch_first=True)
        self._donated = {}
        for name in model.sites.cell.carried:
            values = zip(states.running(model, donors, name), partners, strict=True)
            self._donated[name] = pad_sequence([one[at] for one, at in values], batch_first=True)

    def outputs(self, *units: Sequence[int]) -> list[Ids]:
        """One set of units for all the pairs, or one for each."""
        chosen = torch.stack([chosen_units(self.model, some) for some in units])
        sites = {
            f"encoder.{cell}.{name}": (
                values[:, :, index],
                self._matched[..., None] & chosen[:, None, index],
            )
            for name, values in self._donated.items()
            for index, cell in enumerate(states.cells_of(self.model))
        }
        return greedy(self.model, self._receivers, edits=[Overwrite(sites)])


def _ids(model: Model, texts: Sequence[str]) -> list[Ids]:
    return [read_source(model, text).ids for text in texts]


def _labelled(model: Model, pairs: Sequence[MinimalPair]) -> tuple[Array, Array]:
    """Final states [input, unit], and the feature's value in each input."""
    finals = states.final(model, _ids(model, [text for pair in pairs for text in pair.texts]))
    return finals.numpy(), np.array([value for pair in pairs for value in pair.values])


def explained(means: Mapping[str, Array], finals: Array, values: Array) -> Array:
    """[unit]: R² of predicting each unit by the mean that it had for that value."""
    predicted = np.stack([means.get(value, finals.mean(axis=0)) for value in values])
    share: Array = 1 - np.square(finals - predicted).mean(axis=0) / (finals.var(axis=0) + 1e-6)
    return share


def _steering(
    model: Model, pairs: Sequence[MinimalPair], ranking: Sequence[int]
) -> tuple[float, int | None]:
    """The share of pairs that one unit steers, and how many units steer half."""
    pairs = pairs[:STEERED_PAIRS]
    donors, receivers = (_ids(model, [pair.texts[side] for pair in pairs]) for side in (0, 1))
    wanted, own = greedy(model, donors), greedy(model, receivers)
    differing = [row for row in range(len(pairs)) if wanted[row] != own[row]]
    if not differing:
        return 0.0, None
    transplant = Transplant(model, [(donors[row], receivers[row]) for row in differing])
    shares = []
    for count in counts_up_to(len(ranking)):
        outputs = zip(differing, transplant.outputs(ranking[:count]), strict=True)
        shares.append(sum(output == wanted[row] for row, output in outputs) / len(differing))
        if shares[-1] >= 0.5:
            return shares[0], count
    return shares[0], None


def name_unit(
    model: Model, feature: str, find: Sequence[MinimalPair], check: Sequence[MinimalPair]
) -> NamedUnit | None:
    """The unit that ``feature`` explains best on ``find``, if that holds on ``check``."""
    seen = {text for pair in find for text in pair.texts}
    check = [pair for pair in check if seen.isdisjoint(pair.texts)]
    finals, values = _labelled(model, find)
    means = {value: finals[values == value].mean(axis=0) for value in set(values.tolist())}
    # A unit that hardly moves can neither be seen nor steer, however well it is explained.
    merit = explained(means, finals, values) * np.minimum(finals.std(axis=0) / _FULL_SPREAD, 1)
    ranking = np.argsort(-merit, stable=True).tolist()
    held_out = float(explained(means, *_labelled(model, check))[ranking[0]])
    if held_out < LEAST_EXPLAINED:
        return None
    alone, needed = _steering(model, check, ranking)
    return NamedUnit(feature, ranking, round(held_out, 3), 2 * len(check), round(alone, 3), needed)


@dataclass(frozen=True)
class Separation:
    """What tells two inputs apart. Nothing checks it on others."""

    ranking: list[int]  # units, as cell * units + unit, by how far apart they end
    finals: Array  # [2, unit]
    needed: int | None  # copied from the second input, so many make the first one's output its own
    same_output: bool


def separate(model: Model, text: str, other: str) -> Separation:
    """Rank a recurrent encoder's units by how far apart two inputs leave them."""
    states.cells_of(model)
    own, donor = _ids(model, [text, other])
    if own == donor:
        raise InputError("The model reads both inputs as the same tokens. Change one of them.")
    finals = states.final(model, [own, donor]).numpy()
    ranking = np.argsort(-np.abs(finals[0] - finals[1]), stable=True).tolist()
    plain, wanted = greedy(model, [own, donor])
    counts = counts_up_to(len(ranking))
    outputs = Transplant(model, [(donor, own)] * len(counts)).outputs(
        *(ranking[:n] for n in counts)
    )
    enough = (count for count, output in zip(counts, outputs, strict=True) if output == wanted)
    return Separation(
        ranking, finals, None if plain == wanted else next(enough, None), plain == wanted
    )
