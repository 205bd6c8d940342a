"""Every figure goes on a page through here."""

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


def circuit(trace: Trace, side: str, index: int, token: int, unit: int) -> None:
    """Draw a cell's circuit with one unit's numbers, if that kind of cell has one."""
    if trace.wiring.cell in circuits.CIRCUITS:
        figure = circuits.one_unit(trace, side, index, token, unit)
        show(figure, "circuit", changes=wording.changes(trace))
