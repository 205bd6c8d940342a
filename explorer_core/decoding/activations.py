"""Any sites' values along many texts, in batches that stop at the last site asked for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch
from torch import Tensor

from explorer_core.decoding.generation import similar_lengths
from explorer_core.decoding.scoring import Ids
from explorer_core.models.base import Network, pad, shifted_right
from explorer_core.models.sites import Sites
from explorer_core.probe import RESIDUAL, Edit, Probe
from explorer_core.trace import Array


def in_encoder(site: str) -> bool:
    """Whether the source alone decides its value."""
    return site.removeprefix(RESIDUAL).startswith("encoder.")


class _AllSeen(Exception):
    """Ends a pass that has nothing more to give."""


class _Collector(Probe):
    """Records exactly these sites. With ``stops``, it ends the pass at the last of them."""

    def __init__(self, sites: Sequence[str], edits: Sequence[Edit], stops: bool) -> None:
        super().__init__(edits, record=True)
        self._wanted, self._stops = frozenset(sites), stops

    def wants(self, site: str) -> bool:
        return site in self._wanted

    def __call__(self, site: str, value: Tensor, at: int = 0) -> Tensor:
        value = super().__call__(site, value, at)
        if self._stops and len(self.seen) == len(self._wanted):
            raise _AllSeen
        return value


def _unpadded(sites: Sites, site: str, values: Array, read: int, written: int) -> Array:
    """One row's ``values``, cut to a source of ``read`` tokens and a target of ``written``."""
    axes = sites.all[site].axes[1:]
    if axes == ("width",):  # a fixed context, which has been given a time axis of one
        return values[0].copy()
    own = read if in_encoder(site) else written
    sizes = {"time": own, "query": own, "key": read if site.startswith("cross.") else own}
    axes = ("time", "unit") if axes == ("unit",) else axes  # a cell's, gathered token by token
    return values[tuple(slice(sizes.get(axis)) for axis in axes)].copy()


@torch.inference_mode()
def _batch(
    network: Network,
    sources: Sequence[Ids],
    targets: Sequence[Ids],
    sites: Sequence[str],
    edits: Sequence[Edit],
) -> dict[str, Array]:
    """Site -> its padded values [row, ...]."""
    # A recurrent model passes each site once a token, so it cannot stop at the first sight of it.
    probe = _Collector(sites, edits, stops=not network.sites.cell)
    with suppress(_AllSeen):
        state = network.start(pad(sources), probe)
        if not all(map(in_encoder, sites)):
            network.step(state, shifted_right(pad(targets)), probe)
    return {site: probe.whole(site).numpy() for site in sites}


def each_row(
    network: Network,
    sources: Sequence[Ids],
    targets: Sequence[Ids] | None,
    sites: Sequence[str],
    edits: Sequence[Edit] = (),
) -> Iterator[tuple[int, dict[str, Array]]]:
    """Each source's index and its values by site, shortest first. One batch is held at a time.

    ``targets`` are forced on the decoder, and may be None if every site is in the encoder.
    """
    targets = targets or [()] * len(sources)
    lengths = [len(source) + len(target) for source, target in zip(sources, targets, strict=True)]
    # The network's own limit is set by its logits, which these passes never reach.
    for batch in similar_lengths(Network.batch_tokens, lengths):
        some = [sources[index] for index in batch], [targets[index] for index in batch]
        found = _batch(network, *some, sites, edits)
        for row, index in enumerate(batch):
            sizes = len(sources[index]), len(targets[index])
            yield index, {s: _unpadded(network.sites, s, found[s][row], *sizes) for s in sites}
