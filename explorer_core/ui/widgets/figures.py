"""Every figure goes on a page through here."""

import zlib

from explorer_core.figures import circuits
from explorer_core.figures.figure import Figure
from explorer_core.figures.player import wording
from explorer_core.trace import Trace
from explorer_core.ui.glue import components
from explorer_core.ui.state.visitor import Handler


def show(
    figure: Figure, name: str, description: str = "", changes: str = "", **handlers: Handler
) -> None:
    """Draw a figure. ``name`` names its files, and ``changes`` are the edits of the run it shows.

    Each handler gets the event that it is named after: ``cell`` gets what a clicked cell sends.
    """
    about = {"description": description or figure.description, "changes": changes or figure.changes}
    data = figure.payload() | about | {"name": name, "events": list(handlers)}
    components.mount(figure.script, f"{figure.script}-{name}", data, figure.numbers, **handlers)


def show_afresh(figure: Figure, identity: str) -> None:
    """Draw a figure that keeps nothing, such as its step, from one of another ``identity``."""
    key = f"{figure.script}-{figure.name}-{zlib.crc32(identity.encode()):x}"
    components.mount(figure.script, key, figure.payload() | {"events": []}, figure.numbers)


def circuit(
    trace: Trace, side: str, index: int, token: int, unit: int, **handlers: Handler
) -> None:
    """Draw a unit's circuit, if its kind of cell has one. ``valve`` gets a gate and its level."""
    if trace.wiring.cell in circuits.CIRCUITS:
        figure = circuits.one_unit(trace, side, index, token, unit)
        show(figure, "circuit", "", wording.changes(trace), **handlers)
