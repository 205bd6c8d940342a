"""A bundled name, a folder or a hub id -> a loaded model. Also the format of our folders."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4

import safetensors.torch
import torch
from torch.nn import Embedding, Linear

from explorer_core.catalog.devices import CPU, move
from explorer_core.catalog.hub import folders, store
from explorer_core.catalog.origin import Origin
from explorer_core.catalog.shapes import build_for, store_by_column
from explorer_core.errors import FileError, InputError
from explorer_core.imports import SLOW_IMPORT, imported
from explorer_core.limits import OUTPUT_SLACK
from explorer_core.models.base import Network, Trainable
from explorer_core.models.model import Model
from explorer_core.text.lexicon import WORD, Lexicon
from explorer_core.text.scripts import WHOLE_WORD
from explorer_core.text.tokenizer import Tokenizer

FORMAT_VERSION = 1  # of the cards
CONFIG_VERSION = 2  # adds keeps_spelling, which a reader of format 1 would overlook
MODELS_VARIABLE = "SEQ2SEQ_EXPLORER_MODELS"
ARCHITECTURES: dict[str, type[Trainable]] = {
    "elman": resolve_name("explorer_core.models.elman:Elman"),
    "lstm": resolve_name("explorer_core.models.lstm:ChoLSTM"),
    "gru": resolve_name("explorer_core.models.cho:Cho"),
    "sutskever": resolve_name("explorer_core.models.sutskever:Sutskever"),
    "attention": resolve_name("explorer_core.models.bahdanau:Bahdanau"),
    "transformer": resolve_name("explorer_core.models.transformer:Transformer"),
}
GENERATIONS = ("gru", "attention", "transformer")
RECURRENT_LINE = ("date-elman", "date-lstm", "date-sutskever")
BUNDLED = (
    *(f"{task}-{name}" for task in ("date", "en-fr") for name in GENERATIONS),
    *RECURRENT_LINE,
)

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the app and the weights inside the package; a checkout keeps them beside it.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent


def _holds_a_model(folder: Path) -> bool:
    signs = (folders.CONFIG, folders.WEIGHTS, folders.ADAPTER_CONFIG)
    return any((folder / name).exists() for name in signs)


def listed() -> dict[str, Path | None]:
    """Name -> folder, or None for a hub id: the bundled models, the pretrained, the host's own."""
    found: dict[str, Path | None] = {name: ROOT / "pretrained" / name for name in BUNDLED}

    def add(folder: Path, name: str = "") -> None:
        name = name or folder.resolve().name
        while name in found:
            name = f"own-{name}"
        found[name] = folder

    def add_each(names: Iterable[str]) -> None:
        for name in names:
            if store.is_hub_id(name):
                found[name] = None
            else:
                add(Path(name).expanduser())

    add_each(store.offered())
    if own := os.environ.get(MODELS_VARIABLE):
        root = Path(own).expanduser()
        for folder in [root, *sorted(root.glob("*"))]:
            if _holds_a_model(folder):
                add(folder)
            elif folder != root:
                for checkpoint in folders.checkpoints(folder):
                    add(checkpoint, f"{folder.name}-{checkpoint.name}")
    add_each(store.ADDED)  # last, so that none takes a name that links already use
    return found


def load(name: str | os.PathLike[str], device: torch.device = CPU) -> Model:
    """Open a bundled model by its name, any model by its folder, or one from the hub by its id."""
    folder = ROOT / "pretrained" / name if name in BUNDLED else Path(name).expanduser()
    if isinstance(name, str) and store.is_hub_id(name):
        return load_pretrained(name, store.on_disk(name) or store.download(name), device=device)
    if not os.path.isdir(folder):
        raise InputError(
            f"There is no model called '{name}'. Give a model's folder, a hub id or one of: "
            f"{', '.join(BUNDLED)}."
        )
    if store.is_pretrained_folder(folder):
        return load_pretrained(folder.resolve().name, folder, device=device)
    if not _holds_a_model(folder) and (saved := folders.checkpoints(folder)):
        raise InputError(
            f"{folder.resolve().name} is a training run with no final model. Open one of the "
            f"checkpoints inside it: {', '.join(one.name for one in saved)}."
        )
    model = _load_ours(folder)
    if device != CPU:
        move(model.network, device)
    return model


@lru_cache(4)  # models that were trained on the same pairs share one
def _lexicon(spellings: str, word: re.Pattern[str]) -> Lexicon:
    return Lexicon(spellings.split(), word)


def _load_ours(folder: Path) -> Model:
    with reading(folder / "config.json") as path:
        config = read_json(path, CONFIG_VERSION)
        if (architecture := config["architecture"]) not in ARCHITECTURES:
            raise ValueError(
                f"architecture is {architecture!r}, not one of {', '.join(ARCHITECTURES)}"
            )
        task = str(config["task"])
        longest = int(config["longest_source"]), int(config["longest_length"])
        slack = int(config.get("output_slack", OUTPUT_SLACK))
        unit, source_case = config["unit"], config["source_case"]
        keeps_spelling = config["format_version"] > 1 and bool(config["keeps_spelling"])
    with reading(folder / "model.safetensors") as path:
        weights = safetensors.torch.load_file(path)
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise ValueError("some weights are not numbers")
    with reading(folder / "config.json"):
        network = build_for(ARCHITECTURES[architecture], config["sizes"], weights)
    with reading(folder / "words.txt") as path:
        word = WHOLE_WORD if keeps_spelling else WORD
        lexicon = _lexicon(path.read_text("utf-8"), word) if unit == "piece" else None
    with reading(folder / "tokenizer.model") as path:
        tokenizer = Tokenizer(path.read_bytes(), unit, source_case, lexicon, keeps_spelling)
        if len(tokenizer) != network.sizes.vocabulary:
            raise ValueError("its vocabulary is not the size that config.json states")
    samples = _samples(folder)
    network.eval().requires_grad_(False)
    store_by_column(part for part in network.modules() if isinstance(part, Linear | Embedding))
    return Model(folder.resolve().name, task, network, tokenizer, *longest, slack, folder, samples)


def _samples(folder: Path) -> Callable[[], tuple[tuple[str, str], ...]]:
    """What fetches a user's sample pairs: from the folder, or else from their own file."""
    with reading(folder / "samples.json") as path:
        if path.exists():
            pairs = tuple((x, y) for x, y in read_json(path, FORMAT_VERSION)["pairs"])
            return lambda: pairs
    with reading(folder / "origin.json") as path:
        if path.exists():
            origin = Origin.from_json(read_json(path, FORMAT_VERSION))
            return cache(partial(origin.pairs, folder.resolve()))
    return tuple


def load_pretrained(
    name: str, folder: Path, evictable: bool = False, device: torch.device = CPU
) -> Model:
    with SLOW_IMPORT:
        from explorer_core.catalog.hub.opening import open_model

    with reading(folder):
        return open_model(name, folder, evictable, device)


def from_memory(module: torch.nn.Module, tokenizer: Any, device: torch.device | None) -> Model:
    """Open a copy of a transformers model, on ``device`` or else on the model's own."""
    with SLOW_IMPORT:
        from explorer_core.catalog.hub.opening import open_module

    return open_module(module, tokenizer, device)


def in_languages(model: Model, source: str | None, target: str | None) -> Model:
    """The same weights, reading and writing these languages. An empty one stays as it is."""
    if not (source or target):
        return model
    if not (languages := model.tokenizer.languages):
        raise InputError(f"{model.name} takes no language codes. mBART, M2M100 and NLLB do.")
    opening = imported("explorer_core.catalog.hub.opening")
    return opening.in_languages(model, languages.changed(source, target))


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn whatever a damaged file raises into a message that names it."""
    try:
        yield path
    except InputError:
        raise
    except FileNotFoundError as error:
        raise FileError(path, "is missing.") from error
    except Exception as error:
        cause = f"no entry {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise FileError(path, f"is damaged: {cause.rstrip('.: ')}.") from error


def save(model: Model, folder: Path) -> None:
    """Write the files that ``load`` reads. Weights are stored in half precision."""
    network, tokenizer = model.network, model.tokenizer
    assert isinstance(network, Trainable) and isinstance(tokenizer, Tokenizer)
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "format_version": CONFIG_VERSION if tokenizer.keeps_spelling else 1,
        "architecture": architecture_name(network),
        "sizes": asdict(network.sizes),
        "task": model.task,
        "unit": tokenizer.unit,
        "source_case": tokenizer.source_case,
        "longest_source": model.longest_source,
        "longest_length": model.longest_length,
    }
    if tokenizer.keeps_spelling:
        config["keeps_spelling"] = True
    if model.output_slack != OUTPUT_SLACK:
        config["output_slack"] = model.output_slack
    write_json(folder / "config.json", config)
    (folder / "tokenizer.model").write_bytes(tokenizer.pieces)
    if tokenizer.lexicon:
        (folder / "words.txt").write_text("\n".join(tokenizer.lexicon.usual.values()), "utf-8")
    weights = {
        name: value.to("cpu", torch.half).contiguous()
        for name, value in network.state_dict().items()
    }
    (folder / "model.safetensors").write_bytes(safetensors.torch.save(weights))


def architecture_name(network: Network) -> str:
    return next(name for name, kind in ARCHITECTURES.items() if type(network) is kind)


def read_json(path: Path, newest_version: int) -> dict[str, Any]:
    """A file that carries a ``format_version``. Call it within ``reading``."""
    content: dict[str, Any] = json.loads(path.read_bytes())
    if not isinstance(version := content["format_version"], int | float):
        raise ValueError(f"format_version is {version!r}, not a number")
    if version > newest_version:
        raise FileError(path, "was written by a newer release. Upgrade to open it.")
    return content


def write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def replace_file(path: Path, text: str) -> None:
    """In one move, so that neither a reader nor a full disk ever leaves half a file."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.draft")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.exists():
                target.open("a").close()  # a write-protected file stays so
                shutil.copymode(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
