"""The attention function and the hooks that let a probe into transformers' own modules.

One module serves every thread, so the probe travels in a ``ContextVar``.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

from explorer_core.catalog.hub.families import Layout
from explorer_core.models.sites import SUB_LAYERS, Stage
from explorer_core.probe import PASS_THROUGH, Probe

PROBED = "seq2seq_explorer"
# The probe, the side that is running, and the position of the first token that it is reading.
_call: ContextVar[tuple[Probe, str, int]] = ContextVar("call", default=(PASS_THROUGH, "", 0))


@contextmanager
def probing(probe: Probe, side: str, position: int) -> Iterator[None]:
    token = _call.set((probe, side, position))
    try:
        yield
    finally:
        _call.reset(token)


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    scaling: float,
    position_bias: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    """[row, head, time, d] -> [row, query, head, d], and the weights [row, head, query, key]."""
    probe, _side, at = _call.get()
    see = probe.under(module.site, at)
    scores = see("query", query) @ key.mT
    if scaling != 1:
        scores = scores * scaling
    if position_bias is not None:
        scores = scores + position_bias
    scores = see("scores", scores)
    weights = see("weights", (scores if mask is None else scores + mask).softmax(dim=-1))
    return see("output", weights @ value).transpose(1, 2), weights


def _embedded(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
    probe, side, at = _call.get()  # the two sides may share this table
    return probe(f"{side}.embedding", output, at)


def _leaving(site: str, module: nn.Module, inputs: Any, output: Any) -> Any:
    """T5's sub-layers return their bias and their weights too."""
    probe, _, at = _call.get()
    if isinstance(output, tuple):
        return probe(site, output[0], at), *output[1:]
    return probe(site, output, at)


def _entering(site: str, module: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    probe, _, at = _call.get()
    return probe(site, inputs[0], at), *inputs[1:]


def _entering_norm(site: str, module: nn.Module, inputs: tuple[Any, ...]) -> None:
    """The layer holds this very tensor as its residual, so an edit is written into it."""
    probe, _, at = _call.get()
    if probe.edits:
        inputs[0].copy_(probe(site, inputs[0].clone(), at))
    else:
        probe(site, inputs[0], at)


def _by_head(site: str, heads: int, module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
    """Keys and values are probed as they are made, so that the cache holds the edited ones."""
    probe, _, at = _call.get()
    if probe.idle:
        return output
    split = output.unflatten(-1, (heads, -1)).transpose(1, 2)
    return probe(site, split, at).transpose(1, 2).flatten(2)


def _name_attention(attention: Any, kind: str, layer: int, heads: int, layout: Layout) -> None:
    attention.site = f"{kind}.{layer}"
    for name, projection in (("key", layout.key), ("value", layout.value)):
        hook = partial(_by_head, f"{attention.site}.{name}", heads)
        attention.get_submodule(projection).register_forward_hook(hook)
    if kind == "cross":
        hook = partial(_leaving, f"context.{layer}")
        attention.get_submodule(layout.output).register_forward_hook(hook)


def _name_layer(layer: Any, side: str, index: int, heads: int, layout: Layout) -> None:
    _name_attention(layer.get_submodule(layout.self_attention), side, index, heads, layout)
    if side == "decoder":
        _name_attention(layer.get_submodule(layout.cross_attention), "cross", index, heads, layout)
    after_neurons = layer.get_submodule(layout.after_neurons[side])
    after_neurons.register_forward_pre_hook(partial(_entering, f"{side}.{index}.neurons"))
    after_neurons.register_forward_hook(partial(_leaving, f"{side}.{index}.feed_forward"))
    for name, tap in zip(SUB_LAYERS[side], layout.stream_after[side], strict=True):
        part, site = layer.get_submodule(tap.module), Stage(side, index, name).site
        if tap.is_input:
            part.register_forward_pre_hook(partial(_entering_norm, site))
        else:
            part.register_forward_hook(partial(_leaving, site))


def name_sites(module: Any, layout: Layout) -> None:
    """Once, on loading: name each attention, and hook the sites that lie outside ``_attend``."""
    stacks = {"encoder": module.get_encoder(), "decoder": module.get_decoder()}
    for table in {stack.embed_tokens for stack in stacks.values()}:
        table.register_forward_hook(_embedded)
    for side, stack in stacks.items():
        layers = stack.get_submodule(layout.layers)
        _, heads = layout.shape(module.config, side)
        layers[0].register_forward_pre_hook(partial(_entering, Stage(side).site))
        for index, layer in enumerate(layers):
            _name_layer(layer, side, index, heads, layout)


AttentionInterface.register(PROBED, _attend)
AttentionMaskInterface.register(PROBED, eager_mask)
