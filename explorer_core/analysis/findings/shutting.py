"""Shut a gate at some tokens, in more and more units, and see when the output changes."""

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
_RUNGS = (1, 2, 3, 4, 8, 16, 32, 64, 128, 256)  # few, since each is a decode that someone waits for


def gates_of(model: Model) -> list[str]:
    """Those that open and shut, without the candidate and the state."""
    return [name for name, gate in model.sites.gates.items() if gate.bounds == (0, 1)]


def clamps(
    model: Model, gate: str, units: Sequence[int], tokens: Sequence[int]
) -> tuple[ClampGate, ...]:
    """The same experiment as edits, one for each cell that holds some of ``units``."""
    cells, edits = states.cells_of(model), []
    for cell, chosen in zip(cells, chosen_units(model, units), strict=True):
        if some := tuple(chosen.nonzero().flatten().tolist()):
            which = None if chosen.all() else some
            named = cell if len(cells) > 1 else None
            edits.append(ClampGate("encoder", gate, 0.0, which, tuple(tokens), named))
    return tuple(edits)


def _outputs(
    model: Model,
    source: Ids,
    gate: str,
    trials: Sequence[tuple[Sequence[int], Sequence[int]]],
    edits: Sequence[ModelEdit],
) -> list[str]:
    """The greedy output for each (units, tokens), all in one batch."""
    cells = states.cells_of(model)
    units = torch.stack([chosen_units(model, some) for some, _ in trials])  # [trial, cell, unit]
    tokens = torch.zeros(len(trials), len(source), 1, dtype=torch.bool)
    for row, (_, some) in enumerate(trials):
        tokens[row, list(some)] = True
    zeros = torch.zeros(1, len(source), 1)
    sites = {
        f"encoder.{cell}.{gate}": (zeros, tokens & units[:, None, index])
        for index, cell in enumerate(cells)
    }
    bound = [*bind_all(edits, model, len(source)), Overwrite(sites)]
    return list(map(model.tokenizer.text, greedy(model, [source] * len(trials), edits=bound)))


@dataclass(frozen=True)
class Rung:
    """The output with the gate shut in the top ``fewest`` units, and in the ``most`` tried."""

    fewest: int
    most: int
    output: str


def ladder(
    model: Model,
    source: Ids,
    gate: str,
    ranking: Sequence[int],
    tokens: Sequence[int],
    edits: Sequence[ModelEdit] = (),
) -> list[Rung]:
    """A rung for each change of the output. The first starts at no units, so it is untouched."""
    counts = [0, *counts_up_to(len(ranking), _RUNGS)]
    outputs = _outputs(model, source, gate, [(ranking[:n], tokens) for n in counts], edits)
    return [Rung(*stretch) for stretch in steering.stretches(counts, outputs)]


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
        plain, *shut = _outputs(model, source, gate, trials, edits)
        for tokens, output in zip(some, shut, strict=True):
            if output != plain:
                return tokens
    return range(len(source))
