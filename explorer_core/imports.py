"""Libraries that take seconds to import are imported on first use, under this lock.

When two visitors' threads import packages that need each other, Python breaks the deadlock by
handing one of them half a module.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from explorer_core import cooperative

SLOW_IMPORT = cooperative.Lock()


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For a program's start. Garbage collections would walk all of PyTorch, again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
