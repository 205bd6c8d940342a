"""Each model's stored findings, read once and shared by every visitor."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from explorer_core.analysis.findings import lengths, store
from explorer_core.analysis.findings.head_labels import ALIGNS, label_heads, title
from explorer_core.analysis.findings.store import Crowding, Findings, HeadLabel, NamedUnit, Reach
from explorer_core.analysis.progress import Progress
from explorer_core.catalog import cards
from explorer_core.errors import InputError, for_visitors
from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.state import results, view

_read = results.shared(32)(store.read)
_measured: WeakKeyDictionary[Model, Sequence[HeadLabel]] = WeakKeyDictionary()


def stored(model: Model) -> Findings | None:
    """A page goes on without a damaged file. ``report_damage`` says so."""
    try:
        return _read(model)
    except InputError:
        return None


def report_damage(model: Model) -> None:
    try:
        _read(model)
    except InputError as error:
        with view.notice_area():
            markup.notices([for_visitors(error)])


def of(model: Model) -> Findings:
    return stored(model) or Findings()


def best_head(model: Model) -> tuple[int, int] | None:
    """The cross-attention head that aligns best, if that is known."""
    return cards.best_head(model) or of(model).best_head


def named_unit(model: Model, feature: str) -> NamedUnit | None:
    return next((unit for unit in of(model).units if unit.feature == feature), None)


def measure_heads(model: Model, progress: Progress) -> None:
    _measured[model] = label_heads(model, progress)


def heads(model: Model) -> Sequence[HeadLabel] | None:
    """Stored, or measured since the server started. None where they are neither."""
    return found.heads if (found := stored(model)) else _measured.get(model)


def head_labels(model: Model, kind: str) -> dict[tuple[int, int], HeadLabel]:
    return {(one.layer, one.head): one for one in heads(model) or () if one.kind == kind}


def head_titles(model: Model, kind: str) -> dict[tuple[int, int], str]:
    """Give the labels as they are shown. Of the heads that align, the best is marked."""
    labels = head_labels(model, kind)
    titles = {head: title(label) for head, label in labels.items()}
    aligning = [head for head in titles if titles[head] == ALIGNS]
    if len(aligning) > 1 and (best := best_head(model)) and best in aligning:
        titles[best] += " best"
    return titles


@results.shared(256)
def _crowding(model: Model, index: int) -> Crowding:
    return lengths.crowding(model, results.graded_inputs(model), index)


@results.shared(256)
def _reach(model: Model, index: int) -> list[Reach]:
    return lengths.reach(model, results.graded_inputs(model), index)


def _each_length(model: Model, progress: Progress) -> Iterator[int]:
    count = len(results.graded_inputs(model))
    for index in range(count):
        progress(index / count)
        yield index


def crowding(model: Model, progress: Progress) -> Sequence[Crowding]:
    """Stored, or else measured a length at a time, so that a cancelled run loses little."""
    return of(model).crowding or [_crowding(model, at) for at in _each_length(model, progress)]


def reach(model: Model, progress: Progress) -> Sequence[Reach]:
    return of(model).reach or [
        one for at in _each_length(model, progress) for one in _reach(model, at)
    ]
