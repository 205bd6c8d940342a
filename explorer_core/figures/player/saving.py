"""A trace as a file: versioned JSON that opens again, or HTML that plays."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.catalog.loading import read_json, reading, replace_file
from explorer_core.errors import InputError
from explorer_core.figures.player import figure
from explorer_core.figures.player.saved_setup import read_places, read_wiring
from explorer_core.trace import Array, Trace

FORMAT_VERSION = 1


def as_json(trace: Trace, extra: Mapping[str, Array] | None = None) -> str:
    public = {f.name: getattr(trace, f.name) for f in fields(trace) if f.name[0] != "_"}
    content = {"format_version": FORMAT_VERSION, **public, **(extra or {})}
    return json.dumps(content, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) else value.tolist()  # type: ignore[arg-type]


def save_trace(trace: Trace, path: str | os.PathLike[str]) -> None:
    """Save a ``.json`` file, which ``load_trace`` opens, or an ``.html`` file, which plays."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".json", ".html"):
        raise InputError(f"Name the file .json or .html, not {path.name}.")
    replace_file(path, as_json(trace) if path.suffix.lower() == ".json" else figure(trace).html())


def load_trace(path: str | os.PathLike[str]) -> Trace:
    """Open a JSON trace from ``save_trace``, the app or ``trace --json``. It needs no model."""
    with reading(Path(path).expanduser()) as file:
        return _from_json(read_json(file, FORMAT_VERSION))


def _array(name: str, values: Any, *shape: int | None) -> Array:
    """Read a read-only array of ``shape``, in which None allows any size."""
    array = np.array(values, np.float32)
    sizes = zip(array.shape, shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (size, None) for size, wanted in sizes):
        raise ValueError(f"{name} does not match the tokens")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds something that is not a number")
    array.flags.writeable = False
    return array


def _from_json(content: dict[str, Any]) -> Trace:
    for name in ("source", "text", "model"):
        if not isinstance(content[name], str):
            raise ValueError(f"{name} is not text")
    source, output = (list(map(str, content[f"{side}_tokens"])) for side in ("source", "output"))
    read, written = len(source), len(output)
    if len(content["candidates"]) != written:
        raise ValueError("candidates does not match the tokens")

    def weights(name: str, queries: int, keys: int) -> Array | None:
        values = content[name]
        return None if values is None else _array(name, values, None, None, queries, keys)

    def gates(name: str, time: int) -> dict[str, Array]:
        return {gate: _array(name, all_, None, time, None) for gate, all_ in content[name].items()}

    return Trace(
        source=content["source"],
        text=content["text"],
        source_tokens=source,
        output_tokens=output,
        log_probs=_array("log_probs", content["log_probs"], written),
        candidates=[tuple((str(t), float(p)) for t, p in some) for some in content["candidates"]],
        contexts=_array("contexts", content["contexts"], written, None),
        cross_attention=weights("cross_attention", written, read),
        encoder_attention=weights("encoder_attention", read, read),
        decoder_attention=weights("decoder_attention", written, written),
        encoder_gates=gates("encoder_gates", read),
        decoder_gates=gates("decoder_gates", written),
        notices=list(map(str, content["notices"])),
        model=content["model"],
        overruled={int(step): str(name) for step, name in content.get("overruled", {}).items()},
        edits=list(map(str, content.get("edits", ()))),
        wiring=read_wiring(content),
        edit_places=read_places(content),
        forced=int(content.get("forced", 0)),
        first_state={
            name: _array("first_state", values, None, None)
            for name, values in content.get("first_state", {}).items()
        },
    )
