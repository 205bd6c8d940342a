"""Visitors' runs take turns.

A small model is thousands of tiny operations, and each one hands over Python's global lock. Several
at once spend far longer on that than on the work, so a class is served faster one by one.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_TURN = 0.6  # seconds; a slower run carries on, but beside those that follow it


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[threading.Event, threading.Event] | None = None

    @contextmanager
    def take(self) -> Iterator[None]:
        """First come, first served."""
        began, ended = threading.Event(), threading.Event()
        with self._lock:
            ahead, self._last = self._last, (began, ended)
        if ahead:
            ahead[0].wait()
            ahead[1].wait(LONGEST_TURN)
        began.set()
        try:
            yield
        finally:
            ended.set()


SERVER = Turns()
