"""What a decode leaves behind: frozen data in NumPy arrays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Candidates = tuple[tuple[str, float], ...]  # the likeliest tokens and their probabilities

Context = Literal["every step", "first step", "attention"]
Score = Literal["", "additive", "scaled", "biased"]  # vᵀ tanh(q + k); q · k / √d; q · k + b
Norm = Literal["", "pre", "post"]
Positions = Literal["", "sinusoids", "learned", "relative"]


@dataclass(frozen=True)
class Wiring:
    """How a model declares that it is built: enough to draw it. A part that it lacks is empty."""

    context: Context  # how the source reaches the decoder
    colour: str
    cell: str = ""  # "GRU", "LSTM" or "Elman"
    # side -> its cells: "forward" or "backward", then a number where they are stacked in layers
    cells: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    score: Score = ""
    norm: Norm = ""  # before each sub-layer, or after its sum
    positions: Positions = ""

    def check(self) -> None:
        """For one that was read from a file."""
        kinds = {"context": Context, "score": Score, "norm": Norm, "positions": Positions}
        known = all(getattr(self, name) in get_args(kind) for name, kind in kinds.items())
        if not (
            known and isinstance(self.cell, str) and re.fullmatch("#[0-9a-fA-F]{6}", self.colour)
        ):
            raise ValueError("its wiring is of no known kind")


UNDECLARED = Wiring("attention", "#2b83d1")


@dataclass(frozen=True)
class Place:
    """Where an edit acts. None means every one."""

    # "positions", "encoder", "context", "cross", "decoder", "SIDE feed-forward" or "hook"
    part: str
    layer: int | None = None
    head: int | None = None
    tokens: tuple[int, ...] | None = None  # source tokens in the encoder, and otherwise steps
    gate: str = ""
    cell: str = ""
    units: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Sampling:
    """How each token is drawn. None leaves that cut out."""

    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    seed: int = 0

    def describe(self) -> str:
        cuts = [f"top-k {self.top_k}"] if self.top_k else []
        cuts += [f"top-p {self.top_p:g}"] if self.top_p else []
        return ", ".join([f"temperature {self.temperature:g}", *cuts, f"seed {self.seed}"])


def head_label(layer: int | None, head: int | None) -> str:
    """A head's name wherever one is shown, such as "L1 H0". None stands for all of them."""
    layers = "every layer" if layer is None else f"L{layer}"
    heads = "every head" if head is None else f"H{head}"
    return f"{layers} {heads}"


@dataclass(frozen=True, eq=False)
class Step:
    """One output token, and what the decoder did to produce it."""

    token: str
    log_prob: float
    candidates: Candidates
    context: Array  # [dim]
    cross_attention: Array | None  # [layer, head, source]
    decoder_gates: Mapping[str, Array]  # name -> [cell, unit]
    overruled_by: str = ""  # a pretrained model's setting that barred the likeliest token


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """A whole decode. Row ``t`` of any decoder array is the step that produced output token ``t``.

    Tokens are display strings, end token included. A word's first piece starts with a space.
    """

    source: str
    text: str
    source_tokens: list[str]
    output_tokens: list[str]
    log_probs: Array  # [step]
    candidates: list[Candidates]
    contexts: Array  # [step, dim]: what the decoder read from the source
    cross_attention: Array | None  # [layer, head, step, source]
    encoder_attention: Array | None  # [layer, head, query, key]
    decoder_attention: Array | None  # [layer, head, query, key]; key 0 is the start token
    encoder_gates: Mapping[str, Array]  # name -> [cell, source, unit]; empty without gates
    decoder_gates: Mapping[str, Array]  # name -> [cell, step, unit]
    notices: list[str]
    model: str  # its name
    overruled: Mapping[int, str]  # step -> the generation setting that barred the likeliest token
    edits: list[str]  # in words
    wiring: Wiring = UNDECLARED
    edit_places: tuple[Place, ...] = ()  # one for each of ``edits``
    forced: int = 0  # how many of the output's tokens were given, not chosen
    # "state", and an LSTM's "cell" -> [cell, unit]: what a recurrent decoder held before step 0
    first_state: Mapping[str, Array] = field(default_factory=dict)
    sampling: Sampling | None = None
    # With sampling, [step, stage, candidate + 1]: the chance of each candidate, and then of the
    # token written, after the temperature, after top-k and after top-p.
    chances: Array | None = None
    # A saved trace keeps none of these.
    _sites: Mapping[str, Array] = field(default_factory=dict)  # all that was recorded
    _output_ids: tuple[int, ...] = ()
    _edits: tuple[Any, ...] = ()  # as values, so that a replay can apply them again

    def __repr__(self) -> str:
        return f"<Trace {self.source!r} -> {self.text!r}>"

    def _repr_html_(self) -> str:
        """In Jupyter, the player."""
        from explorer_core.figures.player import figure

        return figure(self)._repr_html_()


def recorded(trace: Trace, site: str) -> Array:
    """Any site of ``probe``, without the row axis; a cell's sites are [time, unit]."""
    return trace._sites[site]


def recorded_under(trace: Trace, prefix: str) -> dict[str, Array]:
    named = ((site.rpartition("."), values) for site, values in trace._sites.items())
    return {name: values for (start, _, name), values in named if start == prefix}


def size_in_bytes(trace: Trace) -> int:
    return sum(values.nbytes for values in trace._sites.values())


def attention(trace: Trace, kind: str) -> Array:
    """The "cross", "encoder" or "decoder" weights [layer, head, query, key]."""
    weights: Array = getattr(trace, f"{kind}_attention")
    return weights
