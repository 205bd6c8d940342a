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
        f"On {unit.inputs} held-out inputs, the feature explains {percent(unit.explained)} of the "
        "variance of the unit's last value. Copying the unit from one input into another swaps "
        f"{percent(unit.steered_alone)} of their outputs."
    )


def cause(unit: NamedUnit) -> str:
    """Say how many units must be copied between two inputs to swap half of their outputs."""
    if unit.needed == 1:
        return "It decides this alone."
    if unit.needed is None:
        return "It does not decide this, and even all the units together seldom do."
    return f"It takes a group of about {unit.needed} units to change that in the output."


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
    verdict = "Little that the translation drops can still be read from c."
    if long.read >= long.written + CLEAR_LEAD:
        verdict = "So c holds some words that the decoder fails to write."
    return (
        f"We hid one of {long.nouns} nouns in a text of {long.words} words. It could be picked out "
        f"from c {percent(long.read)} of the time, and was translated {percent(long.written)} of "
        f"the time. In a text of {short.words} words, that was {percent(short.read)} and "
        f"{percent(short.written)}. {verdict}"
    )
