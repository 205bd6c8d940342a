"""Copies of a module's tensors, and comparisons between them."""

import numpy as np
import torch
from torch import Tensor

from explorer_core.errors import InputError
from explorer_core.trace import Array


def copied(values: Tensor) -> Array:
    """Copy a tensor of any device and precision, so that the module may go on to change it."""
    return values.detach().to("cpu", torch.float32).numpy().copy()


def frozen(values: Array) -> Array:
    values = np.array(values, np.float32)
    values.flags.writeable = False
    return values


def same(one: Array, other: Array) -> bool:
    """Tell whether two arrays are equal but for rounding."""
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-5, atol=1e-6)


def check_one_example(name: str, batch: int) -> None:
    if batch != 1:
        raise InputError(
            f"{name} ran on a batch of {batch}. Record one example. If it was one, check "
            "batch_first: the module took the tokens for the batch."
        )
