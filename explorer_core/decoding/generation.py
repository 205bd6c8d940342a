"""Text in; a trace, a stream of steps, or plain translations out."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from explorer_core.decoding import notices, recordings
from explorer_core.decoding.edits import ModelEdit, bind_all, listed
from explorer_core.decoding.inputs import Forced, as_read, read_prefix, read_source, read_target
from explorer_core.decoding.search import CANDIDATES, Hypothesis, Round, Search, count_repeats
from explorer_core.decoding.strategy import Strategy, read_sampling
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import Tokens
from explorer_core.trace import Array, Candidates, Step, Trace

Job = tuple[tuple[int, ...], int]  # a source, and how often it has been drawn for already
Watcher = Callable[[list[str]], object]  # gets the tokens of the best output so far, at each step


def _forced(model: Model, prefix: Forced, target: Forced | None) -> Tokens:
    if target is None:
        return read_prefix(model, prefix)
    if prefix:
        raise InputError("Force a prefix or a whole target, not both.")
    return read_target(model, target)


def _candidates(model: Model, done: Round, row: int) -> Candidates:
    labels = model.tokenizer.labels
    return tuple((labels[id_], math.exp(p)) for id_, p, _ in done.top[row][:CANDIDATES])


def _overruled(winner: Hypothesis) -> dict[int, str]:
    return {at: node.overruled_by for at, node in enumerate(winner.path()) if node.overruled_by}


def _output_notices(winner: Hypothesis, edits: Iterable[ModelEdit]) -> list[str]:
    return [
        *notices.about_output(winner.ids()),
        *notices.about_settings(_overruled(winner)),
        *notices.about_edits(edits, winner.length),
    ]


def decode(
    model: Model,
    text: str,
    beam: int = 1,
    prefix: Forced = "",
    target: Forced | None = None,
    edits: Iterable[ModelEdit] = (),
    *,
    length_penalty: float = 1.0,
    temperature: float | None = None,
    top_k: int | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    max_tokens: int | None = None,
) -> Trace:
    """Decode ``text`` and record everything.

    ``prefix`` forces the start of the output and ``target`` all of it; the log-probabilities stay
    the model's own. Finished hypotheses rank by log p / length ** ``length_penalty``. Any of
    ``temperature``, ``top_k`` and ``top_p`` turns sampling on. Without a ``seed`` it takes a fresh
    one, which the trace keeps.
    """
    sampling = read_sampling(temperature, top_k, top_p, seed)
    strategy = Strategy(beam, length_penalty, sampling, max_tokens)
    return watched_decode(None, model, text, strategy, prefix, target, edits)


def watched_decode(
    watch: Watcher | None,
    model: Model,
    text: str,
    strategy: Strategy,
    prefix: Forced = "",
    target: Forced | None = None,
    edits: Iterable[ModelEdit] = (),
) -> Trace:
    source, forced = read_source(model, text), _forced(model, prefix, target)
    edits = listed(edits)
    bound = bind_all(edits, model, len(source.ids))
    search = Search(model, [source.ids], strategy, forced.ids, bound, record=strategy.beam == 1)
    rounds = []
    for done in search:
        rounds.append(done)
        if watch and search.beams[0].alive:
            watch(model.tokenizer.spell(search.beams[0].alive[0].ids()))
    winner = search.beams[0].ranked(strategy.length_penalty)[0]
    probes = [search.encoder_probe, *(done.probe for done in rounds)]
    if strategy.beam > 1:  # recording every hypothesis would take ``beam`` times the memory
        probes = [Probe(bound, record=True)]
        recordings.forced_pass(model.network, source.ids, winner.ids(), probes[0])
    given, found = prefix if target is None else target, recordings.gather(probes)
    trace = as_trace(model, text, source, forced, edits, winner, rounds, found, given)
    if not strategy.sampling:
        return trace
    chances = recordings.chances(done.chances[0] for done in rounds)
    return replace(trace, sampling=strategy.sampling, chances=chances)


def as_trace(
    model: Model,
    text: str,
    source: Tokens,
    forced: Tokens,
    edits: Sequence[ModelEdit],
    winner: Hypothesis,
    rounds: Sequence[Round],
    found: dict[str, Array],
    given: Forced = "",
) -> Trace:
    """``found`` is what was recorded along ``winner``, and ``given`` is ``forced`` as it came."""
    path, ids = list(zip(rounds, winner.path(), strict=False)), winner.ids()
    sites, text = model.sites, as_read(model, text)
    noted = [
        *notices.about_source(model, text, source),
        *notices.about_forced(model, given, forced),
        *_output_notices(winner, edits),
        *notices.about_model(model),
    ]
    return Trace(
        source=text,
        text=model.tokenizer.text(ids),
        source_tokens=list(source.labels),
        output_tokens=model.tokenizer.spell(ids),
        log_probs=recordings.log_probs(node.log_prob for _, node in path),
        candidates=[_candidates(model, done, node.row) for done, node in path],
        contexts=recordings.contexts(found),
        cross_attention=recordings.weights(found, sites, "cross"),
        encoder_attention=recordings.weights(found, sites, "encoder"),
        decoder_attention=recordings.weights(found, sites, "decoder"),
        encoder_gates=recordings.gates(found, sites, "encoder"),
        decoder_gates=recordings.gates(found, sites, "decoder"),
        notices=list(dict.fromkeys(noted)),
        model=model.name,
        overruled=_overruled(winner),
        edits=[edit.describe() for edit in edits],
        wiring=model.network.wiring,
        edit_places=tuple(edit.place() for edit in edits),
        forced=len(forced.ids),
        first_state=recordings.first_state(found, sites),
        _sites=found,
        _output_ids=tuple(ids),
        _edits=tuple(edits),
    )


def stream(
    model: Model,
    text: str,
    strategy: Strategy,
    prefix: Forced,
    edits: Iterable[ModelEdit],
    notify: Callable[[list[str]], object],
) -> Iterator[Step]:
    """Decode without a beam, a step at a time. Bad input raises at once.

    ``notify`` gets the notices on the input before the first step, and the rest before the last.
    """
    source, edits = read_source(model, text), listed(edits)
    forced, bound = read_prefix(model, prefix), bind_all(edits, model, len(source.ids))
    search = Search(model, [source.ids], strategy, forced.ids, bound, record=True)

    def steps() -> Iterator[Step]:
        notify(notices.about_source(model, as_read(model, text), source))
        notify([*notices.about_forced(model, prefix, forced), *notices.about_model(model)])
        for done in search:
            for winner in search.beams[0].finished:
                notify(_output_notices(winner, edits))
            yield _latest_step(model, search, done)

    return steps()


def _latest_step(model: Model, search: Search, done: Round) -> Step:
    (node,) = search.beams[0].alive or search.beams[0].finished
    found = recordings.gather([done.probe])
    cross = recordings.weights(found, model.sites, "cross")
    gates = recordings.gates(found, model.sites, "decoder")
    return Step(
        token=model.tokenizer.spell(node.ids())[-1],
        log_prob=node.log_prob,
        candidates=_candidates(model, done, 0),
        context=recordings.contexts(found)[0],
        cross_attention=None if cross is None else cross[:, :, 0],
        decoder_gates={gate: values[:, 0] for gate, values in gates.items()},
        overruled_by=node.overruled_by,
    )


def translate(
    model: Model,
    texts: Iterable[str],
    beam: int = 1,
    *,
    edits: Iterable[ModelEdit] = (),
    length_penalty: float = 1.0,
) -> list[str]:
    """Translate many texts in batches, recording nothing."""
    sources = [read_source(model, text).ids for text in texts]
    outputs = translate_ids(model, sources, beam, edits, length_penalty)
    return [model.tokenizer.text(ids) for ids in outputs]


def translate_with_notices(
    model: Model,
    texts: Sequence[str],
    strategy: Strategy,
    edits: Iterable[ModelEdit] = (),
    repeats: Sequence[int] = (),
) -> Iterator[tuple[str, list[str]]]:
    """Each output, with the notices that its trace would have about this text.

    With sampling, a text's nth repeat takes the seed plus n. ``repeats`` gives each text's n, where
    these are only a part of a longer list.
    """
    sources, edits = [read_source(model, text) for text in texts], listed(edits)
    ids = [source.ids for source in sources]
    repeats = (repeats or count_repeats(ids)) if strategy.sampling else [0] * len(ids)
    jobs = list(zip(ids, repeats, strict=True))
    winners = dict(_winners(model, jobs, strategy, edits))
    for text, source, job in zip(texts, sources, jobs, strict=True):
        winner = winners[job]
        found = notices.about_source(model, as_read(model, text), source)
        yield model.tokenizer.text(winner.ids()), [*found, *_output_notices(winner, edits)]


def draws(
    model: Model,
    text: str,
    strategy: Strategy,
    count: int,
    prefix: Forced = "",
    edits: Iterable[ModelEdit] = (),
) -> list[str]:
    """What ``decode`` writes with the strategy's seed, and with each of the seeds that follow."""
    source, forced = read_source(model, text).ids, read_prefix(model, prefix).ids
    bound, outputs = bind_all(edits, model, len(source)), []
    for batch in similar_lengths(model.network.batch_tokens, [len(source)] * count):
        search = Search(model, [source] * len(batch), strategy, forced, bound, repeats=batch)
        deque(search, maxlen=0)
        winners = (beam.ranked(strategy.length_penalty)[0] for beam in search.beams)
        outputs += [model.tokenizer.text(winner.ids()) for winner in winners]
    return outputs


def translate_ids(
    model: Model,
    sources: Sequence[tuple[int, ...]],
    beam: int = 1,
    edits: Iterable[ModelEdit] = (),
    length_penalty: float = 1.0,
) -> list[list[int]]:
    jobs = [(source, 0) for source in sources]
    winners = _winners(model, jobs, Strategy(beam, length_penalty), edits)
    outputs = {source: winner.ids() for (source, _), winner in winners}
    return [outputs[source] for source in sources]


def _winners(
    model: Model, jobs: Sequence[Job], strategy: Strategy, edits: Iterable[ModelEdit]
) -> Iterator[tuple[Job, Hypothesis]]:
    """Each distinct job with its best hypothesis, in no particular order."""
    if not (distinct := list(dict.fromkeys(jobs))):
        return
    lengths = [len(source) for source, _ in distinct]
    bound = bind_all(edits, model, min(lengths))
    tokens = model.network.batch_tokens // strategy.beam
    for batch in similar_lengths(tokens, lengths):
        sources, repeats = zip(*(distinct[index] for index in batch), strict=True)
        search = Search(model, sources, strategy, edits=bound, repeats=repeats)
        deque(search, maxlen=0)
        for index, result in zip(batch, search.beams, strict=True):
            yield distinct[index], result.ranked(strategy.length_penalty)[0]


def similar_lengths(batch_tokens: int, lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices in batches that hold about ``batch_tokens`` tokens once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > batch_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
