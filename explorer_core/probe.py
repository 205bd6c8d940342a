"""Named sites inside a model: record them, edit them.

A model calls ``value = probe(site, value, at)`` wherever a value is worth seeing, and lists every
such site in its ``Sites``. ``at`` is the position of the first token that the value belongs to.

    encoder.forward.update            [row, unit]               SIDE.CELL.NAME, once a token
    cross.0.weights                   [row, head, query, key]   KIND.LAYER.NAME
    decoder.0.neurons             [row, time, neuron]       a feed-forward layer's activations
    context.0                         [row, time, width]        what the decoder read of the source
    residual.decoder.0.feed_forward   [row, time, width]        the stream after that sub-layer
"""

from collections.abc import Callable, Iterable
from typing import Protocol

import torch
from torch import Tensor

from explorer_core.cooperative import checkpoint
from explorer_core.errors import InputError

RESIDUAL = "residual."
ENCODER_OUTPUT = "encoder.output"


def is_traced(site: str) -> bool:
    """Whether a trace holds this site. The others are recorded only when ``only`` names them."""
    return not (
        site == ENCODER_OUTPUT
        or site.startswith(RESIDUAL)
        or site.endswith((".neurons", ".feed_forward"))
    )


class Edit(Protocol):
    """A frozen value that changes what passes through a site."""

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        """The edited value, or ``value`` itself at any other site. Never in place."""


class Probe:
    """Edits, then records if asked to. One probe serves one call, so models keep no state."""

    def __init__(
        self, edits: Iterable[Edit] = (), record: bool = False, only: str | tuple[str, ...] = ()
    ) -> None:
        self.edits = tuple(edits)
        self.record = record
        self.only = only  # record just the sites that start with this
        self.seen: dict[str, dict[int, Tensor]] = {}

    def __call__(self, site: str, value: Tensor, at: int = 0) -> Tensor:
        checkpoint()  # every pass of every model comes here, so any of them can be cancelled
        for edit in self.edits:
            value = edit.apply(site, value, at)
        if self.record and self.wants(site):
            self.seen.setdefault(site, {})[at] = value.cpu()
        return value

    def wants(self, site: str) -> bool:
        return site.startswith(self.only) if self.only else is_traced(site)

    @property
    def idle(self) -> bool:
        return not (self.edits or self.record)

    def under(self, prefix: str, at: int) -> Callable[[str, Tensor], Tensor]:
        """This probe for the sites PREFIX.NAME at one position: ``see(name, value)``."""
        return lambda name, value: self(f"{prefix}.{name}", value, at)

    def read_only(self, site: str, value: Tensor, at: int) -> None:
        """For a value that the model goes on without, so that an edit would be lost."""
        if self(site, value, at) is not value:
            raise InputError(f"The site {site} can be read, but not edited.")

    def whole(self, site: str) -> Tensor:
        """All that one pass recorded at ``site``, in order. [row, unit] gains a time axis."""
        values = [value for _, value in sorted(self.seen[site].items())]
        if values[0].ndim == 2:
            return torch.stack(values, dim=1)
        return torch.cat(values, dim=-2) if len(values) > 1 else values[0]


PASS_THROUGH = Probe()
