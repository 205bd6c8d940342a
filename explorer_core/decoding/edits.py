"""Changes made inside a model for one run. Frozen, so they are cache keys and fit in a link."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, ClassVar

import torch
from torch import Tensor

from explorer_core import probe
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError, expect
from explorer_core.models.base import pad
from explorer_core.models.model import Model
from explorer_core.models.sites import SIDES, Stage
from explorer_core.text.words import shortened
from explorer_core.trace import Place, head_label

MOST_SHIFT = 100.0
KIND_NAMES = {
    "cross": "cross-attention",
    "encoder": "encoder self-attention",
    "decoder": "decoder self-attention",
}
Keyword = Annotated[str, "keyword"]  # one of a few words, which a link may spell in any case
EDITS: dict[str, type["ModelEdit"]] = {}  # by the name that links and commands give them


class ModelEdit:
    """An edit is a frozen dataclass of this, with a ``name`` if links and commands can spell it.

    Its fields are its settings there. Each is an int, a float, a str, a ``Keyword`` or a tuple of
    ints, and may allow None.
    """

    name: ClassVar[str] = ""

    def __init_subclass__(cls, name: str = "") -> None:
        if name:
            cls.name, EDITS[name] = name, cls

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        """What to apply to this model and source. Raises InputError where the edit does not fit."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def place(self) -> Place:
        raise NotImplementedError

    def why_idle(self, steps: int) -> str:
        """Why it changed nothing in an output of that many steps. Empty if it acted."""
        place = self.place()
        if place.tokens == ():
            return "it names no token"
        if place.part in ("cross", "decoder") and min(place.tokens or [0]) >= steps:
            return f"the output's last step is {steps - 1}"
        return ""


def _check_index(what: str, index: object, count: int, owner: str) -> None:
    if not isinstance(index, Integral) or not 0 <= int(index) < count:
        raise InputError(
            f"There is no {what} {index!r}: {owner} has {count}, numbered 0 to {count - 1}."
        )


def _check_head(model: Model, kind: str, layer: int | None, head: int | None) -> None:
    if expect(kind, str, "The kind of attention must be text") not in KIND_NAMES:
        raise InputError(f"'{kind}' is not a kind of attention. Use {', '.join(KIND_NAMES)}.")
    if kind not in model.sites.attention:
        raise InputError(f"{model.name} has no {KIND_NAMES[kind]}.")
    layers, heads = model.sites.attention[kind]
    if layer is not None:
        _check_index("layer", layer, layers, f"the {KIND_NAMES[kind]} of {model.name}")
    if head is not None:
        _check_index("head", head, heads, f"each {KIND_NAMES[kind]} layer of {model.name}")


def _check_range(what: str, value: object, low: float, high: float = 1.0) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{what} lies between {low:g} and {high:g}, so it cannot be {value!r}.")


def _listed(what: str, indices: tuple[int, ...]) -> str:
    if len(indices) > 6:
        return f"{len(indices)} {what}s"
    return f"{what}{'s' * (len(indices) > 1)} {', '.join(map(str, indices))}"


@dataclass(frozen=True)
class AblateHead(ModelEdit, name="ablate"):
    """Switch a head off: its output is zero before the output projection. Counted from 0."""

    layer: int
    head: int
    kind: Keyword = "cross"

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if self.layer is None or self.head is None:
            raise InputError("Name the layer and the head to switch off.")
        _check_head(model, self.kind, self.layer, self.head)
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        if site != f"{self.kind}.{self.layer}.output":
            return value
        return value.index_fill(1, torch.tensor(self.head, device=value.device), 0.0)

    def describe(self) -> str:
        return f"{KIND_NAMES[self.kind]} {head_label(self.layer, self.head)} off"

    def place(self) -> Place:
        return Place(self.kind, self.layer, self.head)


@dataclass(frozen=True)
class AblateFeedForward(ModelEdit, name="ablate-feed-forward"):
    """Switch a feed-forward layer off: it adds nothing to the stream. Counted from 0."""

    layer: int
    side: Keyword = "decoder"

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if not model.sites.norm:
            raise InputError(f"{model.name} has no feed-forward layers. Only Transformers do.")
        if self.side not in SIDES:
            raise InputError(f"'{self.side}' is not a side. Use {' or '.join(SIDES)}.")
        layers, _ = model.sites.attention[self.side]
        _check_index("layer", self.layer, layers, f"the {self.side} of {model.name}")
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        is_here = site == f"{self.side}.{self.layer}.feed_forward"
        return torch.zeros_like(value) if is_here else value

    def describe(self) -> str:
        return f"{self.side} feed-forward L{self.layer} off"

    def place(self) -> Place:
        return Place(f"{self.side} feed-forward", self.layer)


@dataclass(frozen=True)
class RedirectAttention(ModelEdit, name="redirect"):
    """At output ``step``, put all cross-attention on token ``source``. None means every one."""

    step: int
    source: int
    layer: int | None = None
    head: int | None = None

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        _check_head(model, "cross", self.layer, self.head)
        _check_index("step", self.step, model.token_limit, "the longest output")
        _check_index("source token", self.source, source_tokens, "this input")
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        kind, layer, *name = site.split(".")
        if (kind, name) != ("cross", ["weights"]) or self.layer not in (None, int(layer)):
            return value
        if not at <= self.step < at + value.size(2):
            return value
        value = value.clone()
        rows = value[:, slice(None) if self.head is None else self.head, self.step - at]
        rows.zero_()[..., self.source] = 1.0
        return value

    def describe(self) -> str:
        everywhere = self.layer is None and self.head is None
        who = "attention" if everywhere else head_label(self.layer, self.head)
        return f"step {self.step}: {who} on source token {self.source}"

    def place(self) -> Place:
        return Place("cross", self.layer, self.head, (self.step,))


@dataclass(frozen=True)
class ClampGate(ModelEdit, name="clamp"):
    """Hold a gate of one side at ``value``. None means all units, all tokens or all cells."""

    side: Keyword
    gate: Keyword
    value: float
    units: tuple[int, ...] | None = None
    tokens: tuple[int, ...] | None = None
    cell: Keyword | None = None

    def __post_init__(self) -> None:
        for name in ("units", "tokens"):  # any iterable will do, but only a tuple can be hashed
            if (chosen := getattr(self, name)) is not None:
                object.__setattr__(
                    self, name, tuple(chosen) if isinstance(chosen, Iterable) else (chosen,)
                )

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        sites = model.sites
        if not sites.gates:
            raise InputError(f"{model.name} has no gates to clamp.")
        if expect(self.side, str, "The side must be text") not in sites.cells:
            raise InputError(f"'{self.side}' is not a side. Use {' or '.join(sites.cells)}.")
        if self.cell not in (None, *sites.cells[self.side]):
            cells = ", ".join(sites.cells[self.side])
            raise InputError(f"The {self.side} has no '{self.cell}' cell. Use {cells}.")
        if expect(self.gate, str, "The gate must be text") not in sites.gates:
            raise InputError(f"There is no '{self.gate}' gate. Use {', '.join(sites.gates)}.")
        _check_range(f"The {self.gate} gate", self.value, *sites.gates[self.gate].bounds)
        for unit in self.units or ():
            _check_index("unit", unit, sites.units[self.side], f"the {self.side} of {model.name}")
        for token in self.tokens or ():
            if self.side == "encoder":
                _check_index("source token", token, source_tokens, "this input")
            _check_index("step", token, model.token_limit, "the longest output")
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        side, cell, *name = site.split(".")
        here = (side, name) == (self.side, [self.gate]) and self.cell in (None, cell)
        if not here or (self.tokens is not None and at not in self.tokens):
            return value
        if self.units is None:
            return torch.full_like(value, self.value)
        units = torch.tensor(self.units, dtype=torch.long, device=value.device)
        return value.index_fill(1, units, self.value)

    def describe(self) -> str:
        chosen = (("unit", self.units), ("token", self.tokens))
        where = "".join(f", {_listed(what, some)}" for what, some in chosen if some is not None)
        cell = f" ({self.cell})" if self.cell else ""
        return f"{self.side}{cell} {self.gate} held at {self.value:g}{where}"

    def place(self) -> Place:
        return Place(self.side, None, None, self.tokens, self.gate, self.cell or "", self.units)

    def why_idle(self, steps: int) -> str:
        return "it names no unit" if self.units == () else super().why_idle(steps)


@dataclass(frozen=True)
class PositionsOff(ModelEdit, name="positions-off"):
    """Add no positions to the source's embeddings, so that the encoder cannot see their order."""

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if "encoder.positions" not in model.sites.all:
            raise InputError(
                f"{model.name} has no positions to switch off. Our own Transformers have them."
            )
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return torch.zeros_like(value) if site == "encoder.positions" else value

    def describe(self) -> str:
        return "encoder positions off"

    def place(self) -> Place:
        return Place("positions")


@dataclass(frozen=True)
class StopEncoder(ModelEdit, name="stop-encoder"):
    """The decoder reads this encoder layer's output, through any final norm. Counted from 0."""

    after_layer: int

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if not (stages := model.sites.stages("encoder")):
            raise InputError(f"{model.name} has no encoder layers to stop after.")
        layers, _ = model.sites.attention["encoder"]
        _check_index("layer", self.after_layer, layers, f"the encoder of {model.name}")
        return _Shortcut(Stage("encoder", self.after_layer, "feed_forward").site, stages[-1].site)

    def describe(self) -> str:
        return f"encoder stopped after layer {self.after_layer}"

    def place(self) -> Place:
        return Place("encoder", self.after_layer)


@dataclass
class _Shortcut:
    """Carries a value past the sites between two. Each run binds its own, so it may keep one."""

    start: str
    end: str
    _carried: Tensor | None = None

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        if site == self.start:
            self._carried = value
        return self._carried if site == self.end and self._carried is not None else value


def _context_of(model: Model, text: str) -> Tensor:
    """[1, width]"""
    recorder = probe.Probe(record=True, only="encoder.context")
    with torch.no_grad():
        model.network.start(pad([read_source(model, text).ids]), recorder)
    return recorder.seen["encoder.context"][0]


def _quoted(text: str) -> str:
    return f"“{shortened(text, 40)}”"


@dataclass(frozen=True)
class _OnContext:
    change: Callable[[Tensor], Tensor]

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return self.change(value) if site == "encoder.context" else value


@dataclass(frozen=True)
class BlendContext(ModelEdit, name="blend"):
    """Decode from (1 - share) * c + share * c(other). A share of 1 swaps the two."""

    other: str
    share: float = 1.0

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if not model.sites.fixed_context:
            raise InputError(f"{model.name} has no single context vector to blend.")
        _check_range("The other input's share", self.share, 0)
        other = _context_of(model, self.other)
        return _OnContext(lambda c: c.lerp(other.to(c), self.share))

    def describe(self) -> str:
        return f"context {100 * self.share:g}% from {_quoted(self.other)}"

    def place(self) -> Place:
        return Place("context")


@dataclass(frozen=True)
class ShiftContext(ModelEdit, name="shift"):
    """Decode from c + scale * (c(plus) - c(minus))."""

    plus: str
    minus: str
    scale: float = 1.0

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        if not model.sites.fixed_context:
            raise InputError(f"{model.name} has no single context vector to shift.")
        _check_range("The shift's scale", self.scale, -MOST_SHIFT, MOST_SHIFT)
        shift = self.scale * (_context_of(model, self.plus) - _context_of(model, self.minus))
        return _OnContext(lambda c: c + shift.to(c))

    def describe(self) -> str:
        scale = f"{'−' if self.scale < 0 else '+'} {abs(self.scale):g}"
        return f"context {scale} × ({_quoted(self.plus)} − {_quoted(self.minus)})"

    def place(self) -> Place:
        return Place("context")


def listed(edits: Iterable[ModelEdit]) -> list[ModelEdit]:
    found: list[ModelEdit] = list(edits) if isinstance(edits, Iterable) else [edits]
    if not all(isinstance(edit, ModelEdit) for edit in found):
        raise InputError("Edits are values such as AblateHead(0, 1) or ClampGate(...).")
    return found


def bind_all(edits: Iterable[ModelEdit], model: Model, source_tokens: int) -> list[probe.Edit]:
    return [edit.bind(model, source_tokens) for edit in listed(edits)]
