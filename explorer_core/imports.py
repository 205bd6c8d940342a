"""Libraries that take seconds to import are imported on first use, under this lock.

When two visitors' threads import packages that need each other, Python breaks the deadlock by
handing one of them half a module.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType

from explorer_core import cooperative

SLOW_IMPORT = cooperative.Lock()


@cache
def imported(name: str) -> ModuleType:
    """Import a module under the lock, and give it without the lock from then on.

    For code that runs often, which would otherwise wait for seconds whenever a model is opened.
    """
    with SLOW_IMPORT:
        return import_module(name)


@contextmanager
def then_gc_freeze() -> Iterator[None]:
    """Pause garbage collection, and then ``gc.freeze`` all that exists. For a program's start.

    Otherwise every full collection would walk all of PyTorch's objects.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
