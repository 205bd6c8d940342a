"""The Transformer's two halves on their own: an encoder fills a gap, and a decoder continues."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

from explorer_core.catalog.hub import weights
from explorer_core.text.tokenizer import START_LABEL, UNFINISHED
from explorer_core.trace import Array, Candidates

CONTINUED = 5  # tokens
GUESSES = 3
_TOKENIZING = threading.Lock()
_tokenizer = cache(weights.read_tokenizer)


@dataclass(frozen=True)
class Prediction:
    tokens: list[str]
    attention: Array  # [layer, head, query, key]
    guesses: Candidates  # for the gap
    continuation: str = ""


def _read_encoder(folder: Path) -> Any:
    return weights.read_module(AutoModelForMaskedLM, folder, "eager")


def _read_decoder(folder: Path) -> Any:
    return weights.read_module(AutoModelForCausalLM, folder, "eager")


def _split(tokenizer: Any, text: str) -> tuple[list[int], list[str]]:
    """Ids, and labels that spell the text as typed. A typed special token is only text."""
    with _TOKENIZING:
        found = tokenizer(
            text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True
        )
    return found.input_ids, [text[start:end] for start, end in found.offset_mapping]


def _written(tokenizer: Any, id_: int) -> str:
    return tokenizer.decode([id_]).replace("\ufffd", UNFINISHED).replace("##", "-", 1)


@torch.inference_mode()
def _look(module: Any, tokenizer: Any, ids: list[int], gap: int) -> tuple[Array, Candidates]:
    result = module(torch.tensor([ids]), output_attentions=True)
    best = result.logits[0, gap].softmax(dim=-1).topk(GUESSES)
    guesses = zip(best.indices.tolist(), best.values.tolist(), strict=True)
    attention = torch.cat(result.attentions).numpy()
    return attention, tuple((_written(tokenizer, id_), chance) for id_, chance in guesses)


def fill(folder: Path, before: str, after: str) -> Prediction:
    module, tokenizer = weights.resident(_read_encoder, folder), _tokenizer(folder)
    (left, opening), (right, closing) = _split(tokenizer, before), _split(tokenizer, after)
    ids = [tokenizer.cls_token_id, *left, tokenizer.mask_token_id, *right, tokenizer.sep_token_id]
    tokens = [tokenizer.cls_token, *opening, tokenizer.mask_token, *closing, tokenizer.sep_token]
    return Prediction(tokens, *_look(module, tokenizer, ids, 1 + len(left)))


def continue_from(folder: Path, before: str) -> Prediction:
    module, tokenizer = weights.resident(_read_decoder, folder), _tokenizer(folder)
    ids, tokens = _split(tokenizer, before) if before else ([tokenizer.bos_token_id], [START_LABEL])
    prompt = torch.tensor([ids])
    whole = module.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=CONTINUED,
        do_sample=False,
        pad_token_id=tokenizer.eos_token_id,
    )[0].tolist()
    new = [_written(tokenizer, id_) for id_ in whole[len(ids) :]]
    return Prediction(tokens + new, *_look(module, tokenizer, whole, len(ids) - 1), "".join(new))
