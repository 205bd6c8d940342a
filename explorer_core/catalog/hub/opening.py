"""A pretrained model's folder, or its module in memory -> a ``Model``."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForSeq2SeqLM

from explorer_core.catalog.hub import attention, families, folders, store, weights
from explorer_core.catalog.hub.network import Pretrained
from explorer_core.catalog.hub.vocabulary import HubVocabulary
from explorer_core.catalog.shapes import store_by_column
from explorer_core.errors import InputError
from explorer_core.limits import MAX_PRETRAINED_TOKENS
from explorer_core.models.model import Model
from explorer_core.tasks import task_prefix
from explorer_core.tasks.pretrained import TASKS
from explorer_core.text.languages import Languages


@torch.inference_mode(False)
def _prepared(module: Any, device: torch.device) -> Any:
    """Hook every site of ``module``, and move it to ``device``."""
    attention.name_sites(module, families.FAMILIES[module.config.model_type].layout)
    module.size = module.num_parameters()  # before a tied output layer gets a copy of its own
    module.to(device)
    if device.type == "cpu":
        layers = (part for part in module.get_decoder().modules() if isinstance(part, nn.Linear))
        oblong = [one for one in layers if one.in_features != one.out_features]
        store_by_column(one for one in [module.lm_head, *oblong] if isinstance(one, nn.Linear))
    return module


def _read(files: tuple[folders.Parts, torch.device]) -> Any:
    parts, device = files
    module = weights.read_module(AutoModelForSeq2SeqLM, parts.base, attention.PROBED, parts.adapter)
    return _prepared(module, device)


def open_model(name: str, folder: Path, evictable: bool, device: torch.device) -> Model:
    """An evictable model gives up its weights when others have been used since."""
    parts = folders.locate(name, folder, store.base_on_disk)
    family = families.in_folder(name, parts.base)
    kept = None if evictable else _read((parts, device))
    module = partial(weights.resident, _read, (parts, device)) if evictable else lambda: kept
    model = _assembled(name, family, module, weights.read_tokenizer(parts.tokenizer))
    return replace(model, notices=parts.notices)


def open_module(given: nn.Module, tokenizer: Any, device: torch.device | None) -> Model:
    """Open a copy of a model in memory. Its name is no hub id, whose findings may not hold."""
    name = PureWindowsPath(getattr(given, "name_or_path", "")).name or type(given).__name__
    module = weights.copy_module(name, given)
    family = families.of_config(name, module.config.to_dict() | {"architectures": None})
    for part in module.modules():  # T5's two stacks have a config each
        if hasattr(part, "config"):
            part.config._attn_implementation = attention.PROBED
    tokenizer = weights.copy_tokenizer(tokenizer)
    _prepared(module, device or module.device)
    return _assembled(name, family, lambda: module, tokenizer)


def _assembled(
    name: str, family: families.Family, module: Callable[[], Any], tokenizer: Any
) -> Model:
    config = module().config
    special = tokenizer.pad_token_id, tokenizer.unk_token_id, tokenizer.eos_token_id
    if not all(id_ is not None and id_ < config.vocab_size for id_ in special):
        raise InputError(f"{name} has no padding, unknown or end token. Is the tokenizer its own?")
    vocabulary = HubVocabulary(tokenizer, config.vocab_size, family.may_start_with_language)
    network = Pretrained(family, module, vocabulary.theirs)
    positions = getattr(config, "max_position_embeddings", MAX_PRETRAINED_TOKENS)
    trained_on = getattr(config, "n_positions", positions)  # T5's positions have no end
    model = Model(
        name,
        TASKS[family.task].name,
        network,
        vocabulary,
        trained_on,
        trained_on,
        hub_task=family.task,
        task_prefixes=task_prefix.listed_in(config.to_dict()),
        token_limit=min(positions, MAX_PRETRAINED_TOKENS),
    )
    if not (languages := vocabulary.languages):
        return model
    # generate() follows the model's settings, so they come before the tokenizer's.
    code_of = {id_: code for code, id_ in vocabulary.language_ids.items()}
    stated = next((code_of[id_] for id_ in network.first_tokens() if id_ in code_of), None)
    return in_languages(model, languages.changed(languages.source, stated or languages.target))


def in_languages(model: Model, languages: Languages) -> Model:
    """The same weights, with these languages' codes around each input and output."""
    network, vocabulary = model.network, model.tokenizer
    assert isinstance(network, Pretrained) and isinstance(vocabulary, HubVocabulary)
    if languages.target:
        code = vocabulary.language_ids[languages.target]
        network = network.writing(code, as_start=vocabulary.starts_with_language)
    return replace(model, network=network, tokenizer=vocabulary.in_languages(languages))
