"""The server's one training bench: whose turn it is, and the runs so far.

A run advances only while a page asks it to, so leaving the page stops it where it stands.
"""

import threading
from time import monotonic

from explorer_core import cooperative
from explorer_core.training.lab import Experiment

SLICE = 0.75  # seconds of training between two drawings
LEASE = 3.0  # seconds after which a visitor who has stopped asking loses the turn


class Bench:
    def __init__(self) -> None:
        self._experiments: dict[str, Experiment] = {}  # at most one for each mistake
        self._making, self._training = cooperative.Lock(), threading.Lock()
        self._holder: tuple[object, float] = (None, 0.0)

    def experiment(self, mistake: str) -> Experiment:
        """It has its first snapshot at least."""
        with self._making:
            if mistake not in self._experiments:
                experiment = Experiment(mistake)
                experiment.advance()
                self._experiments[mistake] = experiment
            return self._experiments[mistake]

    def start_again(self, mistake: str) -> None:
        """Forget a finished run. One under way stays, since another visitor may be watching it."""
        with self._making:
            if mistake in self._experiments and self._experiments[mistake].done:
                del self._experiments[mistake]

    def train(self, visitor: object, experiment: Experiment) -> bool:
        """Advance for a moment. False if it is another visitor's turn."""
        if not self._training.acquire(blocking=False):
            return False
        try:
            holder, expiry = self._holder
            if holder is not visitor and monotonic() < expiry:
                return False
            until = monotonic() + SLICE
            while not experiment.done and monotonic() < until:
                with cooperative.uninterrupted():  # a run cut between snapshots would repeat steps
                    experiment.advance()
            self._holder = visitor, 0.0 if experiment.done else monotonic() + LEASE
            return True
        finally:
            self._training.release()


BENCH = Bench()
