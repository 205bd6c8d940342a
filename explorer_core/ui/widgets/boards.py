"""A board of ``charts/boards.py`` on a page, with its download buttons."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer_core.figures import boards
from explorer_core.ui.glue import components


def show(
    blocks: Sequence[boards.Block],
    name: str,
    description: str,
    on_cell: Callable[[Any], object] | None = None,
    widest: int = 90,
    changes: str = "",
) -> None:
    """``name`` names the files. ``on_cell`` gets the ``send`` of the cell that was clicked."""
    chart = boards.board(blocks, widest)
    components.mount(
        "board",
        f"board-{name}",
        chart.figure | {"name": name, "description": description, "changes": changes},
        lambda _: chart.numbers(),
        cell=lambda sent: on_cell and on_cell(sent),
    )
