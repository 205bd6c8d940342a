"""What a model declares: how it is wired, and every site at which a probe can see or edit it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from explorer_core.models.captions.cells import Gate
from explorer_core.models.cells import Cell
from explorer_core.probe import ENCODER_OUTPUT, RESIDUAL
from explorer_core.trace import Context, Norm, Positions, Score

SIDES = ("encoder", "decoder")
SUB_LAYERS = {
    "encoder": ("self_attention", "feed_forward"),
    "decoder": ("self_attention", "cross_attention", "feed_forward"),
}
_VECTORS = ("row", "time", "width")
_IN_A_HEAD = {
    "query": ("row", "head", "query", "d"),
    "key": ("row", "head", "key", "d"),
    "value": ("row", "head", "key", "d"),
    "scores": ("row", "head", "query", "key"),
    "weights": ("row", "head", "query", "key"),
    "output": ("row", "head", "query", "d"),
}


class Site(NamedTuple):
    axes: tuple[str, ...]
    editable: bool = True


class Stage(NamedTuple):
    """A place on a Transformer's residual stream: its input, or just after a sub-layer."""

    side: str
    layer: int | None = None
    name: str = "input"

    @property
    def site(self) -> str:
        place = self.name if self.layer is None else f"{self.layer}.{self.name}"
        return f"{RESIDUAL}{self.side}.{place}"

    @property
    def title(self) -> str:
        return "embedding" if self.layer is None else f"L{self.layer} {self.name.replace('_', '-')}"


@dataclass(frozen=True)
class Sites:
    """Pages ask this, never which class a model is. ``Wiring`` explains the plain fields."""

    context: Context
    # "cross", "encoder" or "decoder" -> layers, heads
    attention: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    score: Score = ""
    cell: type[Cell] | None = None
    cells: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: Mapping[str, int] = field(default_factory=dict)  # side -> units in each cell
    norm: Norm = ""
    positions: Positions = ""
    probes_positions: bool = False  # what it adds to each embedding is a site

    @property
    def gates(self) -> Mapping[str, Gate]:
        return self.cell.about.gates if self.cell else {}

    @property
    def fixed_context(self) -> bool:
        """The decoder gets one vector, at "encoder.context"."""
        return self.context != "attention"

    @property
    def additive(self) -> bool:
        return self.score == "additive"

    def stages(self, side: str) -> list[Stage]:
        """One side's residual stream in order, or nothing where the model has none."""
        if not self.norm:
            return []
        layers = range(self.attention[side][0])
        after = (Stage(side, layer, name) for layer in layers for name in SUB_LAYERS[side])
        return [Stage(side), *after]

    @cached_property
    def all(self) -> Mapping[str, Site]:
        return dict(self._declare())

    def _declare(self) -> Iterator[tuple[str, Site]]:
        in_a_cell = (*self.cell.inner_sites, *self.gates) if self.cell else ()
        for side in SIDES:
            yield f"{side}.embedding", Site(_VECTORS)
            if self.probes_positions:
                yield f"{side}.positions", Site(_VECTORS)
            for stage in self.stages(side):
                yield stage.site, Site(_VECTORS)
            for layer in range(self.attention[side][0] if self.norm else 0):
                yield f"{side}.{layer}.neurons", Site(("row", "time", "neuron"))
                yield f"{side}.{layer}.feed_forward", Site(_VECTORS)
            for cell in self.cells.get(side, ()):
                for name in in_a_cell:
                    yield f"{side}.{cell}.{name}", Site(("row", "unit"))
        for kind, (layers, _) in self.attention.items():
            for layer in range(layers):
                for name, axes in _IN_A_HEAD.items():
                    yield f"{kind}.{layer}.{name}", Site(axes)
        # Without attention the decoder never reads it, but only "encoder.context".
        yield ENCODER_OUTPUT, Site(_VECTORS, editable=not self.fixed_context)
        if self.fixed_context:
            yield "encoder.context", Site(("row", "width"))
        for layer in range(self.attention["cross"][0] if self.attention else 1):
            # A context that is only the first state has no way in at later steps.
            yield f"context.{layer}", Site(_VECTORS, editable=self.context != "first step")
