"""A trace as tables for a terminal."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer_core.analysis import effects, lens
from explorer_core.analysis.attention import entropy, on_special_tokens
from explorer_core.analysis.findings import discovery
from explorer_core.decoding.edits import ModelEdit
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent
from explorer_core.text.words import changed, visible
from explorer_core.trace import Array, Trace, attention, head_label


def print_table(rows: Sequence[Mapping[str, str]]) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _largest(trace: Trace, name: str, values: Array) -> str:
    if not values.ndim:
        return percent(float(values))
    tokens = trace.output_tokens if name == "output_so_far" else trace.source_tokens
    at = int(np.abs(values).argmax())
    return f"{visible(tokens[at])} (token {at}, {values[at]:z.2f})" if values.any() else "none"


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
            row[name] = _largest(trace, name, values[step])
        rows.append(row)
    print_table(rows)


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
            "on special tokens": percent(float(special[head])),
            "loss added when off": f"{losses[head]:+z.3f}",
        }
        for head in np.ndindex(losses.shape)
    ]
    print()
    print_table(rows)


def print_untouched(model: Model, plain: Trace, edited: Trace, edits: Sequence[ModelEdit]) -> None:
    change = effects.log_prob_change(model, plain, edits)
    lost = changed(edited.output_tokens, plain.output_tokens)
    rows = [
        {"token": visible(token), "change in log p": f"{delta:+z.3f}", "changed": "*" * mark}
        for token, delta, mark in zip(plain.output_tokens, change, lost, strict=True)
    ]
    print(f"\nUntouched: {plain.text}")
    print_table(rows)


def print_lens(model: Model, trace: Trace, edits: Sequence[ModelEdit]) -> None:
    stream = lens.logit_lens(model, trace, edits)
    stages = list(zip(stream.stages, stream.guesses, strict=True))
    print()
    print_table([
        {"token": visible(token)} | {stage.title: visible(at[step][0][0]) for stage, at in stages}
        for step, token in enumerate(trace.output_tokens)
    ])  # fmt: skip


def print_read_outs(model: Model, trace: Trace) -> None:
    if not (model.sites.cell and (fields := discovery.findings(model).read(trace))):
        raise InputError(f"{model.name} has no read-outs. Recurrent date models have them.")
    rows = [{"after reading": visible(token)} for token in trace.source_tokens]
    for field, by_token in fields.items():
        for row, guesses in zip(rows, by_token, strict=True):
            chance = percent(float(np.prod([guess.chance for guess in guesses])))
            row[field] = f"{''.join(guess.text for guess in guesses)} ({chance})"
    print()
    print_table(rows)
