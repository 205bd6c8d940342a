"""A model's findings, and the two optional files of its folder that hold them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch

from explorer_core.analysis.findings import states
from explorer_core.catalog import cards
from explorer_core.catalog.hub import store as hub
from explorer_core.catalog.loading import ROOT, read_json, reading
from explorer_core.errors import InputError, expect
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace

FORMAT_VERSION = 1
FINDINGS, READ_OUTS = "findings.json", "readouts.safetensors"
_HASHED_BYTES = 32_000_000


@dataclass(frozen=True)
class NamedUnit:
    feature: str
    # Every encoder unit, as cell * units + unit, best first. The first is the named one.
    ranking: Sequence[int]
    explained: float  # the share of its final value's variance, on held-out inputs
    inputs: int  # how many of those there were
    # With units copied from the other input of a pair, does the output become that one's?
    steered_alone: float  # the share of pairs where this unit is enough
    needed: int | None  # how many of the ranking are, for half of the pairs


@dataclass(frozen=True)
class ReadOut:
    """Linear classifiers of one field from the encoder's running state, one for each symbol."""

    field: str
    symbols: Sequence[Sequence[str]]  # each classifier's classes
    accuracy: float  # of the whole field once everything is read, on held-out inputs
    inputs: int


@dataclass(frozen=True)
class Recall:
    """How often one of some nouns, planted in an input, can be read from c and gets written."""

    words: int
    nouns: int
    inputs: int
    read: float
    written: float


@dataclass(frozen=True)
class HeadLabel:
    kind: str
    layer: int
    head: int
    label: str
    share: float  # of held-out tokens whose largest weight is where the label says


@dataclass(frozen=True)
class Crowding:
    """The cosines between the first contexts of different inputs of one length."""

    length: float
    inputs: int
    mean: float
    low: float  # 10th percentile
    high: float  # 90th
    untrained: float | None  # the mean, with the weights that training started from
    centre: Sequence[float]  # the mean of those contexts, each scaled to length 1


@dataclass(frozen=True)
class Reach:
    """The mean effect of changing one part of inputs of one length, as ``context.Shift`` has it."""

    part: str
    length: float
    context: float
    log_prob: float


class Guess(NamedTuple):
    text: str
    chance: float


def probabilities(weights: Array, inputs: Array) -> Array:
    """A read-out [unit + 1, class] of states [..., unit] -> [..., class]"""
    return torch.tensor(inputs @ weights[:-1] + weights[-1]).softmax(dim=-1).numpy()


@dataclass(frozen=True)
class Findings:
    units: Sequence[NamedUnit] = ()
    read_outs: Sequence[ReadOut] = ()
    recall: Sequence[Recall] = ()
    heads: Sequence[HeadLabel] = ()
    crowding: Sequence[Crowding] = ()
    reach: Sequence[Reach] = ()
    weights: Mapping[str, Array] = field(default_factory=dict)  # "FIELD.N" -> [unit + 1, class]
    best_head: tuple[int, int] | None = None  # the cross-attention head that aligns best

    def read(self, trace: Trace) -> dict[str, list[list[Guess]]]:
        """Field -> [source token][symbol], from the states that ``trace`` recorded."""
        expect(trace, Trace, "The trace must be what decode() returns")
        if not self.read_outs:
            return {}
        cells = states.reading_cells(trace.wiring.cells.get("encoder", ()))
        along = np.concatenate(list(trace.encoder_gates["state"][cells]), axis=-1) if cells else ()
        guesses: dict[str, list[list[Guess]]] = {}
        for one in self.read_outs:
            guesses[one.field] = [[] for _ in trace.source_tokens]
            for index, symbols in enumerate(one.symbols):
                weights = self.weights[f"{one.field}.{index}"]
                if np.shape(along)[1:] != (len(weights) - 1,):
                    raise InputError(f"These read-outs were not fitted on {trace.model}.")
                chances = probabilities(weights, np.asarray(along))
                for some, each in zip(guesses[one.field], chances, strict=True):
                    some.append(Guess(symbols[each.argmax()], float(each.max())))
        return guesses


_PARTS: dict[str, type[Any]] = {
    "units": NamedUnit, "read_outs": ReadOut, "recall": Recall, "heads": HeadLabel,
    "crowding": Crowding, "reach": Reach,
}  # fmt: skip


def folder_of(model: Model) -> Path | None:
    """A hub model's files are not ours, so those that we offer have a folder beside our models."""
    if model.name in hub.MEGABYTES and hub.is_hub_id(model.name):
        return ROOT / "pretrained" / "hub" / model.name.replace("/", "--")
    return model.folder


def _fingerprint(model: Model) -> str:
    folder = model.folder or hub.on_disk(model.name)
    assert folder
    with min(folder.glob("model*.safetensors")).open("rb") as weights:
        return hashlib.sha256(weights.read(_HASHED_BYTES)).hexdigest()[:16]


def read(model: Model) -> Findings | None:
    """None where there are none, or where the weights have changed since they were found."""
    if not (folder := folder_of(model)) or not (folder / FINDINGS).exists():
        return None
    with reading(folder / FINDINGS) as path:
        content = read_json(path, FORMAT_VERSION)
        if content["weights"] != _fingerprint(model):
            return None
        parts = {name: [kind(**one) for one in content[name]] for name, kind in _PARTS.items()}
        if any(sorted(one.ranking) != list(range(states.count(model))) for one in parts["units"]):
            raise ValueError("its units are not this model's")
        best = tuple(content.get("best_head") or ())  # the first release stored none
        if best and best not in np.ndindex(model.sites.attention["cross"]):
            raise ValueError("its best head is not this model's")
    with reading(folder / READ_OUTS) as path:
        stored = safetensors.numpy.load_file(path) if parts["read_outs"] else {}
        names = (f"{one.field}.{n}" for one in parts["read_outs"] for n in range(len(one.symbols)))
        weights = {name: stored[name].astype(np.float32) for name in names}
    return Findings(
        **parts, weights=weights, best_head=(int(best[0]), int(best[1])) if best else None
    )


def best_head(model: Model) -> tuple[int, int] | None:
    """The head that aligns best: by ``evaluate`` on gold links, or else by ``discover``."""
    return cards.best_head(model) or (read(model) or Findings()).best_head


def write(model: Model, found: Findings) -> None:
    if not (folder := folder_of(model)):
        raise InputError(f"{model.name} has no folder of ours to store findings in.")
    folder.mkdir(parents=True, exist_ok=True)
    if found.weights:
        halves = {name: values.astype(np.float16) for name, values in found.weights.items()}
        (folder / READ_OUTS).write_bytes(safetensors.numpy.save(halves))
    content: dict[str, Any] = {"format_version": FORMAT_VERSION, "weights": _fingerprint(model)}
    content |= {name: list(map(asdict, getattr(found, name))) for name in _PARTS}
    content["best_head"] = found.best_head
    draft = folder / "findings.draft"  # so that a reader never finds half of the file
    draft.write_text(json.dumps(content, ensure_ascii=False) + "\n", "utf-8")
    draft.replace(folder / FINDINGS)
