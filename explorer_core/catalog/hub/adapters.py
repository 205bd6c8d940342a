"""A LoRA adapter applied to its base through peft, which is an optional package."""

import re
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model
from peft import set_peft_model_state_dict as set_adapter_weights
from safetensors.torch import load_file

from explorer_core.catalog.hub.folders import ADAPTER_WEIGHTS
from explorer_core.errors import InputError

_TABLE = re.compile(r"(shared|embed_tokens|lm_head)(\.token_adapter)?(\.base_layer)?\.weight$")


def apply(module: Any, folder: Path) -> None:
    """Add the adapter's layers to ``module``. Merging them could change a tied table for both."""
    stored = load_file(folder / ADAPTER_WEIGHTS)
    stored = {key.removeprefix("base_model.model."): value for key, value in stored.items()}
    # Where tokens were added for the fine-tuning, peft saves the whole of the longer table.
    rows = {len(table) for key, table in stored.items() if _TABLE.search(key)}
    # A table that was also trained is then saved twice, and peft reads it by its plain name.
    stored = {key: value for key, value in stored.items() if ".modules_to_save." not in key}
    if rows - {module.config.vocab_size}:
        module.resize_token_embeddings(max(rows), mean_resizing=False)
    misfit = f"The LoRA adapter in {folder.name} does not fit its base model"
    try:
        inject_adapter_in_model(LoraConfig.from_pretrained(str(folder)), module)
        wanted = get_peft_model_state_dict(module, save_embedding_layers=False)
        unplaced = set_adapter_weights(module, dict(stored)).unexpected_keys
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{misfit}: their layers differ in name or size.") from error
    # Trained rows are saved once for each tied table, and read once for all of them.
    unplaced = [key for key in unplaced if not key.endswith(".trainable_tokens_delta")]
    if odd := sorted({*unplaced, *wanted.keys() - stored.keys()}):
        raise InputError(f"{misfit}: only one of them has {odd[0]}.")
