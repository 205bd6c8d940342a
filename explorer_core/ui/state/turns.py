"""Visitors' runs take turns.

A small model is thousands of tiny operations, and each one hands over Python's global lock. Several
at once spend far longer on that than on the work, so a class is served faster one by one.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

LONGEST_TURN = 0.6  # seconds; a slower run carries on, but beside those that follow it


@dataclass(frozen=True)
class _Turn:
    began: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


class Turns:
    """First come, first served. Outside ``run``, nothing waits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: _Turn | None = None
        self._taken: ContextVar[list[_Turn] | None] = ContextVar("turns", default=None)

    @contextmanager
    def run(self) -> Iterator[None]:
        """It starts with no turn, and ends any that it has."""
        taken: list[_Turn] = []
        running = self._taken.set(taken)
        try:
            yield
        finally:
            self._taken.reset(running)
            if taken:
                taken[-1].ended.set()

    def take(self) -> None:
        """Wait for a turn, unless this run has one."""
        if not self._taken.get():
            self.give_way()

    def give_way(self) -> None:
        """End this run's turn, if it has one, and wait for another at the back of the queue."""
        if (taken := self._taken.get()) is None:
            return
        if taken:
            taken[-1].ended.set()
        taken.append(turn := _Turn())
        with self._lock:
            ahead, self._last = self._last, turn
        if ahead:
            ahead.began.wait()
            ahead.ended.wait(LONGEST_TURN)
        turn.began.set()


SERVER = Turns()
