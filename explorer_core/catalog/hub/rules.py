"""The settings with which ``generate()`` overrules a model, applied one by one to name them."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
import transformers as hf
from torch import Tensor

from explorer_core.limits import MAX_TOKENS
from explorer_core.models.base import Ruling

# In generate()'s order: the setting, and its processor from the value, the config and the limit.
_PROCESSORS: dict[str, Any] = {
    "sequence_bias": lambda bias, *_: hf.SequenceBiasLogitsProcessor(bias),
    "repetition_penalty": lambda penalty, *_: hf.RepetitionPenaltyLogitsProcessor(float(penalty)),
    "no_repeat_ngram_size": lambda size, *_: hf.NoRepeatNGramLogitsProcessor(size),
    "bad_words_ids": lambda ids, config, _: hf.NoBadWordsLogitsProcessor(ids, config.eos_token_id),
    "min_length": lambda least, config, _: hf.MinLengthLogitsProcessor(least, config.eos_token_id),
    "min_new_tokens": lambda least, config, _: hf.MinLengthLogitsProcessor(
        least + 1, config.eos_token_id
    ),
    "forced_bos_token_id": lambda id_, *_: hf.ForcedBOSTokenLogitsProcessor(id_),
    "forced_eos_token_id": lambda id_, _, limit: hf.ForcedEOSTokenLogitsProcessor(limit + 1, id_),
    "exponential_decay_length_penalty": lambda decay, config, _: hf.ExponentialDecayLengthPenalty(
        decay, config.eos_token_id, 1
    ),
    "suppress_tokens": lambda ids, *_: hf.SuppressTokensLogitsProcessor(ids),
    "begin_suppress_tokens": lambda ids, config, _: hf.SuppressTokensAtBeginLogitsProcessor(
        ids, 1 if config.forced_bos_token_id is None else 2
    ),
}
# Settings that change generate()'s output, but which our loop does not follow.
_OTHERS = (
    "num_beams do_sample penalty_alpha dola_layers guidance_scale encoder_repetition_penalty "
    "encoder_no_repeat_ngram_size force_words_ids constraints stop_strings max_time token_healing "
    "watermarking_config"
).split()
_IDLE_AT_ONE = ("repetition_penalty", "encoder_repetition_penalty", "guidance_scale", "num_beams")


def _set(config: Any, names: Iterable[str]) -> dict[str, Any]:
    """Those of the settings that do anything. Zero is idle, unless it is a token's id."""
    values = {name: getattr(config, name, None) for name in names}
    return {
        name: value
        for name, value in values.items()
        if (value is not None if name.endswith("token_id") else value)
        and not (name in _IDLE_AT_ONE and value == 1)
    }


def in_force(config: Any) -> dict[str, Any]:
    """Setting -> value, of a ``GenerationConfig``. Sampling and beam settings are not rules."""
    found = _set(config, _PROCESSORS)
    if config.min_new_tokens is not None:  # it takes precedence
        found.pop("min_length", None)
    return found


def unapplied(config: Any) -> dict[str, Any]:
    found = _set(config, _OTHERS)
    limit = "max_new_tokens" if config.max_new_tokens else "max_length"
    if (getattr(config, limit) or MAX_TOKENS) < MAX_TOKENS:
        found[limit] = getattr(config, limit)
    if isinstance(ends := config.eos_token_id, list) and len(ends) > 1:
        found["eos_token_id"] = ends  # only the tokenizer's own ends an output
    return found


def start_token(config: Any, model_config: Any) -> int:
    """As generate() picks it. Where that gives up, padding: T5 and Marian are trained on it."""
    stated = getattr(model_config, "decoder_start_token_id", None)
    choices = (
        config.decoder_start_token_id,
        config.bos_token_id,
        stated,
        model_config.pad_token_id,
    )
    return next(id_ for id_ in choices if id_ is not None)


def apply(config: Any, written: Sequence[int], logits: Tensor, limit: int) -> Ruling:
    """``logits`` [vocabulary]. All ids are in the model's own numbering."""
    history = torch.tensor([[config.decoder_start_token_id, *written]])
    scores, likeliest, overruled_by = logits[None].clone(), logits.argmax(), ""
    for name, value in in_force(config).items():
        scores = _PROCESSORS[name](value, config, limit)(history, scores)
        overruled_by = "" if scores.argmax() == likeliest else overruled_by or name
    return Ruling(scores[0], overruled_by)
