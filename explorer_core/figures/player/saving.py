"""A trace as a file: versioned JSON that opens again, or HTML that plays."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.catalog.loading import read_json, reading, replace_file
from explorer_core.decoding.strategy import read_sampling
from explorer_core.errors import FileError, InputError
from explorer_core.figures.player import figure
from explorer_core.figures.player.saved_setup import read_places, read_wiring
from explorer_core.trace import Array, Observed, Sampling, Trace, TraceError

FORMAT_VERSION = 2  # adds "observed". A trace without it is written as 1, for earlier releases


def as_json(trace: Trace, extra: Mapping[str, Array] | None = None) -> str:
    public = {f.name: getattr(trace, f.name) for f in fields(trace) if f.name[0] != "_"}
    if not trace.observed:
        del public["observed"]
    content = {"format_version": FORMAT_VERSION if trace.observed else 1, **public, **(extra or {})}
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
        try:
            return _from_json(read_json(file, FORMAT_VERSION))
        except TraceError as error:
            raise FileError(file, f"is damaged: {error.reason}.") from error


def _array(name: str, values: Any) -> Array:
    """Read a read-only array. The trace checks its shape."""
    array = np.array(values, np.float32)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds something that is not a number")
    array.flags.writeable = False
    return array


def _sampling(saved: dict[str, Any] | None) -> Sampling | None:
    try:
        return read_sampling(**saved) if saved else None
    except InputError as error:
        raise ValueError("its sampling settings are out of range") from error


def _arrays(name: str, saved: Mapping[str, Any]) -> dict[str, Array]:
    return {part: _array(name, values) for part, values in saved.items()}


def _observed(saved: Mapping[str, Any]) -> Observed:
    first_state = _arrays("encoder_first_state", saved["encoder_first_state"])
    return Observed(bool(saved["masked"]), tuple(map(str, saved["fed"])), first_state)


def _from_json(content: dict[str, Any]) -> Trace:
    for name in ("source", "text", "model"):
        if not isinstance(content[name], str):
            raise ValueError(f"{name} is not text")

    def weights(name: str) -> Array | None:
        return None if content[name] is None else _array(name, content[name])

    sampling = _sampling(content.get("sampling"))
    return Trace(
        source=content["source"],
        text=content["text"],
        source_tokens=list(map(str, content["source_tokens"])),
        output_tokens=list(map(str, content["output_tokens"])),
        log_probs=_array("log_probs", content["log_probs"]),
        candidates=[tuple((str(t), float(p)) for t, p in some) for some in content["candidates"]],
        contexts=_array("contexts", content["contexts"]),
        cross_attention=weights("cross_attention"),
        encoder_attention=weights("encoder_attention"),
        decoder_attention=weights("decoder_attention"),
        encoder_gates=_arrays("encoder_gates", content["encoder_gates"]),
        decoder_gates=_arrays("decoder_gates", content["decoder_gates"]),
        notices=list(map(str, content["notices"])),
        model=content["model"],
        overruled={int(step): str(name) for step, name in content.get("overruled", {}).items()},
        edits=list(map(str, content.get("edits", ()))),
        wiring=read_wiring(content),
        edit_places=read_places(content),
        forced=int(content.get("forced", 0)),
        sampling=sampling,
        chances=_array("chances", content["chances"]) if sampling else None,
        first_state=_arrays("first_state", content.get("first_state", {})),
        observed=_observed(content["observed"]) if "observed" in content else None,
    )
