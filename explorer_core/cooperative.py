"""Cooperative scheduling: cancellation points, and a lock and a cache whose waits a server sees.

The app gives each visitor's run a ``Scheduler``. In Python and at the command line there is none,
so a checkpoint does nothing, and the lock and the cache are ordinary ones.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, MutableMapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar
from weakref import WeakValueDictionary

BRIEF_WAIT = 0.002  # seconds; one this short is not worth telling the scheduler about
BETWEEN_CHECKS = 0.25  # seconds that a waiting thread sleeps before it asks whether to go on
_CACHES = threading.Lock()  # held only to look up or to store, and so one serves every cache
P = ParamSpec("P")
T = TypeVar("T")


class Scheduler(Protocol):
    def checkpoint(self) -> None:
        """Raise if nobody wants this thread's work any more."""

    def blocked(self) -> AbstractContextManager[None]:
        """Enclose a wait for another thread. Leaving it may wait too, until this one may go on."""


_scheduler: ContextVar[Scheduler | None] = ContextVar("scheduler", default=None)


@contextmanager
def scheduled_by(scheduler: Scheduler | None) -> Iterator[None]:
    outer = _scheduler.set(scheduler)
    try:
        yield
    finally:
        _scheduler.reset(outer)


def uninterrupted() -> AbstractContextManager[None]:
    """Turn checkpoints off, for a short change to shared state that must not be left half made."""
    return scheduled_by(None)


def checkpoint() -> None:
    """Let the scheduler cancel this thread's work. It is cheap enough for an inner loop."""
    if scheduler := _scheduler.get():
        scheduler.checkpoint()


class Lock:
    """A re-entrant lock for slow work. Whoever waits for it gives way, and can be cancelled."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        while not self._lock.acquire(timeout=BRIEF_WAIT):
            scheduler = _scheduler.get()
            with scheduler.blocked() if scheduler else nullcontext():
                while not self._lock.acquire(timeout=BETWEEN_CHECKS):
                    checkpoint()
                # Held while the scheduler is waited for, it would block everyone who needs it next.
                self._lock.release()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


def cached(
    cache: MutableMapping[Any, Any], keyed: int | None = None
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Memoise a function in ``cache``, by its first ``keyed`` arguments or else by all of them.

    Of the threads that ask for a result at once, one computes it and the others wait on a ``Lock``.
    If that one fails or is cancelled, the next takes over.
    """
    computing: WeakValueDictionary[Hashable, Lock] = WeakValueDictionary()

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def memoised(*arguments: P.args, **named: P.kwargs) -> T:
            key = (*arguments, *named.items())[:keyed]
            result: T
            with _CACHES:
                with suppress(KeyError):
                    result = cache[key]
                    return result
                lock = computing.setdefault(key, Lock())
            with lock:
                with _CACHES, suppress(KeyError):
                    result = cache[key]
                    return result
                result = function(*arguments, **named)
                with _CACHES:
                    cache[key] = result
                return result

        return memoised

    return decorate
