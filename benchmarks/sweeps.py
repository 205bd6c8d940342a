"""Patching every head: one batched sweep against a plain loop of hooks, a head at a time."""

from functools import partial
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import torch
import transformers

import explorer_core as ex
from benchmarks.measuring import TWENTY_WORDS, by_turns, report
from explorer_core.catalog.hub import store
from explorer_core.tasks.pretrained import T5_PREFIX
from explorer_core.trace import Array

PAIR = f"{T5_PREFIX}The singer lost her keys.", f"{T5_PREFIX}The singer lost his keys."
CONTRAST = "La", "Le"
OUR_PAIRS = {
    "date-transformer": ("25 November 2026", "25 December 2026"),
    "en-fr-transformer": (TWENTY_WORDS.replace("sister", "brother"), TWENTY_WORDS),
}


def _projections(module: Any) -> dict[str, list[Any]]:
    """Each attention's last linear layer, whose input is its heads side by side."""
    encoder, decoder = module.encoder.block, module.decoder.block
    return {
        "encoder": [block.layer[0].SelfAttention.o for block in encoder],
        "decoder": [block.layer[0].SelfAttention.o for block in decoder],
        "cross": [block.layer[1].EncDecAttention.o for block in decoder],
    }


@torch.inference_mode()
def head_by_head(module: Any, tokenizer: Any) -> dict[str, Array]:
    """The donor runs once, and the receiver once for each head, up to the first output token."""
    donor, receiver = (tokenizer(text, return_tensors="pt").input_ids for text in PAIR)
    first, second = (tokenizer(word).input_ids[0] for word in CONTRAST)
    start, width = torch.tensor([[module.config.decoder_start_token_id]]), module.config.d_kv
    projections, kept = _projections(module), {}

    def margin(source: torch.Tensor) -> float:
        logits = module(source, decoder_input_ids=start, use_cache=False).logits[0, -1]
        return float(logits[first] - logits[second])

    def keep(layer: Any, inputs: Any) -> None:
        kept[layer] = inputs[0]

    def patch(head: int, layer: Any, inputs: Any) -> Any:
        value, columns = inputs[0].clone(), slice(head * width, (head + 1) * width)
        value[..., columns] = kept[layer][..., columns]
        return value

    hooks = [one.register_forward_pre_hook(keep) for some in projections.values() for one in some]
    wanted = margin(donor)
    for hook in hooks:
        hook.remove()
    own, maps = margin(receiver), {}
    for kind, layers in projections.items():
        maps[kind] = np.zeros((len(layers), module.config.num_heads))
        for layer, head in np.ndindex(maps[kind].shape):
            with layers[layer].register_forward_pre_hook(partial(patch, head)):
                maps[kind][layer, head] = (margin(receiver) - own) / (wanted - own)
    return maps


def _long_pair(model: Any) -> None:
    """Each report is a chance to cancel. It comes between batches, so memory is read there too."""
    text, process = T5_PREFIX + " ".join([TWENTY_WORDS] * 3), psutil.Process()
    before, reports = process.memory_info().rss, []

    def note(_: float) -> None:
        reports.append((perf_counter(), process.memory_info().rss))

    ex.sweep(model, [(text.replace("sister", "brother"), text)], ("Mon", "Ma"), progress=note)
    times, sizes = zip(*reports, strict=True)
    report("60 words: longest wait to cancel", max(b - a for a, b in pairwise(times)), "s")
    report("60 words: memory added, between batches", (max(sizes) - before) / 1e6, "MB")


def main() -> None:
    for name, pair in OUR_PAIRS.items():
        (took,) = by_turns(5, partial(ex.sweep, ex.load(name), [pair], positions=True))
        report(f"{name}: every head and position", took, "ms", 1000)
    model, folder = ex.load(store.T5), store.on_disk(store.T5)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    module = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    ours, theirs = dict[str, Array](), dict[str, Array]()
    swept, looped = by_turns(
        2,
        lambda: ours.update(ex.sweep(model, [PAIR], CONTRAST)),
        lambda: theirs.update(head_by_head(module, tokenizer)),
    )
    report("t5-small's 144 heads in a loop", looped, "ms")
    report("t5-small's 144 heads in one sweep", swept, "ms", looped / 3)
    apart = max(float(np.abs(ours[kind] - theirs[kind]).max()) for kind in theirs)
    report("the largest difference between their shares", 100 * apart, "%", 0.1)
    _long_pair(model)
