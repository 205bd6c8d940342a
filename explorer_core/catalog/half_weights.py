"""A quicker way to multiply by weights that were stored in half precision.

A step of a small model is bound by reading its weights. FBGEMM reads them at half the size, and
still multiplies and adds in single precision, so the numbers are the same but for their rounding.
It gains most on the few rows of a batch of visitors.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from explorer_core.models.base import Trainable

FEWEST_PARAMETERS = 2_000_000  # a smaller model stays in the processor's cache as it is
Product = Callable[[Tensor], Tensor]


def _quicker(usual: Product, weight: Tensor, bias: Tensor | None) -> Product:
    operators: Any = torch.ops.quantized

    @cache  # on first use, so that a server starts sooner
    def packed() -> object:
        is_exact = torch.equal(weight.half().float(), weight)
        return operators.linear_prepack_fp16(weight, bias) if is_exact else None

    def product(x: Tensor) -> Tensor:
        if x.requires_grad or packed() is None:  # the quicker way has no gradient
            return usual(x)
        result: Tensor = operators.linear_dynamic_fp16(x, packed())
        return result

    return product


def pack(network: Trainable) -> None:
    """Only for a network that will never be changed or copied, since it keeps its own weights."""
    on_x86 = torch.backends.quantized.engine in ("x86", "fbgemm")
    has_kernel = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if not (on_x86 and has_kernel) or network.parameter_count() < FEWEST_PARAMETERS:
        return
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            vars(layer)["forward"] = _quicker(layer.forward, layer.weight, layer.bias)
    table = network.embedding.weight
    vars(network)["logits"] = _quicker(network.logits, table, network.output_bias)
