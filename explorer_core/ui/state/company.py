"""Visitors who wait for the same small model are decoded in one batch.

Each further text costs a fraction of the first, so the longer the queue, the less an answer takes.
"""

import threading
from collections.abc import Mapping, Sequence
from contextvars import ContextVar

from explorer_core.decoding.batch import Batch
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.ui.state import turns

MOST_TEXTS = 24
MOST_TOKENS = 80  # a longer text would hold up the rest, and pad them all to its length
_LOCK = threading.Lock()


class _Party:
    """Texts for one model. It takes more of them until the first of its visitors has a turn."""

    def __init__(self, model: Model) -> None:
        self.model, self.record = model, False
        self.texts: dict[str, None] = {}
        self._batch: Batch | None = None
        self._decoding = threading.Lock()

    def decoded(self) -> Batch:
        with _LOCK:
            if _gathering.get(self.model) is self:
                del _gathering[self.model]
        with self._decoding:
            self._batch = self._batch or Batch(self.model, list(self.texts), self.record)
            return self._batch


_gathering: dict[Model, _Party] = {}
_reserved: ContextVar[dict[Model, _Party]] = ContextVar("reserved")


def may_join(model: Model, text: str) -> bool:
    """Bad input is left to fail alone."""
    if not isinstance(model.network, Trainable):
        return False
    try:
        return len(read_source(model, text).ids) <= MOST_TOKENS
    except InputError:
        return False


def _join(model: Model, texts: Sequence[str], record: bool) -> _Party:
    with _LOCK:
        if model not in _gathering or len(_gathering[model].texts) + len(texts) > MOST_TEXTS:
            _gathering[model] = _Party(model)
        party = _gathering[model]
        party.texts |= dict.fromkeys(texts)
        party.record |= record
    return party


def reserve(wanted: Mapping[Model, Sequence[str]]) -> None:
    """Join now for what this run will ``decode`` later, so that it queues only once."""
    _reserved.set({model: _join(model, texts, False) for model, texts in wanted.items() if texts})


def decode(wanted: Mapping[Model, Sequence[str]], record: bool) -> dict[Model, Batch]:
    """Texts that ``may_join``. Hold no lock, and so call this in no cached function: it waits."""
    parties, must_wait = [], False
    for model, texts in wanted.items():
        party = None if record else _reserved.get({}).pop(model, None)
        if texts and not (party and party.texts.keys() >= set(texts)):
            party, must_wait = _join(model, texts, record), True
        if texts and party:
            parties.append(party)
    if must_wait:
        turns.SERVER.give_way()
    return {party.model: party.decoded() for party in parties}
