"""transformers' modules, opened safely, with only the most recently used kept in memory."""

import copy
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from cachetools import LRUCache
from safetensors.torch import load_file

from explorer_core.catalog.hub import folders
from explorer_core.cooperative import cached
from explorer_core.errors import InputError
from explorer_core.imports import SLOW_IMPORT

MOST_RESIDENT = 3  # the Families page runs three at once
_ANY_LENGTH = 10**9  # the limit is checked later, with a message of our own
Loader = Callable[[Any], Any]


@contextmanager
def _quietly() -> Iterator[None]:
    """What loading has to report that matters is raised below."""
    log = transformers.logging
    verbosity, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if bars:
            log.enable_progress_bar()


def _without_adapter(folder: Path) -> tuple[Any, dict[str, Any]]:
    """The class, and the arguments of its ``from_pretrained``, for the whole weights alone.

    Given the folder, transformers would add the adapter there, and hide any missing weight.
    """
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    files = map(load_file, folders.weight_files(folder))
    arguments = {"config": config, "state_dict": {k: v for file in files for k, v in file.items()}}
    if (folder / "generation_config.json").exists():
        arguments["generation_config"] = transformers.GenerationConfig.from_pretrained(folder)
    return transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING[type(config)], arguments


def read_module(kind: Any, folder: Path, attention: str, adapter: Path | None = None) -> Any:
    """``kind`` is a class of transformers'. Safetensors only, and none of the model's own code."""
    folders.check_weights(folder)
    # Weights made in inference mode could never take part in a gradient.
    # While it loads, transformers imports the model's code and changes torch's global settings.
    with SLOW_IMPORT, _quietly(), torch.inference_mode(False):
        kind, given = _without_adapter(folder) if folders.has_adapter(folder) else (kind, {})
        module, report = kind.from_pretrained(
            None if given else folder,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            dtype=torch.float32,
            attn_implementation=attention,
            output_loading_info=True,
            **given,
        )
        if missing := sorted(report["missing_keys"]):  # transformers would fill them in at random
            raise InputError(f"The weights in {folder.name} lack {missing[0]}.")
        if adapter:
            from explorer_core.catalog.hub import adapters

            adapters.apply(module, adapter)
    return module.eval().requires_grad_(False)


def copy_module(name: str, module: Any) -> Any:
    """Copy a model that is in memory, so that our hooks and its further training never meet."""
    if hasattr(module, "get_base_model"):  # peft's wrapper, whose LoRA layers lie in the base
        if module.active_peft_config.is_prompt_learning:
            raise InputError(f"{name} has a learned prompt. Only plain LoRA can be applied.")
        module = module.get_base_model()
    if not isinstance(module, transformers.PreTrainedModel):
        raise InputError(
            f"A {type(module).__name__} is no model of transformers'. To see inside any other "
            "PyTorch module, use record(module)."
        )
    if not (module.config.is_encoder_decoder and hasattr(module, "lm_head")):
        raise InputError(
            f"A {type(module).__name__} does not turn one text into another. Open the model with "
            "AutoModelForSeq2SeqLM."
        )
    with torch.inference_mode(False):
        return copy.deepcopy(module).float().eval().requires_grad_(False)


def copy_tokenizer(tokenizer: Any) -> Any:
    """Copy a tokenizer that is in memory, since every call changes its settings."""
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        raise InputError("Give the model's tokenizer too: load(module, tokenizer=tokenizer).")
    copied = copy.deepcopy(tokenizer)
    copied.model_max_length = _ANY_LENGTH
    return copied


def read_tokenizer(folder: Path) -> Any:
    with SLOW_IMPORT:
        return transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, model_max_length=_ANY_LENGTH
        )


@cached(LRUCache(MOST_RESIDENT))
def resident(loader: Loader, files: Hashable) -> Any:
    return loader(files)
