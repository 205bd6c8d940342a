"""Which pretrained models are offered, and their files: on disk or still to download."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS

HUB_VARIABLE = "SEQ2SEQ_EXPLORER_HUB"
T5 = "google-t5/t5-small"
ENCODER, DECODER = "distilbert/distilbert-base-uncased", "distilbert/distilgpt2"
# The size of each one's weights, so that a page can state it without asking the hub.
MEGABYTES = {
    T5: 242,
    "google/flan-t5-small": 308,
    "facebook/bart-base": 558,
    ENCODER: 268,
    DECODER: 353,
}
_SMALL_FILES = ["*.json", "*.model", "*.spm", "vocab.txt", "merges.txt"]
_WEIGHTS = ["model.safetensors", "model-*.safetensors"]
_TOKENIZERS = ("tokenizer.json", "spiece.model", "vocab.json")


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
    try:
        return "model_type" in json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False  # the reader of our own folders names the fault


def check_kind(name: str, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if (kind := config.get("model_type")) not in ("t5", "bart", "marian"):
        raise InputError(f"{name} is a {kind} model. Only T5, BART and Marian can be opened.")
    if not config.get("share_encoder_decoder_embeddings", True):
        raise InputError(f"{name} has two vocabularies. Only a shared one is supported.")
    if config.get("max_position_embeddings", MAX_TOKENS) < MAX_TOKENS:
        raise InputError(f"{name} has fewer than the {MAX_TOKENS} positions that an input needs.")


def offered() -> list[str]:
    """The encoder-decoders in the picker: three of our choice, then the host's ids and folders."""
    added = (name.strip() for name in os.environ.get(HUB_VARIABLE, "").split(","))
    ours = (name for name in MEGABYTES if name not in (ENCODER, DECODER))
    return list(dict.fromkeys([*ours, *filter(None, added)]))


def _cache(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"


def has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ()
    return all((folder / file).is_file() for file in shards or ["model.safetensors"])


def has_tokenizer(folder: Path) -> bool:
    return any((folder / file).exists() for file in _TOKENIZERS)


def _snapshot(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent if isinstance(config, str) else None


def on_disk(name: str) -> Path | None:
    """The folder of a hub id's files, if all have been downloaded. Never uses the network."""
    folder = _snapshot(name)
    return folder if folder and has_weights(folder) and has_tokenizer(folder) else None


def _from_hub(name: str, patterns: list[str], dry_run: bool = False) -> int:
    """Fetch the matching files or, on a dry run, give their size in bytes."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError

    try:
        files = snapshot_download(
            name, allow_patterns=patterns, ignore_patterns="*/*", dry_run=dry_run
        )
    except Exception as error:  # the hub, its client and the disk each fail in their own way
        causes = (error, error.__cause__)
        if any(isinstance(cause, HfHubHTTPError) for cause in causes):
            raise InputError(f"The hub has no model {name}, or does not share it.") from error
        if isinstance(error, OSError) and error.errno and error.filename:
            raise InputError(f"{name} could not be saved: {error.strerror}.") from error
        raise _offline(name) from error
    return 0 if isinstance(files, str) else sum(file.file_size or 0 for file in files)


def _offline(name: str) -> InputError:
    return InputError(
        f"{name} could not be downloaded: this computer is offline, or the hub is out of reach. "
        "The bundled models work without it."
    )


def megabytes(name: str) -> int:
    """For a model of the host's, this asks the hub."""
    return MEGABYTES.get(name) or round(_from_hub(name, _WEIGHTS, dry_run=True) / 1e6)


def download(name: str) -> Path:
    """The small files come first, so that no weights are fetched for a model that cannot open."""
    _from_hub(name, _SMALL_FILES)
    if not _from_hub(name, _WEIGHTS, dry_run=True):
        raise InputError(f"{name} has no safetensors weights, and no other kind is opened.")
    if (folder := _snapshot(name)) is None or not has_tokenizer(folder):
        raise InputError(f"{name} lacks its config.json or its tokenizer files.")
    if name not in MEGABYTES:
        check_kind(name, folder)
    _from_hub(name, _WEIGHTS)
    if not has_weights(folder):
        raise _offline(name)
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
