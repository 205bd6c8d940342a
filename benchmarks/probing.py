"""t5-small over a data set: ``activations`` against transformers, and ``align`` against a loop.

Times are the processor's, so other work on the machine counts for little. Hansards is read from
the folder that DATA names, or from data/.
"""

import os
import warnings
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import torch
import transformers

import explorer_core as ex
from benchmarks.measuring import heading, report, sentences
from explorer_core.catalog.hub import store
from explorer_core.models.model import Model
from explorer_core.tasks.pretrained import T5_PREFIX
from explorer_core.text.links import error_rate
from explorer_core.trace import head_label
from explorer_core.training.alignment import hansards

TEXTS, BATCH = 64, 32


def _seconds(rounds: int, *calls: Callable[[], object]) -> list[float]:
    """Each call's median processor time. They take turns."""

    def timed(call: Callable[[], object]) -> float:
        began = process_time()
        call()
        return process_time() - began

    times = [[timed(call) for call in calls] for _ in range(rounds)]
    return [median(some) for some in zip(*times, strict=True)]


def _activations(model: Model) -> None:
    folder = store.on_disk(store.T5)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    module = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    texts = [T5_PREFIX + text for text in islice(sentences(0), TEXTS)]
    targets = ex.translate(model, texts)

    @torch.inference_mode()
    def plain(part: Any, forced: Sequence[str] = ()) -> None:
        for first in range(0, TEXTS, BATCH):
            some, labels = texts[first : first + BATCH], forced[first : first + BATCH] or None
            part(**tokenizer(some, text_target=labels, padding=True, return_tensors="pt"))

    heading(f"activations, on {TEXTS} sentences of 20 words")
    encoder, whole, output, early, last = _seconds(
        3,
        lambda: plain(module.get_encoder()),
        lambda: plain(module, targets),
        lambda: ex.activations(model, texts, ["encoder.output"]),
        lambda: ex.activations(model, texts, ["encoder.1.neurons"]),
        lambda: ex.activations(model, texts, ["encoder.output", "decoder.5.neurons"], targets),
    )
    report(f"transformers' encoder, in batches of {BATCH}", encoder, "s")
    report("  encoder.output, against that", output / encoder, "×", 1.2)
    report("  encoder.1.neurons, against that", early / encoder, "×")
    report("transformers' whole pass, with targets", whole, "s")
    report("  encoder.output and decoder.5.neurons, against that", last / whole, "×", 1.2)


def _align(model: Model, folder: Path) -> None:
    test = hansards(folder)[1::2]
    pairs = [(one.english, one.french) for one in test]
    found = ex.align(model, pairs, task_prefix=T5_PREFIX)
    assert found.head
    heading(f"align, on Hansards' {len(pairs)} test pairs")
    rate = error_rate([one.gold for one in test], found)
    report(f"error rate of the stored head, {head_label(*found.head)}", rate, "%", 29)
    loop, ours = _seconds(
        1,
        lambda: all(ex.decode(model, T5_PREFIX + x, target=y) for x, y in pairs),
        lambda: ex.align(model, pairs, task_prefix=T5_PREFIX),
    )
    report("a loop over decode(target=…)", loop, "s")
    report("  align, against that", ours / loop, "×", 0.25)


def main() -> None:
    model = ex.load(store.T5)
    with warnings.catch_warnings(action="ignore"):
        _activations(model)
        _align(model, Path(os.environ.get("DATA", "data")))
