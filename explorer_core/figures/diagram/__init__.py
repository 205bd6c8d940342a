"""An architecture's data flow, as blocks and arrows."""

from collections.abc import Sequence

from explorer_core.figures.figure import Figure


def flow(arrows: Sequence[tuple[str, str]], colour: str, upright: bool = False) -> Figure:
    """Draw ``arrows`` between named blocks, from left to right or, if ``upright``, downwards."""
    data = {"arrows": arrows, "colour": colour, "upright": upright}
    records = [{"from": start, "to": end} for start, end in arrows]
    return Figure("diagram", data, lambda _: records, "The data flow", 440 if upright else 130)
