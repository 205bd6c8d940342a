"""The attention function that lets a probe into transformers' own modules.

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

from explorer_core.probe import PASS_THROUGH, Probe

PROBED = "seq2seq_explorer"
ENCODING = -1
# The probe, and the position of the first token that the decoder is reading.
_call: ContextVar[tuple[Probe, int]] = ContextVar("call", default=(PASS_THROUGH, 0))


@contextmanager
def probing(probe: Probe, position: int) -> Iterator[None]:
    token = _call.set((probe, position))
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
    (probe, position), site = _call.get(), module.site
    at = max(position, 0)
    # Keys and values come from the cache, all of them at every step. Record each just once.
    if probe.record and (not at or site.startswith("decoder")):
        probe(f"{site}.key", key[:, :, at:].clone(), at)
        probe(f"{site}.value", value[:, :, at:].clone(), at)
    scores = probe(f"{site}.query", query, at) @ key.mT
    if scaling != 1:
        scores = scores * scaling
    if position_bias is not None:
        scores = scores + position_bias
    scores = probe(f"{site}.scores", scores, at)
    weights = (scores if mask is None else scores + mask).softmax(dim=-1)
    weights = probe(f"{site}.weights", weights, at)
    return probe(f"{site}.output", weights @ value, at).transpose(1, 2), weights


def _embedded(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
    probe, position = _call.get()  # the decoder may share this table
    return probe("encoder.embedding", output) if position == ENCODING else output


def _read_from_source(site: str, module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
    probe, position = _call.get()
    return probe(site, output, position)


def name_sites(module: Any) -> None:
    """Once, on loading: name each attention, and hook the two sites that lie outside them."""
    encoder, decoder = module.get_encoder(), module.get_decoder()
    encoder.embed_tokens.register_forward_hook(_embedded)
    is_t5 = hasattr(encoder, "block")
    for index, layer in enumerate(encoder.block if is_t5 else encoder.layers):
        (layer.layer[0].SelfAttention if is_t5 else layer.self_attn).site = f"encoder.{index}"
    for index, layer in enumerate(decoder.block if is_t5 else decoder.layers):
        own = layer.layer[0].SelfAttention if is_t5 else layer.self_attn
        cross = layer.layer[1].EncDecAttention if is_t5 else layer.encoder_attn
        own.site, cross.site = f"decoder.{index}", f"cross.{index}"
        projection = cross.o if is_t5 else cross.out_proj
        projection.register_forward_hook(partial(_read_from_source, f"context.{index}"))


AttentionInterface.register(PROBED, _attend)
AttentionMaskInterface.register(PROBED, eager_mask)
