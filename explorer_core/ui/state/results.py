"""Results that outlive a rerun. Keys are frozen values, and every cache is bounded.

Pages ask here for what they draw, at any point of a run. Turns and batches stay behind these calls.
"""

import threading
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import ParamSpec, TypeVar

import numpy as np
from cachetools import LRUCache

from explorer_core import cooperative, tasks
from explorer_core.analysis import (
    attribution,
    challenges,
    comparison,
    context,
    effects,
    gradients,
    growing,
)
from explorer_core.analysis.beam_tree import Tree, beam_tree
from explorer_core.analysis.findings import lengths
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.decoding import generation
from explorer_core.decoding.edits import ModelEdit
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.tasks.base import Item
from explorer_core.trace import Array, Trace, size_in_bytes
from explorer_core.ui.state import batching, turns
from explorer_core.ui.state.view import View

TRACE_BYTES = 250_000_000
_LEAST_BYTES = TRACE_BYTES // 80  # what a small one counts as, so that a class does not fill it all
# A trace too large for the cache takes all of it, or every click would compute it again.
_traces: MutableMapping[object, Trace] = LRUCache(
    TRACE_BYTES, lambda trace: min(max(size_in_bytes(trace), _LEAST_BYTES), TRACE_BYTES)
)
_translated: MutableMapping[object, str] = LRUCache(2048)
_TRANSLATING = threading.Lock()
_vectors: MutableMapping[tuple[Model, str], Array] = LRUCache(2048)
Edits = tuple[ModelEdit, ...]
P = ParamSpec("P")
T = TypeVar("T")


def shared(size: int, keyed: int | None = None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Cache by the first ``keyed`` arguments. Of visitors who ask at once, one computes."""
    return cooperative.cached(LRUCache(size), keyed)


def trace(model: Model, view: View, watch: generation.Watcher | None = None) -> Trace:
    """Decode ``view``, or find it in the cache. ``watch`` follows a decode that is not batched."""
    found = _trace(model, view, watch)
    turns.SERVER.take()  # for whatever the caller goes on to do with it
    return found


@cooperative.cached(_traces, keyed=2)
def _trace(model: Model, view: View, watch: generation.Watcher | None) -> Trace:
    if view.beam == 1 and view == view.untouched() and batching.can_batch(model, view.text):
        answer = batching.decode({model: [view.text]}, record=True)[model][view.text]
        assert answer.trace
        return answer.trace
    turns.SERVER.take()
    return generation.watched_decode(
        watch, model, view.text, view.strategy, view.prefix, None, view.edits
    )


@shared(64)
def draws(model: Model, view: View, count: int) -> list[str]:
    """A view's output and, if it samples, those of the seeds that follow, from one batch."""
    turns.SERVER.take()
    return generation.draws(model, view.text, view.strategy, count, view.prefix, view.edits)


@cooperative.cached(_traces)
def forced_trace(model: Model, source: str, target: str, edits: Edits) -> Trace:
    """The trace of a given output, under teacher forcing."""
    return generation.decode(model, source, target=target, edits=edits)


along = cooperative.cached(_traces)(comparison.along)


def _translate_in_batches(
    models: Mapping[Model, Edits], texts: Sequence[str], beam: int, penalty: float
) -> None:
    """Put in the cache each translation that can share a batch, in one wait for all the models."""

    def is_wanted(model: Model, text: str) -> bool:
        with _TRANSLATING:
            is_new = (model, text, beam, penalty, ()) not in _translated
        return is_new and batching.can_batch(model, text)

    wanted = {
        model: [text for text in dict.fromkeys(texts) if is_wanted(model, text)]
        for model, edits in models.items()
        if beam == 1 and not edits
    }
    found = batching.decode(wanted, record=False)
    with _TRANSLATING:
        for model, answers in found.items():
            for text in wanted[model]:
                _translated[model, text, beam, penalty, ()] = answers[text].translation
                _vectors[model, text] = answers[text].first_context


def translations(
    model: Model, texts: Sequence[str], beam: int = 1, penalty: float = 1.0, edits: Edits = ()
) -> list[str]:
    """Translate ``texts``. Each is cached on its own, and the new ones share a batch."""
    keys = {text: (model, text, beam, penalty, edits) for text in texts}
    with _TRANSLATING:
        known = {text: _translated[key] for text, key in keys.items() if key in _translated}
    new = [text for text in keys if text not in known]
    outputs = generation.translate(model, new, beam, edits=edits, length_penalty=penalty)
    known |= zip(new, outputs, strict=True)
    with _TRANSLATING:
        _translated.update({keys[text]: known[text] for text in new})
    return [known[text] for text in texts]


def outputs(
    models: Sequence[Model], text: str, beam: int = 1, penalty: float = 1.0
) -> dict[Model, str | InputError]:
    """Each model's translation of ``text``, or why it has none: their tokenizers' limits differ."""
    _translate_in_batches(dict.fromkeys(models, ()), [text], beam, penalty)
    found: dict[Model, str | InputError] = {}
    for model in models:
        try:
            (found[model],) = translations(model, [text], beam, penalty)
        except InputError as error:
            found[model] = error.with_traceback(None)  # which would hold this frame, in a cycle
    return found


@shared(128)
def log_prob_change(model: Model, view: View) -> Array:
    return effects.log_prob_change(model, trace(model, view.untouched()), view.edits)


@shared(32, keyed=2)
def attributions(model: Model, view: View, progress: Progress) -> tuple[Array, Array]:
    """Gradient × input and leave-one-out, for the output of an unedited view."""
    result = trace(model, view)
    return (
        attribution.gradient_times_input(model, result, lambda share: progress(0.6 * share)),
        attribution.leave_one_out(model, result, lambda share: progress(0.6 + 0.4 * share)),
    )


@shared(32, keyed=2)
def tree(model: Model, view: View, progress: Progress = unreported) -> Tree:
    settings = view.beam, view.length_penalty, view.prefix, view.edits
    return beam_tree(model, view.text, *settings, progress)


failures = shared(16)(challenges.failures)
untrained = shared(16)(context.untrained)


def vectors(model: Model, texts: Sequence[str]) -> Array:
    """Give each text's first context, [text, dim].

    Each is cached on its own, since a class compares the same texts with a new one of its own.
    """
    with _TRANSLATING:
        known = {text: _vectors[model, text] for text in texts if (model, text) in _vectors}
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        known |= zip(new, context.context_vectors(model, new), strict=True)
        with _TRANSLATING:
            _vectors.update({(model, text): known[text] for text in new})
    return np.stack([known[text] for text in texts])


@shared(16)
def graded_inputs(model: Model) -> list[list[Item]]:
    return tasks.of(model).graded_inputs(model.tokenizer)


def translate_ahead(
    models: Mapping[Model, Edits], parts: tuple[str, ...], beam: int, penalty: float
) -> None:
    """Begin ``departures``. Its batches also give ``vectors`` of the whole and of each part."""
    _translate_in_batches(models, [" ".join(parts), *parts], beam, penalty)


def departures(
    models: Mapping[Model, Edits], parts: tuple[str, ...], beam: int = 1, penalty: float = 1.0
) -> dict[Model, growing.Departure]:
    """How each model, under its edits, translates the whole of ``parts`` beside one at a time."""
    texts, found = [" ".join(parts), *parts], {}
    translate_ahead(models, parts, beam, penalty)
    for model, edits in models.items():
        whole, *clauses = translations(model, texts, beam, penalty, edits)
        found[model] = growing.departure(whole, clauses)
    return found


@shared(96)
def reach(model: Model, text: str, trained: bool, shut: float = 1.0) -> Array:
    return gradients.by_distance(model if trained else untrained(model, shut), text)


@shared(256)
def shifts(model: Model, text: str) -> list[context.Shift]:
    return context.shifts(model, [text], lengths.donors(graded_inputs(model)))
