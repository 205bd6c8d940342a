"""Libraries that take seconds to import are imported on first use, under this lock.

When two visitors' threads import packages that need each other, Python breaks the deadlock by
handing one of them half a module.
"""

import threading

SLOW_IMPORT = threading.RLock()
