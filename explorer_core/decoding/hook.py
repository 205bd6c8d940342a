"""An edit of one's own: any function, at any site."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import torch
from torch import Tensor

from explorer_core import probe
from explorer_core.decoding.edits import ModelEdit
from explorer_core.errors import InputError, expect
from explorer_core.models.model import Model
from explorer_core.models.sites import Site
from explorer_core.trace import Place


def find_site(model: Model, name: str) -> Site:
    """The site of that name. The message for an unknown one offers the nearest."""
    if site := model.sites.all.get(expect(name, str, "A site is named by text")):
        return site
    close = get_close_matches(name[:60], model.sites.all)
    offer = f" The nearest: {', '.join(close)}." if close else ""
    raise InputError(
        f"{model.name} has no site “{name[:60]}”.{offer} model.sites.all lists every one."
    )


@dataclass(frozen=True)
class Hook(ModelEdit):
    """Replace the tensor at ``site`` with ``function`` of it. It has no spelling in a link.

    The tensor has the axes of ``model.sites.all[site]``, the row first. It is a copy, so the
    function may change it in place, and then return it. While a model writes, a decoder's site
    holds one step at a time.
    """

    site: str
    function: Callable[[Tensor], Tensor]

    def bind(self, model: Model, source_tokens: int) -> probe.Edit:
        expect(self.function, Callable, "A Hook's second argument must be a function")
        if not find_site(model, self.site).editable:
            raise InputError(f"The site {self.site} can be read, but not edited.")
        return self

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        if site != self.site:
            return value
        rule = f"The hook at {site} must return a tensor"
        result = expect(self.function(value.clone()), Tensor | np.ndarray, rule)
        if isinstance(result, np.ndarray):
            result = result.copy()  # PyTorch takes no reversed view
        result = torch.as_tensor(result).to(value)
        if result.shape != value.shape:
            raise InputError(f"{rule} of shape {list(value.shape)}, not {list(result.shape)}.")
        if result.isnan().any():
            raise InputError(f"The hook at {site} returned NaN.")
        return result

    def describe(self) -> str:
        return f"hook at {self.site}"

    def place(self) -> Place:
        return Place("hook")
