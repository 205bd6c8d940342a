"""The one decoding loop: beam search over a batch. Greedy decoding and sampling are width 1."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import torch
from torch import Tensor

from explorer_core.decoding.strategy import GREEDY, Strategy, chances, draw
from explorer_core.errors import InputError
from explorer_core.models.base import State, pad
from explorer_core.models.model import Model
from explorer_core.probe import Edit, Probe
from explorer_core.text.tokenizer import END, START
from explorer_core.trace import Sampling

CANDIDATES = 5
_BLOCK = 32
_MOST_SORTED = 30_000  # numbers


class Option(NamedTuple):
    token: int
    log_prob: float  # the model's own, whatever forced or barred a token
    overruled_by: str = ""


@dataclass(slots=True, eq=False)
class Hypothesis:
    """An output so far: its last token, and the hypothesis that it extends."""

    parent: "Hypothesis | None" = None
    token: int = START
    log_prob: float = 0.0
    total: float = 0.0
    length: int = 0
    row: int = 0  # its parent's place in the batch, at the step that chose ``token``
    finished: bool = False
    overruled_by: str = ""  # the generation setting that barred the likeliest token at this step

    def path(self) -> list["Hypothesis"]:
        """From the first output token to this one."""
        path, node = [], self
        while node.parent:
            path.append(node)
            node = node.parent
        return path[::-1]

    def ids(self) -> list[int]:
        return [node.token for node in self.path()]

    def score(self, length_penalty: float) -> float:
        return float(self.total / self.length**length_penalty)


@dataclass(slots=True)
class Beam:
    """The search for one source. A finished hypothesis keeps its place, so the beam narrows."""

    width: int
    limit: int
    forced: Sequence[int]
    generator: random.Random | None = None  # its own, so that no other row changes its draws
    alive: list[Hypothesis] = field(default_factory=lambda: [Hypothesis()])
    finished: list[Hypothesis] = field(default_factory=list)
    pruned: list[Hypothesis] = field(default_factory=list)  # by the latest step, best first

    def advance(self, options: Sequence[Sequence[Option]], first_row: int) -> None:
        """``options`` holds the next tokens for each live hypothesis."""
        grown = [
            Hypothesis(parent, token, p, parent.total + p, parent.length + 1, row, False, setting)
            for row, (parent, some) in enumerate(zip(self.alive, options, strict=True), first_row)
            for token, p, setting in some
        ]
        grown.sort(key=lambda hypothesis: -hypothesis.total)
        room = self.width - len(self.finished)
        self.alive, self.pruned = [], grown[room:]
        for hypothesis in grown[:room]:
            hypothesis.finished = hypothesis.token == END or hypothesis.length >= self.limit
            (self.finished if hypothesis.finished else self.alive).append(hypothesis)

    def ranked(self, length_penalty: float) -> list[Hypothesis]:
        """Best first. One that was cut at the limit never beats one that ended."""
        return sorted(self.finished, key=lambda h: (h.token != END, -h.score(length_penalty)))


@dataclass(frozen=True)
class Round:
    """One step of the loop: what was recorded, and each row's likeliest tokens."""

    probe: Probe
    top: list[list[Option]]
    # With sampling, for each row: [stage, candidate + 1], as in a trace's ``chances``
    chances: list[Tensor]


def largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """``topk`` of [row, vocabulary]. On many rows it is quicker to find the best blocks first."""
    size = values.size(1)
    if values.numel() <= _MOST_SORTED or size % _BLOCK or size < count * _BLOCK:
        return values.topk(count)
    blocks = values.unflatten(1, (_BLOCK, -1))  # a block is a column
    chosen = blocks.amax(dim=1).topk(count).indices
    ids = (chosen[:, None] + torch.arange(0, size, size // _BLOCK)[:, None]).flatten(1)
    best, places = values.gather(1, ids).topk(count)
    return best, ids.gather(1, places)


def _generator(source: Sequence[int], seed: int) -> random.Random:
    """Different sources get unrelated numbers from one seed, or their draws would be correlated."""
    return random.Random(f"{seed} {list(source)}")


def count_repeats(sources: Iterable[tuple[int, ...]]) -> list[int]:
    """For each source, how often it occurs earlier in the list."""
    seen: Counter[tuple[int, ...]] = Counter()
    repeats = []
    for source in sources:
        repeats.append(seen[source])
        seen[source] += 1
    return repeats


class Search:
    """Encodes on creation. Iterate to decode, a step at a time; ``beams`` holds the results."""

    def __init__(
        self,
        model: Model,
        sources: Sequence[Sequence[int]],
        strategy: Strategy = GREEDY,
        forced: Sequence[int] = (),
        edits: Sequence[Edit] = (),
        record: bool = False,
        repeats: Sequence[int] = (),
    ) -> None:
        """``repeats`` adds to each source's seed: how often it has been drawn for already."""
        self.network, self.edits, self.record = model.network, edits, record
        self.width, self.sampling = strategy.beam, strategy.sampling
        self.beams = [
            Beam(
                self.width,
                strategy.limit(model, len(source), len(forced)),
                forced,
                _generator(source, self.sampling.seed + repeat) if self.sampling else None,
            )
            for source, repeat in zip(sources, repeats or [0] * len(sources), strict=True)
        ]
        self.encoder_probe = Probe(edits, record)
        with torch.inference_mode():
            self._first_state = self.network.start(pad(sources), self.encoder_probe)

    def __iter__(self) -> Iterator[Round]:
        state = self._first_state
        for position in count():
            if not any(beam.alive for beam in self.beams):
                return
            done, state = self._step(state, position)
            yield done

    @torch.inference_mode()  # here and not around the generator, which would leak it to the caller
    def _step(self, state: State, position: int) -> tuple[Round, State]:
        probe = Probe(self.edits, self.record)
        if not (position or self.record):  # the first context costs nothing to keep
            probe = Probe(self.edits, record=True, only="context.")
        tokens = torch.tensor([[node.token] for beam in self.beams for node in beam.alive])
        logits, state = self.network.step(state, tokens, probe)
        log_probs = logits[:, 0].log_softmax(dim=-1)
        best, tokens = largest(log_probs, min(max(self.width + 1, CANDIDATES), log_probs.size(1)))
        if (self.edits or self.sampling) and best.isnan().any():
            raise InputError(
                "The model's probabilities are NaN, so it cannot write. An edit does that if it "
                "makes a value overflow, or leaves a head no token to look at."
            )
        rows = zip(tokens.tolist(), best.tolist(), strict=True)
        top = [list(map(Option, ids, values)) for ids, values in rows]
        row, drawn_from = 0, []
        for beam in self.beams:
            if not (live := len(beam.alive)):
                continue
            if self.sampling:
                option, chance = self._drawn(beam, logits[row, 0], self.sampling)
                shown = [*(one.token for one in top[row][:CANDIDATES]), option.token]
                drawn_from.append(chance[:, shown])
                beam.advance([[option]], row)
            elif position < len(beam.forced):
                token = beam.forced[position]
                beam.advance([[Option(token, log_probs[row, token].item())]], row)
            elif self.network.rules:
                places = enumerate(beam.alive, row)
                beam.advance([self._allowed(beam, node, logits[at, 0]) for at, node in places], row)
            else:
                beam.advance([some[: self.width + 1] for some in top[row : row + live]], row)
            row += live
        parents = [node.row for beam in self.beams for node in beam.alive]
        if parents and parents != list(range(row)):
            state = state.select(torch.tensor(parents))
        return Round(probe, top, drawn_from), state

    def _allowed(self, beam: Beam, node: Hypothesis, logits: Tensor) -> list[Option]:
        scores, setting = self.network.rule(node.ids(), logits, beam.limit)
        best, log_probs = scores.topk(min(self.width, len(scores))), logits.log_softmax(dim=-1)
        tokens = best.indices[best.values > -torch.inf].tolist()
        return [Option(token, log_probs[token].item(), setting) for token in tokens]

    def _drawn(self, beam: Beam, logits: Tensor, sampling: Sampling) -> tuple[Option, Tensor]:
        """One token for the beam's only hypothesis, and the chances [stage, vocabulary]."""
        (node,), scores, setting = beam.alive, logits, ""
        if self.network.rules:
            scores, setting = self.network.rule(node.ids(), logits, beam.limit)
        assert beam.generator
        chance = chances(scores, sampling)
        # A forced step uses up its number too, so forcing what was drawn changes nothing after it.
        token = draw(chance[-1], beam.generator.random())
        if node.length < len(beam.forced):
            token, setting = beam.forced[node.length], ""
        return Option(token, logits.log_softmax(dim=-1)[token].item(), setting), chance
