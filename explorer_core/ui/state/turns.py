"""Visitors' runs take turns.

A small model is thousands of tiny operations, and each one hands over Python's global lock. Several
at once spend far longer on that than on the work, so a class is served faster one by one.

No order of locks can deadlock here: a run gives up its turn whenever it blocks on a
``cooperative.Lock``, and any turn ends by itself after ``LONGEST_TURN``.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from explorer_core import cooperative

LONGEST_TURN = 0.6  # seconds; a slower run carries on, but beside those that follow it
LONG_WAIT = 0.5  # seconds on a lock, in which a crowd can gather behind it
BETWEEN_CHECKS = 0.05  # seconds of work, after which a run asks again whether it is still wanted


def _never() -> bool:
    return False


class _Run:
    """One visitor's run, as the ``cooperative.Scheduler`` of its thread."""

    def __init__(self, turns: "Turns", stop_if_unwanted: Callable[[], object]) -> None:
        self._turns, self._stop_if_unwanted, self._next_check = turns, stop_if_unwanted, 0.0
        self.called = threading.Event()  # set when its turn comes
        self.started = False  # whether it has had a turn
        self.was_blocked = False  # for a long wait
        self.is_answered: Callable[[], bool] = _never  # whether others have done what it waits for

    def checkpoint(self) -> None:
        if (now := monotonic()) >= self._next_check:
            self._next_check = now + BETWEEN_CHECKS
            self._stop_if_unwanted()

    @contextmanager
    def blocked(self) -> Iterator[None]:
        began = monotonic()
        self._turns._leave(self)
        yield
        self.was_blocked |= monotonic() - began >= LONG_WAIT
        if self.started:
            self._turns._wait(self)


class Turns:
    """A first-come, first-served queue of runs. Outside ``run``, nothing waits.

    Runs that were long blocked alternate with the others. A slow result wakes its crowd at once,
    and a newcomer would otherwise wait until every one of them had drawn it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue: list[_Run] = []
        self._holder: _Run | None = None
        self._expiry = 0.0  # of the holder's turn
        self._last_was_blocked = False
        self._running: ContextVar[_Run | None] = ContextVar("run", default=None)

    @contextmanager
    def run(self, stop_if_unwanted: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Enclose a visitor's run, which starts with no turn and ends any that it has.

        ``stop_if_unwanted`` is called now and then as it computes or waits, and raises to end it.
        """
        run = _Run(self, stop_if_unwanted)
        outer = self._running.set(run)
        try:
            with cooperative.scheduled_by(run):
                yield
        finally:
            self._running.reset(outer)
            self._leave(run)

    def take(self) -> None:
        """Wait for a turn, unless this run has had one."""
        if (run := self._running.get()) and not run.started:
            self._wait(run)

    def give_way(self, until: Callable[[], bool] = _never) -> None:
        """End this run's turn, if it has one, and wait for another at the back of the queue.

        It moves to the front once ``until`` holds, which means that another run has done its work.
        """
        if run := self._running.get():
            self._wait(run, until)

    def _wait(self, run: _Run, until: Callable[[], bool] = _never) -> None:
        with self._lock:
            run.called.clear()
            run.is_answered = until
            self._queue.append(run)
            self._call_next(after=run)
        # Those who wait keep the time, since the holder may be deep in one long operation.
        while not run.called.wait(self._expiry - monotonic()):
            cooperative.checkpoint()
            with self._lock:
                self._call_next()
        run.started, run.is_answered = True, _never

    def _leave(self, run: _Run) -> None:
        with self._lock:
            if run in self._queue:
                self._queue.remove(run)
            self._call_next(after=run)

    def _call_next(self, after: _Run | None = None) -> None:
        """Start the next turn if the last has expired, or was ``after``'s. The lock is held."""
        if self._holder is after or monotonic() >= self._expiry:
            self._holder = None
        if self._holder or not self._queue:
            return
        other_kind = [run for run in self._queue if run.was_blocked != self._last_was_blocked]
        due = other_kind or self._queue
        self._holder = run = next((run for run in due if run.is_answered()), due[0])
        self._queue.remove(run)
        self._expiry, self._last_was_blocked = monotonic() + LONGEST_TURN, run.was_blocked
        run.called.set()


SERVER = Turns()
