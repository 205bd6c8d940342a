"""The public functions. Each checks its arguments, and one that returns no trace warns instead.

The app and the commands call the layers below, and show the same notices in their own way.
"""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import nn

from explorer_core import results
from explorer_core.analysis import alignment, attribution, cases, comparison, lens, patching
from explorer_core.analysis import head_costs as costs
from explorer_core.analysis.findings import discovery, store, units
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.arguments import checked, placing
from explorer_core.catalog import devices, loading
from explorer_core.decoding import generation, notices, scoring
from explorer_core.decoding.activations import each_row, in_encoder
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.hook import find_site
from explorer_core.decoding.inputs import Forced, as_read, read_source, read_target
from explorer_core.decoding.strategy import Strategy, read_sampling
from explorer_core.errors import InputError, expect
from explorer_core.figures.player import saving
from explorer_core.models.model import Model
from explorer_core.text import links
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
def load(
    name: str | os.PathLike[str] | nn.Module | Model,
    *,
    tokenizer: Any = None,
    device: str | torch.device | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
) -> Model:
    """Open a bundled model by its name, any model by its folder, or one from the hub by its id.

    A transformers model in memory, given with its ``tokenizer``, is copied as it is now. A
    multilingual model takes its languages by code or by name. Given what ``load`` returned, this
    changes only the languages, and shares the weights.
    """
    place = None if device is None else devices.usable(device)
    if isinstance(name, nn.Module):
        model = loading.from_memory(name, tokenizer, place)
    elif tokenizer is not None:
        raise InputError("Only a model in memory takes a tokenizer. Any other has its own.")
    elif not isinstance(name, Model):
        model = loading.load(name, place or devices.CPU)
    elif place:
        raise InputError("A loaded model stays on its device. Load it again by its name.")
    else:
        model = name
    _warn(model.notices)
    return loading.in_languages(model, source_language, target_language)


@checked
def translate(
    model: Model,
    texts: Iterable[str],
    beam: int = 1,
    *,
    edits: Iterable[ModelEdit] = (),
    length_penalty: float = 1.0,
    temperature: float | None = None,
    top_k: int | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    max_tokens: int | None = None,
) -> list[str]:
    """Translate many texts in batches, recording nothing. What a trace would note is a warning.

    With sampling, a text gives what ``decode`` does with that seed, and its nth repeat in the list
    what ``decode`` does with the seed plus n.
    """
    sampling = read_sampling(temperature, top_k, top_p, seed)
    strategy = Strategy(beam, length_penalty, sampling, max_tokens)
    with placing(model, texts=texts):
        both = list(generation.translate_with_notices(model, list(texts), strategy, edits))
    _warn([*_by_item("texts", [found for _, found in both]), *notices.about_model(model)])
    return [output for output, _ in both]


@checked
def stream(
    model: Model,
    text: str,
    *,
    prefix: Forced = "",
    edits: Iterable[ModelEdit] = (),
    temperature: float | None = None,
    top_k: int | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    max_tokens: int | None = None,
) -> Iterator[Step]:
    """The steps of a decode without a beam, each as it is computed. Bad input raises at once."""
    sampling = read_sampling(temperature, top_k, top_p, seed)
    strategy = Strategy(sampling=sampling, max_tokens=max_tokens)
    # Notices come while the caller iterates: its frame is above _warn, this lambda and the steps.
    return generation.stream(model, text, strategy, prefix, edits, lambda found: _warn(found, 4))


@checked
def score(
    model: Model, pairs: Iterable[tuple[str, Forced]], *, edits: Iterable[ModelEdit] = ()
) -> list[Array]:
    """For each (source, target), the log-probability of every target token, end token included."""
    with placing(model, pairs=pairs):
        scores = scoring.score(model, pairs, edits=edits)
    found = [notices.about_pair(model, source, target, edits) for source, target in pairs]
    _warn([*_by_item("pairs", found), *notices.about_setup(model)])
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
    return results.Attributions(attribution.attribute(model, trace, contrast), trace)


@checked
def logit_lens(model: Model, trace: Trace, edits: Iterable[ModelEdit] = ()) -> lens.Stream:
    """Read a Transformer's guesses after each sub-layer, along ``trace`` and under its edits.

    ``edits`` take the place of the trace's own. A saved trace keeps those only in words.
    """
    scoring.check_origin(model, trace)
    return results.Lens(**vars(lens.logit_lens(model, trace, edits)))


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
    _warn([*patching.notices(prepared, found), *notices.about_setup(model)])
    more = {"positions": patching.sweep_positions(model, prepared[0])} if positions else {}
    return results.Sweep(found.maps | more, model, prepared[0])


@checked
def separate(model: Model, text: str, other: str) -> units.Separation:
    """Rank a recurrent encoder's units by how far apart two inputs leave them."""
    for one in (text, other):
        _warn(notices.about_source(model, as_read(model, one), read_source(model, one)))
    return units.separate(model, text, other)


@checked
def activations(
    model: Model,
    texts: Iterable[str],
    sites: Iterable[str],
    targets: Iterable[Forced] | None = None,
    edits: Iterable[ModelEdit] = (),
) -> dict[str, list[Array]]:
    """Site -> one array for each text, with the axes of ``model.sites.all`` but no row or padding.

    The decoder is forced along ``targets`` or, given none, along the model's own greedy outputs.
    Texts run in batches, and each pass stops at the last site asked for.
    """
    texts, sites, edits = list(texts), list(sites), list(edits)
    for site in sites:
        find_site(model, site)
    given = None if targets is None else list(targets)
    if given is not None and len(given) != len(texts):
        raise InputError(f"There are {len(texts)} texts, but {len(given)} targets.")
    if not (texts and sites):
        return {site: [] for site in sites}
    with placing(model, texts=texts, targets=given or ()):
        read = [read_source(model, text) for text in texts]
        forced = [read_target(model, target) for target in given or ()]
    noted = [
        notices.about_source(model, as_read(model, x), one)
        for x, one in zip(texts, read, strict=True)
    ]
    sources = [one.ids for one in read]
    bound = bind_all(edits, model, min(map(len, sources)))
    outputs: list[scoring.Ids] = []
    if given is not None:
        for found, target, tokens in zip(noted, given, forced, strict=True):
            found += notices.about_forced(model, target, tokens)
            outputs.append(tokens.ids)
    elif not all(map(in_encoder, sites)):
        outputs += generation.translate_ids(model, sources, edits=edits)
    for found, output in zip(noted, outputs, strict=False):
        found += [*notices.about_output(output), *notices.about_edits(edits, len(output))]
    _warn([*_by_item("texts", noted), *notices.about_setup(model)])
    rows = dict(each_row(model.network, sources, outputs, sites, bound))
    return {site: [rows[index][site] for index in range(len(texts))] for site in sites}


def _gold_for(pairs: Sequence[tuple[str, str]], given: Sequence[object]) -> list[links.Gold]:
    if len(given) != len(pairs):
        raise InputError(f"There are {len(pairs)} pairs, but gold links for {len(given)}.")
    gold = list(map(links.read_gold, given))
    if gold and not any(one.possible for one in gold):
        raise InputError("The gold has no links, so no head can be judged by it.")
    for index, (one, pair) in enumerate(zip(gold, pairs, strict=True)):
        if link := links.misfit(one, pair):
            raise InputError(
                f"gold[{index}] has the link {links.format_links([link])}, to a word that its "
                "pair lacks. Words are split at spaces, and counted from 0."
            )
    return gold


@checked
def align(
    model: Model,
    pairs: Iterable[tuple[str, str]],
    head: tuple[int, int] | None = None,
    *,
    gold: Iterable[str | Iterable[links.Link]] | None = None,
    task_prefix: str = "",
    progress: Progress = unreported,
) -> alignment.Alignment:
    """For each (source, target), its (source word, target word): split at spaces, counted from 0.

    The links are those of the cross-attention ``head``. Without one, it is the best on the ``gold``
    links, or else the model's stored best, or else the one that most agrees with the other heads.
    ``task_prefix`` is put before each source that lacks it, and is then not counted.
    """
    alignment.check_head(model, head)
    pairs = [(x, expect(y, str, "A target to align must be text")) for x, y in pairs]
    prefix = expect(task_prefix, str, "The task's prefix must be text").strip()
    with placing(model, pairs=pairs):
        read = [alignment.read_pair(model, *pair, prefix) for pair in pairs]
    wanted = None if gold is None else _gold_for(pairs, list(gold))
    _warn([*_by_item("pairs", [one.notices for one in read]), *notices.about_setup(model)])
    if wanted is None:
        head = head or store.best_head(model)
    return alignment.align(model, read, head, wanted, progress)


@checked
def head_costs(
    model: Model, pairs: Iterable[tuple[str, Forced]], *, progress: Progress = unreported
) -> results.HeadCosts:
    """Kind -> [layer, head]: the nats that a token of the targets loses with that one head off.

    An empty target stands for the model's own greedy output. ``progress`` gets the share done, and
    may raise to cancel.
    """
    with placing(model, pairs=pairs):
        ids = costs.with_targets(model, list(pairs), (), lambda _: progress(0))
    found = costs.head_costs(model, ids, progress=progress)
    noted = [notices.about_pair(model, source, target) for source, target in pairs]
    _warn([*_by_item("pairs", noted), *notices.about_setup(model)])
    return results.HeadCosts(found)


@checked
def compare(model: Model, other: Model, text: str) -> comparison.Comparison:
    """Decode ``text`` with both models, and force the first one's output on the other."""
    expect(other, Model, "The other model must be what load() returns")
    found = comparison.compare(model, other, text)
    if not found.forced:
        _warn([comparison.TOKENIZERS_DIFFER])
    return results.Comparison(**vars(found))
