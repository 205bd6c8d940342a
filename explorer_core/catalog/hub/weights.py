"""transformers' modules, opened safely, with only the most recently used kept in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from cachetools import LRUCache

from explorer_core.catalog.hub import kinds
from explorer_core.cooperative import cached
from explorer_core.errors import InputError
from explorer_core.imports import SLOW_IMPORT

MOST_RESIDENT = 3  # the Families page runs three at once
Loader = Callable[[Path], Any]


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


def read_module(kind: Any, folder: Path, attention: str) -> Any:
    """``kind`` is a class of transformers'. Safetensors only, and none of the model's own code."""
    if not kinds.has_weights(folder):
        raise kinds.no_safetensors(str(folder))
    # Weights made in inference mode could never take part in a gradient.
    # While it loads, transformers imports the model's code and changes torch's global settings.
    with SLOW_IMPORT, _quietly(), torch.inference_mode(False):
        module, report = kind.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            dtype=torch.float32,
            attn_implementation=attention,
            output_loading_info=True,
        )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them in at random
        raise InputError(f"The weights in {folder.name} lack {missing[0]}.")
    return module.eval().requires_grad_(False)


def read_tokenizer(folder: Path) -> Any:
    if not kinds.has_tokenizer(folder):  # transformers would make an empty one
        raise InputError(f"{folder.name} has no tokenizer files.")
    with SLOW_IMPORT:
        return transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, model_max_length=10**9
        )


@cached(LRUCache(MOST_RESIDENT))
def resident(loader: Loader, folder: Path) -> Any:
    return loader(folder)
