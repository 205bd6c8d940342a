"""The edit behind every experiment that puts other values in a run, differently in each row."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Overwrite:
    """Site -> values, and where they go: both [row, ..., time, unit], or broadcast to that."""

    sites: Mapping[str, tuple[Tensor, Tensor]]

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        if site not in self.sites:
            return value
        # A cell's sites have no time axis, since they pass once a token.
        now = at if value.ndim == 2 else slice(at, at + value.size(-2))
        values, where = (whole[..., now, :].to(value.device) for whole in self.sites[site])
        return torch.where(where, values, value) if values.numel() else value
