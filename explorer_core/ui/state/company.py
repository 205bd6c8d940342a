"""Visitors who wait for the same small model are decoded in one batch.

Each further text costs a fraction of the first, so the longer the queue, the less an answer takes.
"""

import threading
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from explorer_core import cooperative
from explorer_core.decoding.batch import Batch
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace
from explorer_core.ui.state import turns

MOST_TEXTS = 14
MOST_TOKENS = 80  # a longer text would hold up the rest, and pad them all to its length
_LOCK = threading.Lock()
Wanted = Mapping[Model, Sequence[str]]


class Answer(NamedTuple):
    translation: str
    first_context: Array
    trace: Trace | None  # if anyone asked for it


class _Party:
    """Texts for one model. It takes more of them until the first of its visitors has a turn."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.texts: dict[str, bool] = {}  # whether each is to be recorded
        self._answers: dict[str, Answer] = {}
        self._decoding = cooperative.Lock()

    def holds(self, texts: Sequence[str], record: bool) -> bool:
        return all(text in self.texts and self.texts[text] >= record for text in texts)

    def answers(self) -> dict[str, Answer]:
        with _LOCK:
            if _gathering.get(self.model) is self:
                del _gathering[self.model]
        with self._decoding:
            self._answers = self._answers or self._decode()
            return self._answers

    def _decode(self) -> dict[str, Answer]:
        """The batch is let go at once, since it is many times the size of its answers."""
        batch = Batch(self.model, list(self.texts), any(self.texts.values()))
        return {
            text: Answer(
                batch.translation(text),
                batch.first_context(text),
                batch.trace(text) if record else None,
            )
            for text, record in self.texts.items()
        }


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
        party.texts |= {text: record or party.texts.get(text, False) for text in texts}
    return party


def reserve(wanted: Wanted, record: bool) -> None:
    """Join now for what this run will ``decode`` later, so that it queues only once."""
    _reserved.set({model: _join(model, texts, record) for model, texts in wanted.items() if texts})


def decode(wanted: Wanted, record: bool) -> dict[Model, dict[str, Answer]]:
    """Texts that ``may_join``. Hold no lock, and so call this in no cached function: it waits."""
    parties, must_wait = [], False
    for model, texts in wanted.items():
        if not texts:
            continue
        party = _reserved.get({}).get(model)
        if not (party and party.holds(texts, record)):
            party, must_wait = _join(model, texts, record), True
        parties.append(party)
    if must_wait:
        turns.SERVER.give_way()
    return {party.model: party.answers() for party in parties}
