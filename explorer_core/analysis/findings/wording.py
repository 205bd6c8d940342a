"""Findings in sentences, the same on a page and in a terminal."""

from collections.abc import Sequence

from explorer_core.analysis.findings import states
from explorer_core.analysis.findings.store import NamedUnit, ReadOut, Recall
from explorer_core.analysis.findings.units import Separation
from explorer_core.analysis.gates import cell_title
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent

CLEAR_LEAD = 0.1  # of reading over writing, before the decoder gets the blame


def unit_name(model: Model, index: int) -> str:
    cells, (cell, unit) = states.cells_of(model), states.locate(model, index)
    return f"unit {unit} {cell_title(cells[cell])}" if len(cells) > 1 else f"unit {unit}"


def count_of_units(count: int) -> str:
    return "1 unit" if count == 1 else f"{count} units"


def evidence(unit: NamedUnit) -> str:
    return (
        f"The feature explains {percent(unit.explained)} of its final value on {unit.inputs} "
        "held-out inputs."
    )


def cause(unit: NamedUnit) -> str:
    alone = (
        f"copied between the inputs of a pair, it swaps {percent(unit.steered_alone)} of outputs"
    )
    if unit.needed == 1:
        return f"It is a cause: {alone}."
    rest = f"the top {unit.needed} units swap" if unit.needed else "not even all units swap"
    kind = "It is part of the cause" if unit.steered_alone >= 0.1 else "Alone it only correlates"
    return f"{kind}: {alone}, and {rest} half."


def separation(apart: Separation) -> str:
    if apart.same_output:
        return "Both inputs give the same output, so there is nothing for these units to cause."
    if apart.needed is None:
        return "Even copying every unit from the second input does not give its output."
    return (
        f"Copying the top {count_of_units(apart.needed)} from the second input turns the first "
        "one's output into the second's."
    )


def read_outs(found: Sequence[ReadOut]) -> str:
    if not found:
        return ""
    each = ", ".join(f"{one.field} {percent(one.accuracy)}" for one in found)
    return f"At the end of {found[0].inputs:,} held-out inputs, the read-outs are right: {each}."


def recall(found: Sequence[Recall]) -> str:
    if not found:
        return ""
    short, long = found[0], found[-1]
    if long.read >= long.written + CLEAR_LEAD:
        verdict = "So c still holds words that the decoder fails to write, though picking one of "
        verdict += f"{long.nouns} is far easier than translating."
    else:
        verdict = "So little that the decoder drops can still be read from c."
    return (
        f"One of {long.nouns} nouns, hidden among {long.words} words, can be read from c "
        f"{percent(long.read)} of the time, and the translation has it {percent(long.written)} of "
        f"the time ({percent(short.read)} and {percent(short.written)} at {short.words} words). "
        f"{verdict}"
    )
