"""The settings with which ``generate()`` overrules a model, applied one by one to name them."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers as hf
from torch import Tensor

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
    "suppress_tokens": lambda ids, *_: hf.SuppressTokensLogitsProcessor(ids),
}
_IDLE = {"repetition_penalty": 1, "no_repeat_ngram_size": 0, "min_length": 0, "min_new_tokens": 0}


def in_force(config: Any) -> dict[str, Any]:
    """Setting -> value, of a ``GenerationConfig``. Sampling and beam settings are not rules."""
    values = {name: getattr(config, name, None) for name in _PROCESSORS}
    return {
        name: value for name, value in values.items() if value not in (None, [], _IDLE.get(name))
    }


def apply(config: Any, written: Sequence[int], logits: Tensor, limit: int, count: int) -> Ruling:
    """``logits`` [vocabulary]. All ids are in the model's own numbering."""
    history = torch.tensor([[config.decoder_start_token_id, *written]])
    scores, likeliest, overruled_by = logits[None].clone(), logits.argmax(), ""
    for name, value in in_force(config).items():
        scores = _PROCESSORS[name](value, config, limit)(history, scores)
        overruled_by = "" if scores.argmax() == likeliest else overruled_by or name
    best = scores[0].topk(count)
    return Ruling(best.indices[best.values > -torch.inf].tolist(), overruled_by)
