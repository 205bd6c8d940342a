"""A network of the sizes that a config.json states, if its stored weights bear them out."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from explorer_core.models.base import Trainable


class _NoLargerThan(TorchFunctionMode):
    """Stops a network that outgrows ``count`` numbers, before it has touched that memory.

    Layers begin as ``torch.empty``, which only reserves addresses. Building on the meta device
    would do too, but PyTorch then spends seconds on importing its compiler.
    """

    def __init__(self, count: int) -> None:
        super().__init__()
        self._room = count

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is torch.empty:
            self._room -= result.numel()
            if self._room < 0:
                raise ValueError("its sizes are larger than the weights in model.safetensors")
        return result


def build_for(
    architecture: type[Trainable], sizes: Mapping[str, Any], weights: Mapping[str, Tensor]
) -> Trainable:
    """With those weights loaded. A mismatch raises ``ValueError``."""
    for name, size in sizes.items():
        if type(size) is not int or size < 1:
            raise ValueError(f"{name} is {size!r}, not a whole number above 0")
    if sizes["width"] % sizes.get("heads", 1):
        raise ValueError(f"{sizes['heads']} heads cannot share a width of {sizes['width']}")
    with _NoLargerThan(sum(tensor.numel() for tensor in weights.values())):
        network = architecture(architecture.Sizes(**sizes))
    wanted = {name: list(tensor.shape) for name, tensor in network.state_dict().items()}
    stored = {name: list(tensor.shape) for name, tensor in weights.items()}
    for name in wanted | stored:
        if wanted.get(name) != stored.get(name):
            raise ValueError(
                f"by its sizes {name} is {wanted.get(name, 'absent')}, but in model.safetensors "
                f"it is {stored.get(name, 'absent')}"
            )
    network.load_state_dict(weights)
    return network


def store_by_column(layers: Iterable[nn.Linear | nn.Embedding]) -> None:
    """The same numbers. A large matrix then multiplies one token's vector about a third faster."""
    for layer in layers:
        layer.weight = nn.Parameter(layer.weight.T.contiguous().T, requires_grad=False)
