"""A trace as tables for a terminal."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer_core.analysis import effects
from explorer_core.analysis.attention import entropy, on_special_tokens
from explorer_core.decoding.edits import ModelEdit
from explorer_core.models.model import Model
from explorer_core.text.words import changed, visible
from explorer_core.trace import Array, Trace, attention, head_label


def _print_table(rows: Sequence[Mapping[str, str]]) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_steps(trace: Trace, maps: Mapping[str, Array]) -> None:
    """A row a step. Of attention and of each map [step, source], the largest entry is shown."""
    if trace.cross_attention is not None:
        maps = {"mean attention": trace.cross_attention.mean(axis=(0, 1)), **maps}
    rows = []
    for step, token in enumerate(trace.output_tokens):
        other, chance = next(pair for pair in trace.candidates[step] if pair[0] != token)
        row = {
            "step": str(step),
            "token": visible(token),
            "p": f"{np.exp(trace.log_probs[step]):.3f}",
            "best other": f"{visible(other)} ({chance:.3f})",
        }
        for name, values in maps.items():
            at = int(np.abs(values[step]).argmax())
            row[name] = f"{visible(trace.source_tokens[at])} (token {at}, {values[step, at]:z.2f})"
        rows.append(row)
    _print_table(rows)


def print_heads(model: Model, trace: Trace, edits: Sequence[ModelEdit]) -> None:
    if trace.cross_attention is None:
        print(f"\n{model.name} has no attention heads.")
        return
    weights, losses = attention(trace, "cross"), effects.ablation_losses(model, trace, edits)
    special = on_special_tokens(trace)
    rows = [
        {
            "head": head_label(*head),
            "entropy, bits": f"{entropy(weights[head]):.2f}",
            "on special tokens": f"{special[head]:.0%}",
            "loss added when off": f"{losses[head]:+z.3f}",
        }
        for head in np.ndindex(losses.shape)
    ]
    print()
    _print_table(rows)


def print_untouched(model: Model, plain: Trace, edited: Trace, edits: Sequence[ModelEdit]) -> None:
    change = effects.log_prob_change(model, plain, edits)
    lost = changed(edited.output_tokens, plain.output_tokens)
    rows = [
        {"token": visible(token), "change in log p": f"{delta:+z.3f}", "changed": "*" * mark}
        for token, delta, mark in zip(plain.output_tokens, change, lost, strict=True)
    ]
    print(f"\nUntouched: {plain.text}")
    _print_table(rows)
