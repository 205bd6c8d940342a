"""A sign of life from long passes over a corpus."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
PATIENCE_SECONDS = 2


def counted(rows: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    """The rows, with a bar on stderr if they turn out to take a while."""
    return tqdm(rows, doing, total, False, unit=" rows", delay=PATIENCE_SECONDS, mininterval=1)
