"""Where a pretrained model's parts lie, in the folders that transformers, Trainer and peft save."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath

from explorer_core.errors import InputError

BY_BYTE = "ByT5Tokenizer"  # has no vocabulary, and so no file
CONFIG, WEIGHTS = "config.json", "model.safetensors"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_TOKENIZERS = ("tokenizer.json", "spiece.model", "vocab.json")
_CHECKPOINT = re.compile(r"checkpoint-(\d+)")
Cache = Callable[[str], Path | None]  # a hub id -> its folder, if it has been downloaded


@dataclass(frozen=True)
class Parts:
    """The folder of each part of one model."""

    base: Path  # its config and its whole weights
    tokenizer: Path
    adapter: Path | None = None
    notices: tuple[str, ...] = ()  # on what was added, or taken from another folder


def weight_files(folder: Path) -> list[Path]:
    """The one file or the shards that should be there."""
    index = folder / f"{WEIGHTS}.index.json"
    if (folder / WEIGHTS).is_file() or not index.exists():
        return [folder / WEIGHTS]
    shards = set(json.loads(index.read_bytes())["weight_map"].values())
    return [folder / shard for shard in sorted(shards)]


def has_weights(folder: Path) -> bool:
    return all(file.is_file() for file in weight_files(folder))


def check_weights(folder: Path) -> None:
    missing = [file.name for file in weight_files(folder) if not file.is_file()]
    if missing == [WEIGHTS] and any(folder.glob("*model*.bin")):
        raise no_safetensors(str(folder))
    if missing:
        raise InputError(f"The weights in {folder.name} are incomplete: {missing[0]} is missing.")


def has_tokenizer(folder: Path) -> bool:
    settings = folder / "tokenizer_config.json"
    return any((folder / file).exists() for file in _TOKENIZERS) or (
        settings.exists() and BY_BYTE.encode() in settings.read_bytes()
    )


def has_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).is_file()


def is_complete(folder: Path) -> bool:
    """Whether a download holds all that is its own. An adapter's base is another model."""
    if has_adapter(folder) and not (folder / ADAPTER_WEIGHTS).is_file():
        return False
    return not (folder / CONFIG).exists() or (has_weights(folder) and has_tokenizer(folder))


def checkpoints(run: Path) -> list[Path]:
    """Those that Trainer has left in a folder, earliest first."""
    named = ((_CHECKPOINT.fullmatch(path.name), path) for path in run.glob("checkpoint-*/"))
    return [path for _, path in sorted((int(match[1]), path) for match, path in named if match)]


def no_safetensors(source: str) -> InputError:
    """``source`` is a hub id or a folder."""
    return InputError(
        f"{source} has no model.safetensors, and .bin weights are not opened, since they can run "
        "code. If you trust them, convert them in Python, and open the folder “converted”: "
        "import transformers as t; [kind.from_pretrained("
        f"{source!r}).save_pretrained('converted') "
        "for kind in (t.AutoModelForSeq2SeqLM, t.AutoTokenizer)]"
    )


def _check_adapter(name: str, folder: Path) -> str:
    """Raise unless the adapter can be applied. Gives the name that it states for its base."""
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    base = str(config.get("base_model_name_or_path") or "")
    if (kind := config["peft_type"]) != "LORA" or config.get("megatron_config"):
        kind = "Megatron" if kind == "LORA" else kind  # which would import a module that it names
        raise InputError(f"{name} holds a {kind} adapter. Only plain LoRA can be applied.")
    if not find_spec("peft"):
        raise InputError(
            f"{name} holds a LoRA adapter for {base or 'another model'}, which needs the package "
            "peft. Install it with: pip install peft"
        )
    if not (folder / ADAPTER_WEIGHTS).is_file():
        raise InputError(
            f"The LoRA adapter in {name} lacks its {ADAPTER_WEIGHTS}. A .bin file is not opened, "
            "since it can run code."
        )
    return base


def _find_base(name: str, folder: Path, stated: str, cache: Cache) -> Path:
    """A stated path is relative to wherever training ran, so the folders above are tried too."""
    above = folder.resolve().parents
    places = [*(start / stated for start in [*above[:2], Path()]), cache(stated)]
    places.append(above[0] / PureWindowsPath(stated).name)  # both were copied from elsewhere
    for place in places:
        if stated and place and (place / CONFIG).is_file():
            return place
    raise InputError(
        f"{name} is a LoRA adapter, and its base model “{stated}” is not on this computer. Put "
        "the base's folder beside the adapter's or, for a hub id, fetch it with: "
        "seq2seq-explorer models --download ID"
    )


def locate(name: str, folder: Path, cache: Cache) -> Parts:
    """Find the parts of the model that ``folder`` stands for. Never uses the network."""
    base, adapter, notices = folder, None, []
    lenders: list[tuple[Path, str]] = []
    if _CHECKPOINT.fullmatch(folder.resolve().name):
        run = folder.resolve().parent
        lenders.append((run, f"the folder above, {run.name}"))
    if has_adapter(folder):
        adapter, stated = folder, _check_adapter(name, folder)
        if (folder / CONFIG).is_file() and any(folder.glob("model*.safetensors")):
            notices.append(f"The LoRA adapter in {name} is applied to the weights beside it.")
        else:
            base = _find_base(name, folder, stated, cache)
            lenders.append((base, "its base"))
            notices.append(f"{name} is a LoRA adapter, applied to {PureWindowsPath(stated).name}.")
    if has_tokenizer(folder):
        return Parts(base, folder, adapter, tuple(notices))
    for lender, where in lenders:
        if has_tokenizer(lender):
            notices.append(f"{name} has no tokenizer of its own, and takes that of {where}.")
            return Parts(base, lender, adapter, tuple(notices))
    raise InputError(f"{name} has no tokenizer files.")  # transformers would make an empty one
