"""The one decoding loop: beam search over a batch. Greedy decoding is width 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import torch
from torch import Tensor

from explorer_core.limits import output_limit
from explorer_core.models.base import State, pad
from explorer_core.models.model import Model
from explorer_core.probe import Edit, Probe
from explorer_core.text.tokenizer import END, START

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


class Search:
    """Encodes on creation. Iterate to decode, a step at a time; ``beams`` holds the results."""

    def __init__(
        self,
        model: Model,
        sources: Sequence[Sequence[int]],
        width: int = 1,
        forced: Sequence[int] = (),
        edits: Sequence[Edit] = (),
        record: bool = False,
    ) -> None:
        self.network, self.width, self.edits, self.record = model.network, width, edits, record
        self.beams = [
            Beam(width, max(output_limit(len(source), model.output_slack), len(forced)), forced)
            for source in sources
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
        rows = zip(tokens.tolist(), best.tolist(), strict=True)
        top = [list(map(Option, ids, values)) for ids, values in rows]
        row = 0
        for beam in self.beams:
            if not (live := len(beam.alive)):
                continue
            if position < len(beam.forced):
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
        return Round(probe, top), state

    def _allowed(self, beam: Beam, node: Hypothesis, logits: Tensor) -> list[Option]:
        tokens, setting = self.network.rule(node.ids(), logits, beam.limit, self.width)
        log_probs = logits.log_softmax(dim=-1)
        return [Option(token, log_probs[token].item(), setting) for token in tokens]
