"""The public functions. Each checks its arguments, and one that returns no trace warns instead.

The app and the commands call the layers below, and show the same notices in their own way.
"""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence

from explorer_core.analysis import attribution, cases, lens, patching
from explorer_core.analysis.findings import discovery, units
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.arguments import checked
from explorer_core.catalog import loading
from explorer_core.decoding import generation, notices, scoring
from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.inputs import Forced, as_read, read_source
from explorer_core.errors import InputError
from explorer_core.figures.player import saving
from explorer_core.models.model import Model
from explorer_core.trace import Array, Step, Trace

_MOST_WARNINGS = 10
_CALLER = 4  # frames up from a warning: _warn, the public function, its check, and the caller
_MOST_NAMED = 5

decode = checked(generation.decode)
findings = checked(discovery.findings)
save_trace = checked(saving.save_trace)
load_trace = checked(saving.load_trace)


def _warn(messages: Iterable[str], frames_up: int = _CALLER) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=frames_up)


def _by_item(name: str, found: Sequence[Sequence[str]]) -> list[str]:
    """Each distinct notice once, after the places in the list ``name`` that it is about."""
    places: dict[str, list[str]] = {}
    for index, some in enumerate(found):
        for notice in dict.fromkeys(some):
            places.setdefault(notice, []).append(f"{name}[{index}]")
    messages = []
    for notice, about in places.items():
        rest = f" and {len(about) - _MOST_NAMED:,} more" if len(about) > _MOST_NAMED else ""
        messages.append(f"{', '.join(about[:_MOST_NAMED])}{rest}: {notice}")
    if len(messages) > _MOST_WARNINGS:
        rest = f"{len(messages) - _MOST_WARNINGS:,} more notices about {name}; decode gives each."
        messages[_MOST_WARNINGS:] = [rest]
    return messages


@checked
def load(name: str | os.PathLike[str]) -> Model:
    """Open a bundled model by its name, any model by its folder, or one from the hub by its id."""
    model = loading.load(name)
    _warn(model.notices)
    return model


@checked
def translate(
    model: Model,
    texts: Iterable[str],
    beam: int = 1,
    *,
    edits: Iterable[ModelEdit] = (),
    length_penalty: float = 1.0,
) -> list[str]:
    """Translate many texts in batches, recording nothing. What a trace would note is a warning."""
    generation.check_search(beam, length_penalty)
    both = list(generation.translate_with_notices(model, list(texts), beam, edits, length_penalty))
    _warn([*_by_item("texts", [found for _, found in both]), *notices.about_model(model)])
    return [output for output, _ in both]


@checked
def stream(
    model: Model, text: str, *, prefix: Forced = "", edits: Iterable[ModelEdit] = ()
) -> Iterator[Step]:
    """The steps of a greedy decode, each as soon as it is computed. Bad input raises at once."""
    # Notices come while the caller iterates: its frame is above _warn, this lambda and the steps.
    return generation.stream(model, text, prefix, edits, lambda found: _warn(found, frames_up=4))


@checked
def score(
    model: Model, pairs: Iterable[tuple[str, Forced]], *, edits: Iterable[ModelEdit] = ()
) -> list[Array]:
    """For each (source, target), the log-probability of every target token, end token included."""
    scores = scoring.score(model, pairs, edits=edits)
    found = [notices.about_pair(model, source, target, edits) for source, target in pairs]
    _warn([*_by_item("pairs", found), *model.notices])
    return scores


@checked
def attribute(
    model: Model, trace: Trace, contrast: str | tuple[str, str] | None = None
) -> dict[str, Array]:
    """Two [step, source] maps of ``trace``'s output under the unedited model.

    They explain each token's log p or, with a ``contrast``, why one token and not another: a
    pair's first and not its second, or the token written and not a single one. A contrast also
    adds "output_so_far" [step, earlier step] and "output_share" [step], both by leaving one out.
    """
    scoring.check_origin(model, trace)
    if trace.edits:
        _warn([attribution.UNEDITED])
    return attribution.attribute(model, trace, contrast)


@checked
def logit_lens(model: Model, trace: Trace, edits: Iterable[ModelEdit] = ()) -> lens.Stream:
    """Read a Transformer's guesses after each sub-layer, along ``trace`` and under its edits.

    ``edits`` take the place of the trace's own. A saved trace keeps those only in words.
    """
    scoring.check_origin(model, trace)
    return lens.logit_lens(model, trace, edits)


@checked
def sweep(
    model: Model,
    pairs: Iterable[tuple[str, str]],
    contrast: tuple[str, str] | None = None,
    prefix: Forced = "",
    *,
    positions: bool = False,
    progress: Progress = unreported,
) -> dict[str, Array]:
    """Patch each head in turn, pooled over (donor, receiver) ``pairs``: kind -> [layer, head].

    Each is the share of the two runs' gap in logit(contrast[0]) - logit(contrast[1]), at the step
    after ``prefix``, that the head restores when it takes its value from the donor's run. With no
    ``contrast``, each pair is compared where its outputs first differ. ``progress`` gets the share
    done, and may raise to cancel. ``positions`` adds the first pair's [layer output, source token].
    """
    patching.check_heads(model)
    if not (prepared := [cases.prepare(model, pair, contrast, prefix) for pair in pairs]):
        raise InputError("Give at least one pair of inputs.")
    found = patching.sweep_heads(model, prepared, progress)
    _warn(_by_item("pairs", [cases.notices(model, [case]) for case in prepared]))
    _warn([*patching.notices(prepared, found), *model.notices])
    if positions:
        return found.maps | {"positions": patching.sweep_positions(model, prepared[0])}
    return found.maps


@checked
def separate(model: Model, text: str, other: str) -> units.Separation:
    """Rank a recurrent encoder's units by how far apart two inputs leave them."""
    for one in (text, other):
        _warn(notices.about_source(model, as_read(model, one), read_source(model, one)))
    return units.separate(model, text, other)
