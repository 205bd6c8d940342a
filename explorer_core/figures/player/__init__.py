"""The player: a model unrolled over its tokens, step by step. It needs a trace and nothing else."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from explorer_core.figures.figure import CsvRow, Figure, Spec, cell_records
from explorer_core.figures.player import packing, wording
from explorer_core.trace import Trace, attention


def figure(trace: Trace, data: Spec | None = None) -> Figure:
    """Draw the player. ``data`` is the packed trace, if the caller has more to add to it."""
    about = f"{trace.model}: {trace.source} → {trace.text}"
    changes = wording.changes(trace)
    data, numbers = data or packing.pack(trace), partial(map_numbers, trace)
    return Figure("player", data, numbers, about, 520, "decoding", changes, trace.notices)


def map_numbers(trace: Trace, view: Sequence[Any] | None) -> Iterator[CsvRow]:
    """List the cells of the large map. ``view`` is a side, and its layer or its head's number."""
    side, index = view or ("decoder", -1)
    rows = trace.source_tokens if side == "encoder" else trace.output_tokens
    if side == "encoder" and trace.wiring.cell:
        name, values = "state", trace.encoder_gates["state"][-1]
    elif side == "encoder":
        name, values = "weight", attention(trace, "encoder")[index].mean(axis=0)
    elif trace.cross_attention is None:
        name, values = packing.carrier(trace)
    else:
        each = trace.cross_attention.reshape(-1, *trace.cross_attention.shape[2:])
        name, values = "weight", each[index] if 0 <= index < len(each) else each.mean(axis=0)
    units = [f"unit {unit}" for unit in range(values.shape[1])]
    return cell_records(rows, trace.source_tokens if name == "weight" else units, {name: values})
