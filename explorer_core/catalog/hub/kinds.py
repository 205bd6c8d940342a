"""Which of transformers' folders can be opened, and what to say of the others."""

import json
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS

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
