"""Results that outlive a rerun. Keys are frozen values, and every cache is bounded."""

import threading
from collections.abc import Callable, MutableMapping, Sequence
from typing import ParamSpec, TypeVar

from cachetools import LRUCache, cached

from explorer_core import cooperative, tasks
from explorer_core.analysis import attribution, challenges, context, effects, gradients, growing
from explorer_core.analysis.beam_tree import Tree, beam_tree
from explorer_core.analysis.findings import lengths
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.decoding import generation
from explorer_core.decoding.edits import ModelEdit
from explorer_core.models.model import Model
from explorer_core.tasks.base import Item
from explorer_core.trace import Array, Trace, size_in_bytes
from explorer_core.ui.state import company, turns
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
P = ParamSpec("P")
T = TypeVar("T")


def shared(size: int, keyed: int | None = None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Cache by the first ``keyed`` arguments. Of visitors who ask at once, one computes."""
    return cooperative.cached(LRUCache(size), keyed)


@cooperative.cached(_traces, keyed=2)
def trace(
    model: Model, view: View, watch: generation.Watcher | None = None, ready: Trace | None = None
) -> Trace:
    if ready:
        return ready
    return generation.watched_decode(
        watch, model, view.text, view.beam, view.prefix, None, view.edits, view.length_penalty
    )


@cooperative.cached(_traces)
def forced_trace(model: Model, source: str, target: str, edits: tuple[ModelEdit, ...]) -> Trace:
    """The trace of a given output, under teacher forcing."""
    return generation.decode(model, source, target=target, edits=edits)


def _untraced(model: Model, view: View) -> company.Wanted:
    is_plain = view.beam == 1 and view == view.untouched()
    joins = is_plain and (model, view) not in _traces and company.may_join(model, view.text)
    return {model: [view.text]} if joins else {}


def expect_trace(model: Model, view: View) -> None:
    """Before a run's first wait, name what it will ask of ``trace_in_company``."""
    company.reserve(_untraced(model, view), record=True)


def trace_in_company(model: Model, view: View, watch: generation.Watcher | None = None) -> Trace:
    """In one batch with other visitors' inputs, if it can be. Not for a cached function."""
    answers = company.decode(_untraced(model, view), record=True)
    turns.SERVER.take()
    return trace(model, view, watch, answers[model][view.text].trace if answers else None)


def _untranslated(
    models: Sequence[Model], texts: Sequence[str], view: View
) -> dict[Model, list[str]]:
    """Those that a batch can take."""

    def is_new(model: Model, text: str) -> bool:
        known = (model, text, 1, view.length_penalty, ()) in _translated
        return view.beam == 1 and not known and company.may_join(model, text)

    return {
        model: [text for text in dict.fromkeys(texts) if is_new(model, text)] for model in models
    }


def expect_translations(models: Sequence[Model], texts: Sequence[str], view: View) -> None:
    """Before a run's first wait, name what it will ask of ``translate_in_company``."""
    company.reserve(_untranslated(models, texts, view), record=False)


def translate_in_company(models: Sequence[Model], texts: Sequence[str], view: View) -> None:
    """Have ready what ``translations`` and ``vector`` are about to be asked, likewise."""
    wanted = _untranslated(models, texts, view)
    found = company.decode(wanted, record=False)
    with _TRANSLATING:
        for model, answers in found.items():
            for text in wanted[model]:
                _translated[model, text, 1, view.length_penalty, ()] = answers[text].translation
                _vectors[model, text] = answers[text].first_context


def translations(
    model: Model,
    texts: Sequence[str],
    beam: int = 1,
    penalty: float = 1.0,
    edits: tuple[ModelEdit, ...] = (),
) -> list[str]:
    """Each text is cached on its own, and the new ones are translated in one batch."""
    keys = {text: (model, text, beam, penalty, edits) for text in texts}
    with _TRANSLATING:
        known = {text: _translated[key] for text, key in keys.items() if key in _translated}
    new = [text for text in keys if text not in known]
    outputs = generation.translate(model, new, beam, edits=edits, length_penalty=penalty)
    known |= zip(new, outputs, strict=True)
    with _TRANSLATING:
        _translated.update({keys[text]: known[text] for text in new})
    return [known[text] for text in texts]


@shared(128)
def log_prob_change(model: Model, view: View) -> Array:
    return effects.log_prob_change(model, trace(model, view.untouched()), view.edits)


@shared(128, keyed=2)
def ablation_losses(model: Model, view: View, progress: Progress) -> Array:
    return effects.ablation_losses(model, trace(model, view), view.edits, progress)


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


@cached(_vectors, key=lambda model, text: (model, text), lock=_TRANSLATING)
def vector(model: Model, text: str) -> Array:
    return context.context_vector(model, text)


@shared(16)
def graded_inputs(model: Model) -> list[list[Item]]:
    return tasks.of(model).graded_inputs(model.tokenizer)


def departure(
    model: Model,
    parts: tuple[str, ...],
    beam: int,
    penalty: float = 1.0,
    edits: tuple[ModelEdit, ...] = (),
) -> growing.Departure:
    whole, *clauses = translations(model, [" ".join(parts), *parts], beam, penalty, edits)
    return growing.departure(whole, clauses)


@shared(96)
def reach(model: Model, text: str, trained: bool, shut: float = 1.0) -> Array:
    return gradients.by_distance(model if trained else untrained(model, shut), text)


@shared(256)
def shifts(model: Model, text: str) -> list[context.Shift]:
    return context.shifts(model, [text], lengths.donors(graded_inputs(model)))
