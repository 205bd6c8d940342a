"""What a decode leaves behind: frozen data in NumPy arrays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from explorer_core.errors import InputError

Array = NDArray[np.floating]
Candidates = tuple[tuple[str, float], ...]  # the likeliest tokens and their probabilities

Context = Literal["every step", "first step", "attention"]
Score = Literal["", "additive", "scaled", "biased"]  # vᵀ tanh(q + k); q · k / √d; q · k + b
Norm = Literal["", "pre", "post"]
Positions = Literal["", "sinusoids", "learned", "relative"]

_GRU_GATES = ("reset", "update", "candidate", "state")
# What a trace must hold of each kind of cell. Any other kind needs only its "state".
GATES = {
    "GRU": _GRU_GATES,
    "PyTorch GRU": _GRU_GATES,
    "LSTM": ("input", "forget", "output", "candidate", "cell", "state"),
}


class TraceError(InputError):
    """A trace whose parts do not fit together."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"The parts of this trace do not fit together: {self.reason}."


@dataclass(frozen=True)
class Wiring:
    """How a model declares that it is built: enough to draw it. A part that it lacks is empty."""

    context: Context  # how the source reaches the decoder
    colour: str
    cell: str = ""  # "GRU", "PyTorch GRU", "LSTM", "Elman", or a kind that has no circuit
    # side -> its cells: "forward" or "backward", then a number where they are stacked in layers
    cells: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    score: Score = ""
    norm: Norm = ""  # before each sub-layer, or after its sum
    positions: Positions = ""

    def check(self) -> None:
        """Raise unless every part is of a kind that can be drawn."""
        kinds = {"context": Context, "score": Score, "norm": Norm, "positions": Positions}
        known = all(getattr(self, name) in get_args(kind) for name, kind in kinds.items())
        if not (
            known and isinstance(self.cell, str) and re.fullmatch("#[0-9a-fA-F]{6}", self.colour)
        ):
            raise TraceError("its wiring is of no known kind")


UNDECLARED = Wiring("attention", "#2b83d1")


@dataclass(frozen=True, eq=False)
class Observed:
    """What was measured of a user's own module, where a model of ours goes by its design."""

    masked: bool = True  # no decoder self-attention gave weight to a later token
    # The token that each step read, where that is not a start token and then the output.
    fed: tuple[str, ...] = ()
    # As ``Trace.first_state``, for the encoder.
    encoder_first_state: Mapping[str, Array] = field(default_factory=dict)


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
    observed: Observed | None = None  # only in a trace from ``record``
    # A saved trace keeps none of these.
    _sites: Mapping[str, Array] = field(default_factory=dict)  # all that was recorded
    _output_ids: tuple[int, ...] = ()
    _edits: tuple[Any, ...] = ()  # as values, so that a replay can apply them again

    def __post_init__(self) -> None:
        self.wiring.check()
        _check_steps(self)
        _check_attention(self)
        _check_cells(self)

    def __repr__(self) -> str:
        return f"<Trace {self.source!r} -> {self.text!r}>"

    def _repr_html_(self) -> str:
        """In Jupyter, the player."""
        from explorer_core.figures.player import figure

        return figure(self)._repr_html_()


def _check_shape(name: str, values: object, **axes: int | None) -> None:
    """Raise unless ``values`` is an array with these axes, where None is any size but 0."""
    if not isinstance(values, np.ndarray):
        raise TraceError(f"{name} is a {type(values).__name__}, not an array")
    sizes = zip(values.shape, axes.values(), strict=False)
    fits = all(size > 0 if wanted is None else size == wanted for size, wanted in sizes)
    if values.ndim != len(axes) or not fits:
        named = ", ".join(axis if size is None else f"{axis}={size}" for axis, size in axes.items())
        raise TraceError(f"{name} does not match [{named}], since it is {list(values.shape)}")


def _check_steps(trace: Trace) -> None:
    for name in ("source_tokens", "output_tokens"):
        tokens = getattr(trace, name)
        if not len(tokens) or not all(isinstance(token, str) for token in tokens):
            raise TraceError(f"{name} must be one string or more")
    steps = len(trace.output_tokens)
    _check_shape("log_probs", trace.log_probs, step=steps)
    unrecorded = trace.observed and trace.wiring.context == "attention"
    width = 0 if unrecorded and np.shape(trace.contexts)[1:] == (0,) else None
    _check_shape("contexts", trace.contexts, step=steps, dim=width)
    if len(trace.candidates) != steps:
        raise TraceError(f"candidates does not match the {steps} output tokens")
    if trace.sampling:
        _check_shape("chances", trace.chances, step=steps, stage=3, candidate=None)
    if trace.observed and len(trace.observed.fed) not in (0, steps):
        raise TraceError(f"the tokens fed do not match the {steps} output tokens")
    if not 0 <= trace.forced <= steps:
        raise TraceError(f"forced is {trace.forced}, of {steps} output tokens")


def _check_attention(trace: Trace) -> None:
    source, steps = len(trace.source_tokens), len(trace.output_tokens)
    sizes = {"cross": (steps, source), "encoder": (source, source), "decoder": (steps, steps)}
    for kind, (query, key) in sizes.items():
        if (weights := attention(trace, kind)) is not None:
            _check_shape(f"{kind}_attention", weights, layer=None, head=None, query=query, key=key)
    if (trace.cross_attention is None) == (trace.wiring.context == "attention"):
        state = "missing" if trace.cross_attention is None else "given"
        raise TraceError(f"cross_attention is {state}, but its context is “{trace.wiring.context}”")
    if trace.cross_attention is not None and trace.decoder_attention is not None:
        cross, own = len(trace.cross_attention), len(trace.decoder_attention)
        if cross != own and (trace.wiring.norm or not trace.observed):
            raise TraceError(f"cross_attention has {cross} layers, and decoder_attention {own}")


def _check_cells(trace: Trace) -> None:
    wiring = trace.wiring
    if not wiring.cell:
        if trace.encoder_gates or trace.decoder_gates or wiring.context != "attention":
            raise TraceError("it has gates or a fixed context, but its wiring names no cell")
        return
    if set(wiring.cells) != {"encoder", "decoder"}:
        raise TraceError("its wiring must list the cells of the encoder and the decoder")
    if set(trace.encoder_gates) != set(trace.decoder_gates):
        raise TraceError("encoder_gates and decoder_gates name different gates")
    if missing := set(GATES.get(wiring.cell, ["state"])) - set(trace.encoder_gates):
        raise TraceError(f"its {wiring.cell} cell lacks {', '.join(sorted(missing))}")
    encoder_first = trace.observed.encoder_first_state if trace.observed else {}
    for side, gates, time, first in (
        ("encoder", trace.encoder_gates, len(trace.source_tokens), encoder_first),
        ("decoder", trace.decoder_gates, len(trace.output_tokens), trace.first_state),
    ):
        if not all(re.fullmatch(r"(for|back)ward\d*", name) for name in wiring.cells[side]):
            raise TraceError(f"a cell of the {side} is neither forward nor backward")
        cells = len(wiring.cells[side])
        _check_shape(f"{side}_gates", gates["state"], cell=cells or None, time=time, unit=None)
        units = gates["state"].shape[-1]
        for values in gates.values():
            _check_shape(f"{side}_gates", values, cell=cells, time=time, unit=units)
        for values in first.values():
            _check_shape(f"the {side}'s first state", values, cell=cells, unit=units)
    cells, _, units = trace.encoder_gates["state"].shape
    if not trace.observed and trace.contexts.shape[1] % (cells * units):
        raise TraceError(f"contexts does not match the encoder's {cells} × {units} units")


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
