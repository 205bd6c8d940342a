"""Which of transformers' folders can be opened, and what to say of the others."""

import json
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS

BY_BYTE = "ByT5Tokenizer"  # has no vocabulary, and so no file
_TOKENIZERS = ("tokenizer.json", "spiece.model", "vocab.json")
_OTHER_HEADS = ("Classification", "QuestionAnswering", "CausalLM", "EncoderModel")


def check_kind(name: str, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if (kind := config.get("model_type")) not in ("t5", "bart", "marian"):
        raise InputError(f"{name} is a {kind} model. Only T5, BART and Marian can be opened.")
    for architecture in config.get("architectures") or ():
        if architecture.endswith(_OTHER_HEADS):
            raise InputError(
                f"{name} is a {architecture}, which was not trained to turn one text into "
                "another. Open the model that it was made from instead."
            )
    if not config.get("share_encoder_decoder_embeddings", True):
        raise InputError(f"{name} has two vocabularies. Only a shared one is supported.")
    if config.get("max_position_embeddings", MAX_TOKENS) < MAX_TOKENS:
        raise InputError(f"{name} has fewer than the {MAX_TOKENS} positions that an input needs.")


def has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ()
    return all((folder / file).is_file() for file in shards or ["model.safetensors"])


def has_tokenizer(folder: Path) -> bool:
    settings = folder / "tokenizer_config.json"
    return any((folder / file).exists() for file in _TOKENIZERS) or (
        settings.exists() and BY_BYTE.encode() in settings.read_bytes()
    )


def no_safetensors(source: str) -> InputError:
    """``source`` is a hub id or a folder."""
    return InputError(
        f"{source} has no model.safetensors, and .bin weights are not opened, since they can run "
        "code. If you trust them, convert them in Python, and open the folder “converted”: "
        "import transformers as t; [kind.from_pretrained("
        f"{source!r}).save_pretrained('converted') "
        "for kind in (t.AutoModelForSeq2SeqLM, t.AutoTokenizer)]"
    )
