"""How slow work reports. The callback gets the share done, and may raise to cancel the rest."""

from collections.abc import Callable

Progress = Callable[[float], object]


def unreported(share: float) -> None:
    pass


def part_of(progress: Progress, index: int, count: int) -> Progress:
    """The progress of one among ``count`` equal parts."""
    return lambda share: progress((index + share) / count)
