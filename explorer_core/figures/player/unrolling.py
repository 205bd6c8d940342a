"""The numbers that the unrolled network draws, chosen by the wiring that the model declared."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from explorer_core.analysis.lens import Stream
from explorer_core.figures import circuits
from explorer_core.figures.common import fixed_point
from explorer_core.trace import Array, Trace

SHOWN_UNITS = 16
FAINTEST_LINE = 0.03
MOST_LINES = {"encoder": 3, "decoder": 8, "cross": 3}  # to one query


def shown_units(count: int) -> list[int]:
    """Pick evenly spaced units, so that they are the same for every input and flatter none."""
    return np.linspace(0, count, min(count, SHOWN_UNITS), endpoint=False, dtype=int).tolist()


def _cell(trace: Trace, side: str, index: int, terms: bool) -> dict[str, Any]:
    gates = trace.encoder_gates if side == "encoder" else trace.decoder_gates
    name, count = trace.wiring.cells[side][index], gates["state"].shape[-1]
    circuit, units = circuits.CIRCUITS.get(trace.wiring.cell), shown_units(count)
    wires = circuits.on_wires(trace, side, index, units, terms)
    return {
        "name": name,
        "backward": name.startswith("backward"),
        "layer": circuits.layer_of(name),
        "input": circuits.input_label(trace, side, index),
        "size": count,
        "units": units,
        "liveliest": int(wires["state"].var(axis=0).argmax()),
        "wires": {wire: fixed_point(values) for wire, values in wires.items()},
        "openings": {
            gate: fixed_point(gates[gate][index].mean(axis=-1))
            for gate in (circuit.gates if circuit else ())
        },
    }


def _any(first_state: Mapping[str, Array]) -> bool:
    return any(values.any() for values in first_state.values())


def _is_masked(trace: Trace) -> bool:
    """Tell whether no weight went to a later token, here or in the passes of a user's loop."""
    weights = trace.decoder_attention
    if trace.observed:
        return trace.observed.masked
    return weights is None or not np.triu(weights, 1).any()


def _recurrent(trace: Trace, terms: bool) -> dict[str, Any]:
    wiring = trace.wiring
    cells = {
        side: [_cell(trace, side, index, terms) for index in range(len(names))]
        for side, names in wiring.cells.items()
    }
    read = trace.contexts if wiring.context == "attention" else trace.contexts[:1]
    if trace.observed:
        shares = [read[:, shown_units(read.shape[1])]] if read.size else []
    else:  # c is the encoder cells' states, one after another
        whole = np.split(read, len(cells["encoder"]), axis=1)
        shares = [share[:, cells["encoder"][0]["units"]] for share in whole]
    return {
        "cells": cells,
        "circuit": circuits.drawing(wiring.cell),
        "c": [fixed_point(share) for share in shares],
        "startsEmpty": {
            "encoder": not (trace.observed and _any(trace.observed.encoder_first_state)),
            "decoder": bool(trace.observed) and not _any(trace.first_state),
        },
        "cSize": trace.contexts.shape[1],
    }


def _lines(weights: Array, most: int) -> list[list[list[tuple[int, int]]]]:
    """List each layer and query's strongest keys, in the mean of [layer, head, query, key]."""
    mean = weights.mean(axis=1)
    keys = np.argsort(-mean, axis=-1, stable=True)[..., :most]
    strengths = fixed_point(np.take_along_axis(mean, keys, axis=-1))
    return [
        [
            [line for line in zip(*query, strict=True) if line[1] >= 100 * FAINTEST_LINE]
            for query in zip(*layer, strict=True)
        ]
        for layer in zip(keys.tolist(), strengths, strict=True)
    ]


def network(trace: Trace, terms: bool) -> dict[str, Any]:
    edits = [
        {"label": label, **asdict(place)}
        for label, place in zip(trace.edits, trace.edit_places, strict=False)
    ]
    common = asdict(trace.wiring) | {"edits": edits, "recorded": bool(trace.observed)}
    if trace.wiring.cell:
        return common | _recurrent(trace, terms)
    kinds = {kind: getattr(trace, f"{kind}_attention") for kind in MOST_LINES}
    lines = {
        kind: [] if weights is None else _lines(weights, MOST_LINES[kind])
        for kind, weights in kinds.items()
    }
    return common | {"lines": lines, "masked": _is_masked(trace)}


def lens(stream: Stream) -> list[list[tuple[str, float]]]:
    """List, by step and stage, the token that the model would write if it stopped there."""
    return [[guesses[0] for guesses in step] for step in zip(*stream.guesses, strict=True)]
