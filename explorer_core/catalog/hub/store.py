"""Which pretrained models are offered, and their files: on disk or still to download."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from explorer_core.catalog.hub import failures, families, folders
from explorer_core.errors import InputError
from explorer_core.imports import SLOW_IMPORT, imported

HUB_VARIABLE = "SEQ2SEQ_EXPLORER_HUB"
T5 = "google-t5/t5-small"
ENCODER, DECODER = "distilbert/distilbert-base-uncased", "distilbert/distilgpt2"
# The size of each one's weights, so that a page can state it without asking the hub.
MEGABYTES = {
    **{name: size for one in families.FAMILIES.values() for name, size in one.offered.items()},
    ENCODER: 268,
    DECODER: 353,
}
ADDED: list[str] = []  # the hub ids and folders that the host has added from the page
_SMALL_FILES = ["*.json", "*.model", "*.spm", "vocab.txt", "merges.txt"]
_WEIGHTS = ["model.safetensors", "model-*.safetensors", folders.ADAPTER_WEIGHTS]


class NotDownloaded(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not on this computer yet.")
        self.name = name


def is_hub_id(name: str) -> bool:
    """Not if it starts with a local folder: a mistyped path must not go out to the hub."""
    if name in MEGABYTES:
        return not Path(name).is_dir()
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).parent.is_dir()


def is_pretrained_folder(folder: Path) -> bool:
    if folders.has_adapter(folder):
        return True
    try:
        return "model_type" in json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False  # the reader of our own folders names the fault


def offered() -> list[str]:
    """The encoder-decoders in the picker: three of our choice, then the host's ids and folders."""
    added = (name.strip() for name in os.environ.get(HUB_VARIABLE, "").split(","))
    ours = (name for name in MEGABYTES if name not in (ENCODER, DECODER))
    return list(dict.fromkeys([*ours, *filter(None, added)]))


def _cache(name: str) -> Path:
    with SLOW_IMPORT:
        from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"


def _snapshot(name: str) -> Path | None:
    try_to_load_from_cache = imported("huggingface_hub.file_download").try_to_load_from_cache

    found = (try_to_load_from_cache(name, one) for one in (folders.CONFIG, folders.ADAPTER_CONFIG))
    return next((Path(config).parent for config in found if isinstance(config, str)), None)


def on_disk(name: str) -> Path | None:
    """The folder of a hub id's files, if all have been downloaded. Never uses the network."""
    folder = _snapshot(name)
    return folder if folder and folders.is_complete(folder) else None


def base_on_disk(stated: str) -> Path | None:
    """The same for the base that an adapter names, often by an old id such as "t5-small"."""
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", stated):
        return None
    renamed = (name for name in MEGABYTES if name.endswith(f"/{stated}"))
    return next(filter(None, map(on_disk, [stated, *renamed])), None)


def family_of(name: str, folder: Path | None) -> families.Family | None:
    """Without opening the model or using the network. None until there is a sound config."""
    if not folder:
        offering = (one for one in families.FAMILIES.values() if name in one.offered)
        if family := next(offering, None):
            return family
    if files := folder or on_disk(name):
        with suppress(Exception):  # opening the model names the fault
            return families.in_folder(name, folders.locate(name, files, base_on_disk).base)
    return None


def _from_hub(name: str, patterns: list[str], dry_run: bool = False) -> int:
    """Fetch the matching files or, on a dry run, give their size in bytes."""
    with SLOW_IMPORT:
        from huggingface_hub import snapshot_download

    try:
        files = snapshot_download(
            name, allow_patterns=patterns, ignore_patterns="*/*", dry_run=dry_run
        )
    except Exception as error:  # the hub, its client and the disk each fail in their own way
        raise failures.explain(name, error, is_transfer=not dry_run) from error
    return 0 if isinstance(files, str) else sum(file.file_size or 0 for file in files)


def megabytes(name: str) -> int:
    """For a model of the host's, this asks the hub."""
    return MEGABYTES.get(name) or round(_from_hub(name, _WEIGHTS, dry_run=True) / 1e6)


def check(name: str) -> Path:
    """Fetch a hub id's small files, and raise unless they are those of a model that can open."""
    size = _from_hub(name, _WEIGHTS, dry_run=True)
    _from_hub(name, _SMALL_FILES)
    if (folder := _snapshot(name)) is None:
        raise InputError(f"{name} lacks its config.json.")
    if (folder / folders.CONFIG).exists():  # an adapter alone has its base's
        if not folders.has_tokenizer(folder):
            raise InputError(f"{name} has no tokenizer files.")
        if name not in MEGABYTES:
            families.in_folder(name, folder)
    if not size:
        raise folders.no_safetensors(name)
    return folder


def download(name: str) -> Path:
    """The small files come first, so that no weights are fetched for a model that cannot open."""
    folder = check(name)
    _from_hub(name, _WEIGHTS)
    if not folders.is_complete(folder):
        raise InputError(f"{name} arrived without all of its weights. Try again.")
    return folder


@dataclass
class Download:
    """How one stands, for other threads to watch."""

    name: str
    done: bool = False
    error: str = ""

    def run(self) -> None:
        try:
            download(self.name)
        except InputError as error:
            self.error = str(error)
        finally:
            self.done = True

    def megabytes(self) -> float:
        try:
            return sum(path.stat().st_size for path in _cache(self.name).glob("blobs/*")) / 1e6
        except FileNotFoundError:  # renamed as it finished
            return 0.0
