"""From data and a recipe to a finished model folder, which appears whole or not at all."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from explorer_core import tasks
from explorer_core.catalog import cards, loading
from explorer_core.errors import InputError
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.training.checkpoint import TrainingState
from explorer_core.training.evaluation import evaluate_pairs
from explorer_core.training.loop import fit
from explorer_core.training.recipe import Stage
from explorer_core.training.warm_start import average_with


def check_destination(out: Path, overwrite: bool) -> None:
    """Only an empty folder or, if asked, a model is ever replaced."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / "tokenizer.model").is_file() or not (out / "training.json").is_file():
        raise InputError(f"{out} exists and is not a model's folder. Choose another --out.")
    if not overwrite:
        raise InputError(f"{out} holds a finished model. Pass --overwrite to replace it.")


def train(
    stages: Sequence[Stage],
    out: Path,
    command: str,
    device: str = "cpu",
    overwrite: bool = False,
    start: Model | None = None,
) -> None:
    """Work in ``OUT.checkpoint`` beside ``out``, and resume from there if it exists."""
    out = out.resolve()
    check_destination(out, overwrite)
    work = out.with_name(f"{out.name}.checkpoint")
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)  # tiny gradients are very slow on a CPU
    try:
        with FileLock(work / "lock", timeout=0):
            model, history = start, []
            for number, (data, recipe) in enumerate(stages):
                model, progress = fit(data, recipe, work / f"{number}.safetensors", device, model)
                history.append(progress)
            assert model and isinstance(model.network, Trainable)
            if start and (share := stages[0][0].start_share):
                average_with(start, model.network, share)
            _write_folder(model, history, stages, command, start, work / "finished")
            check_destination(out, overwrite)
            if out.exists():
                shutil.rmtree(work / "replaced", ignore_errors=True)
                out.rename(work / "replaced")
            (work / "finished").rename(out)
    except Timeout:
        raise InputError(f"Another run is training into {out} right now.") from None
    finally:
        torch.set_flush_denormal(False)
    shutil.rmtree(work)


def _write_folder(
    model: Model,
    history: list[TrainingState],
    stages: Sequence[Stage],
    command: str,
    start: Model | None,
    finished: Path,
) -> None:
    shutil.rmtree(finished, ignore_errors=True)
    loading.save(model, finished)
    data, tokens = stages[0][0], list(accumulate((p.tokens for p in history), initial=0))
    curve = [
        point | {"tokens": point["tokens"] + before}
        for progress, before in zip(history, tokens, strict=False)
        for point in progress.curve
    ]
    version = {"format_version": loading.FORMAT_VERSION}
    record = {
        **version,
        "command": command,
        "data": data.description,
        "terms": data.terms,
        "recipes": [asdict(recipe) for _, recipe in stages],
        "steps": sum(progress.steps for progress in history),
        "tokens": tokens[-1],
        "minutes": round(sum(progress.seconds for progress in history) / 60, 1),
        "curve": curve,
    }
    if start and data.start_share:
        record["start_share"] = data.start_share
    if start and (earlier := cards.read(start, "training")):
        kept = {name: earlier[name] for name in ("command", "data", "tokens")}
        record["earlier"] = [*earlier.get("earlier", ()), kept]
    loading.write_json(finished / "training.json", record)
    if data.glossary:
        loading.write_json(finished / "glossary.json", version | data.glossary())
    if data.samples:
        loading.write_json(finished / "samples.json", version | {"pairs": data.samples})
    if data.origin:
        loading.write_json(finished / "origin.json", version | data.origin)
    if data.task not in tasks.BUNDLED and data.dev:
        metrics = evaluate_pairs(loading.load(finished), data.dev, "Held-out pairs", beam=1)
        loading.write_json(finished / "metrics.json", metrics)
