"""Dynamic batching: visitors who wait for the same small model are decoded in one batch.

Each further text costs a fraction of the first, so the longer the queue, the less an answer takes.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

from explorer_core import cooperative
from explorer_core.decoding.batch import Batch
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace
from explorer_core.ui.state import turns

MOST_TEXTS = 20
# A long text would hold up short ones, and pad them all to its length. So sentences share one
# batch and paragraphs another, up to these many tokens. A longer text is decoded alone.
SENTENCE_TOKENS, MOST_TOKENS = 45, 96
_LOCK = threading.Lock()


class Answer(NamedTuple):
    translation: str
    first_context: Array
    trace: Trace | None  # if anyone asked for it


class _Pending:
    """Texts for one model. It takes more of them until the first of its visitors has a turn."""

    def __init__(self, model: Model, is_long: bool) -> None:
        self.model, self.key = model, (model, is_long)
        self.texts: dict[str, bool] = {}  # whether each is to be recorded
        self.answers: dict[str, Answer] = {}
        self._decoding = cooperative.Lock()

    def decode(self) -> dict[str, Answer]:
        """Close the batch and decode it, unless another of its visitors has."""
        with _LOCK:
            if _open.get(self.key) is self:
                del _open[self.key]
        with self._decoding:
            self.answers = self.answers or self._decode()
            return self.answers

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


# Weak, so that a batch whose visitors have all left is never decoded.
_open: WeakValueDictionary[tuple[Model, bool], _Pending] = WeakValueDictionary()


def can_batch(model: Model, text: str) -> bool:
    """Whether ``text`` may share a batch. Bad input is left to fail alone."""
    if not isinstance(model.network, Trainable):
        return False
    try:
        return len(read_source(model, text).ids) <= MOST_TOKENS
    except InputError:
        return False


def _join(model: Model, texts: Sequence[str], record: bool) -> _Pending:
    is_long = any(len(read_source(model, text).ids) > SENTENCE_TOKENS for text in texts)
    with _LOCK:
        batch = _open.get((model, is_long))
        if batch is None or len(batch.texts) + len(texts) > MOST_TEXTS:
            batch = _open[model, is_long] = _Pending(model, is_long)
        batch.texts |= {text: record or batch.texts.get(text, False) for text in texts}
    return batch


def decode(wanted: Mapping[Model, Sequence[str]], record: bool) -> dict[Model, dict[str, Answer]]:
    """Greedily decode each model's texts, all of which ``can_batch``, along with other visitors'.

    The run goes to the back of the queue, so that those ahead of it can add their texts.
    """
    batches = [_join(model, texts, record) for model, texts in wanted.items() if texts]
    if batches:
        turns.SERVER.give_way(until=lambda: all(batch.answers for batch in batches))
    return {batch.model: batch.decode() for batch in batches}
