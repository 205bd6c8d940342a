"""The weights of one call of an attention module, whether PyTorch's or hand-written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from explorer_core.errors import InputError
from explorer_core.recording.arrays import check_one_example, copied
from explorer_core.trace import Array

SUM_TOLERANCE = 0.01  # half precision misses 1 by a few thousandths
_HIDDEN = -1e4  # an additive mask's value at or below which a key is out of sight


@dataclass(frozen=True)
class AttentionCall:
    weights: Array  # [head, query, key]
    totals: Array  # [head, query]: each row's sum, with any keys that the module adds itself
    one_input: bool  # its queries and its keys came from the same vectors
    output: Array | None = None  # [query, width]
    padding: tuple[int, ...] = ()  # the keys that it was told are padding
    reads_memory: bool = False  # its one input was what the layer around it was given to look at


def is_stock(module: nn.Module) -> bool:
    return type(module).forward is nn.MultiheadAttention.forward


def is_mask(values: Tensor) -> bool:
    return bool(((values == 0) | (values == 1) | (values <= _HIDDEN)).all())


def vectors_among(values: Sequence[Any]) -> list[Tensor]:
    """Pick the distinct tensors that hold vectors, as opposed to token ids or masks."""
    found: list[Tensor] = []
    for value in values:
        if not isinstance(value, Tensor) or value.is_nested or not value.is_floating_point():
            continue
        if value.ndim and not is_mask(value) and not any(equal(value, one) for one in found):
            found.append(value)
    return found


def equal(one: Tensor, other: Tensor) -> bool:
    return one is other or (one.device == other.device and torch.equal(one, other))


def of_stock(name: str, module: nn.MultiheadAttention, given: Mapping[str, Any]) -> AttentionCall:
    """Compute each head's weights beside the module's own call, which often skips them.

    ``given`` holds that call's arguments by name. Dropout is left out, so no random number is used.
    """
    query, key, value = (_time_first(module, given[part]) for part in ("query", "key", "value"))
    check_one_example(name, query.size(1))
    padding, mask = given["key_padding_mask"], given["attn_mask"]
    if given["is_causal"] and padding is None and not given["need_weights"]:
        # PyTorch then trusts the hint, and never reads the mask.
        mask = torch.ones(len(query), len(key), dtype=torch.bool, device=query.device).triu(1)
    padding, mask = _additive(padding, query), _additive(mask, query)
    output, weights = nn.functional.multi_head_attention_forward(
        query,
        key,
        value,
        module.embed_dim,
        module.num_heads,
        module.in_proj_weight,
        module.in_proj_bias,
        module.bias_k,
        module.bias_v,
        module.add_zero_attn,
        0.0,
        module.out_proj.weight,
        module.out_proj.bias,
        training=False,
        key_padding_mask=None if padding is None else padding.reshape(1, -1),
        attn_mask=mask,
        use_separate_proj_weight=module.in_proj_weight is None,
        q_proj_weight=module.q_proj_weight,
        k_proj_weight=module.k_proj_weight,
        v_proj_weight=module.v_proj_weight,
        average_attn_weights=False,
    )
    assert weights is not None
    hidden = [] if padding is None else (padding.flatten() <= _HIDDEN).nonzero().flatten().tolist()
    return AttentionCall(
        weights=copied(weights[0, :, :, : len(key)]),
        totals=copied(weights[0].sum(dim=-1)),
        one_input=equal(query, key),
        output=copied(output[:, 0]),
        padding=tuple(hidden),
    )


def _time_first(module: nn.MultiheadAttention, values: Tensor) -> Tensor:
    """Bring any layout that the module takes to [time, batch, width]."""
    if values.is_nested:  # nn.TransformerEncoder strips the padding in this way
        values = torch.nested.to_padded_tensor(values, 0.0)
    if values.ndim == 2:
        return values[:, None]
    return values.transpose(0, 1) if module.batch_first else values


def _additive(mask: Tensor | None, like: Tensor) -> Tensor | None:
    if mask is None or mask.is_floating_point():
        return mask
    return torch.zeros_like(mask, dtype=like.dtype).masked_fill(mask, -torch.inf)


def of_hand_written(name: str, module: nn.Module, output: Any, one_input: bool) -> AttentionCall:
    """Find the weights among what a module returned, or else among what it keeps as attributes."""
    returned = _floats(output if isinstance(output, tuple | list) else [output])
    kept = _floats(list(vars(module).values()))
    possible = [one for one in (*reversed(returned), *kept) if not (one < 0).any()]
    # A model that forgot its softmax returns scores, which are to be named as such.
    possible = sorted(possible, key=lambda one: not _sums_to_one(one)) or returned[1:2]
    if not possible:
        raise InputError(
            f"{name} gave no attention weights. Have it return them, as in `return output, "
            "weights`, or keep them, as in `self.weights = weights`."
        )
    call = of_weights(name, possible[0], one_input)
    others = [one for one in returned if one is not possible[0]]
    queries = call.weights.shape[1]
    # Beside a decoder's weights come its logits and its state, which are no context.
    if len(returned) != 2 or len(others) != 1 or _has_cells(module):
        return call
    if others[0].numel() != queries * others[0].size(-1):
        return call
    context = copied(others[0].reshape(queries, -1))
    return AttentionCall(call.weights, call.totals, one_input, context)


def of_weights(name: str, weights: Tensor, one_input: bool = False) -> AttentionCall:
    """Read weights [1, head, query, key], with any of the first three left out, or one column."""
    values = copied(weights)
    if not 1 <= values.ndim <= 4 or not values.size:
        raise InputError(f"The weights of {name} are {list(values.shape)}, not [head, query, key].")
    if values.ndim == 4:
        check_one_example(name, len(values))
    elif values.size == max(values.shape) and not (one_input and values.shape[1:] == (1, 1)):
        values = values.reshape(-1)
    values = values.reshape((1, 1, 1, *values.shape)[-3:])
    return AttentionCall(values, values.sum(axis=-1), one_input)


def _floats(values: Sequence[Any]) -> list[Tensor]:
    return [one for one in values if isinstance(one, Tensor) and one.is_floating_point()]


def _sums_to_one(values: Tensor) -> bool:
    sums = (copied(values.sum(dim=axis)) for axis in range(values.ndim))
    return any(np.allclose(some, 1, atol=SUM_TOLERANCE) for some in sums)


def _has_cells(module: nn.Module) -> bool:
    return any(isinstance(part, nn.RNNBase | nn.RNNCellBase) for part in module.modules())
