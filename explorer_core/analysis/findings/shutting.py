"""Hold gates at some tokens, in more and more units, and see when the output changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from explorer_core.analysis import steering
from explorer_core.analysis.cases import Ids, greedy
from explorer_core.analysis.findings import states
from explorer_core.analysis.findings.units import chosen_units, counts_up_to
from explorer_core.analysis.overwriting import Overwrite
from explorer_core.decoding.edits import ClampGate, ModelEdit, bind_all
from explorer_core.models.model import Model

MOST_TRIED = 24  # stretches of tokens, when looking for one where a gate matters
_TRIED_AT_ONCE = 6
_BETWEEN = 12  # counts tried at once, when closing in on the first change
Levels = tuple[tuple[str, float], ...]  # gates, and the values that they are held at
_RUNGS = (1, 2, 3, 4, 8, 16, 32, 64, 128, 256)  # few, since each is a decode that someone waits for


def gates_of(model: Model) -> list[str]:
    """Those that open and shut, without the candidate and the state."""
    return [name for name, gate in model.sites.gates.items() if gate.bounds == (0, 1)]


def clamps(
    model: Model, gate: str, units: Sequence[int], tokens: Sequence[int], level: float = 0.0
) -> tuple[ClampGate, ...]:
    """The same experiment as edits, one for each cell that holds some of ``units``."""
    cells, edits = states.cells_of(model), []
    for cell, chosen in zip(cells, chosen_units(model, units), strict=True):
        if some := tuple(chosen.nonzero().flatten().tolist()):
            which = None if chosen.all() else some
            named = cell if len(cells) > 1 else None
            edits.append(ClampGate("encoder", gate, level, which, tuple(tokens), named))
    return tuple(edits)


def _outputs(
    model: Model,
    source: Ids,
    levels: Levels,
    trials: Sequence[tuple[Sequence[int], Sequence[int]]],
    edits: Sequence[ModelEdit],
) -> list[str]:
    """The greedy output for each (units, tokens), all in one batch."""
    cells = states.cells_of(model)
    units = torch.stack([chosen_units(model, some) for some, _ in trials])  # [trial, cell, unit]
    tokens = torch.zeros(len(trials), len(source), 1, dtype=torch.bool)
    for row, (_, some) in enumerate(trials):
        tokens[row, list(some)] = True
    sites = {
        f"encoder.{cell}.{gate}": (
            torch.full((1, len(source), 1), level),
            tokens & units[:, None, index],
        )
        for gate, level in levels
        for index, cell in enumerate(cells)
    }
    bound = [*bind_all(edits, model, len(source)), Overwrite(sites)]
    return list(map(model.tokenizer.text, greedy(model, [source] * len(trials), edits=bound)))


@dataclass(frozen=True)
class Rung:
    """The output with the gates held in the top ``fewest`` units, and in the ``most`` tried."""

    fewest: int
    most: int
    output: str


def ladder(
    model: Model,
    source: Ids,
    levels: Levels,
    ranking: Sequence[int],
    tokens: Sequence[int],
    edits: Sequence[ModelEdit] = (),
    also: Sequence[int] = (),
) -> list[Rung]:
    """Give a rung for each change of the output, the first of which starts at no units.

    Only some counts are tried, ``also`` among them. The first change is then narrowed to one unit.
    """

    def tried(counts: Sequence[int]) -> dict[int, str]:
        trials = [(ranking[:count], tokens) for count in counts]
        return dict(zip(counts, _outputs(model, source, levels, trials, edits), strict=True))

    outputs = tried(sorted({0, *also, *counts_up_to(len(ranking), _RUNGS)}))
    while True:
        counts = sorted(outputs)
        rungs = [Rung(*one) for one in steering.stretches(counts, [outputs[n] for n in counts])]
        untried = range(rungs[0].most + 1, rungs[1].fewest) if len(rungs) > 1 else range(0)
        if not untried:
            return rungs
        outputs |= tried(untried[:: -(-len(untried) // _BETWEEN)])


def telling(
    model: Model,
    source: Ids,
    gate: str,
    stretches: Sequence[range],
    edits: Sequence[ModelEdit] = (),
) -> range:
    """The first stretch of tokens where shutting every unit changes the output, or else all."""
    every, stretches = range(states.count(model)), stretches[:MOST_TRIED]
    for first in range(0, len(stretches), _TRIED_AT_ONCE):
        some = stretches[first : first + _TRIED_AT_ONCE]
        trials = [(every, tokens) for tokens in (range(0), *some)]
        plain, *shut = _outputs(model, source, ((gate, 0.0),), trials, edits)
        for tokens, output in zip(some, shut, strict=True):
            if output != plain:
                return tokens
    return range(len(source))
