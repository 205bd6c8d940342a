"""A model of transformers' behind the interface of our own networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, DynamicCache, EncoderDecoderCache

from explorer_core.catalog.hub import attention, families, folders, rules, store, weights
from explorer_core.catalog.hub.vocabulary import HubVocabulary
from explorer_core.catalog.shapes import store_by_column
from explorer_core.limits import MAX_TOKENS
from explorer_core.models.base import Network, Ruling, State
from explorer_core.models.model import Model
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.tasks import task_prefix
from explorer_core.tasks.pretrained import TASKS
from explorer_core.text.tokenizer import PAD

_LOGITS_A_BATCH = 20_000_000


@dataclass(frozen=True)
class HubState(State):
    """The cache changes in place, so a state is good for one use."""

    module: Any = None  # held, so that a decode outlives its weights' turn in memory
    cache: Any = None

    def select(self, rows: Tensor) -> "HubState":
        self.cache.reorder_cache(rows)
        return replace(self, tensors=super().select(rows).tensors)


class Pretrained(Network):
    """Holds no weights: ``module`` gives them when asked."""

    def __init__(
        self, family: families.Family, module: Callable[[], Any], theirs: Sequence[int]
    ) -> None:
        super().__init__()
        self._module, loaded = module, module()
        config, self._settings = loaded.config, loaded.generation_config
        self.about, self._final_norm = family.about, family.final_norm
        encoder, decoder = (family.layout.shape(config, side) for side in ("encoder", "decoder"))
        self.sites = Sites(
            context="attention",
            attention={"cross": decoder, "encoder": encoder, "decoder": decoder},
            score=family.score,
            norm=family.norm,
            positions=family.positions,
        )
        scaled = getattr(config, "scale_decoder_outputs", False)
        self._output_scale = config.d_model**-0.5 if scaled else 1.0
        self._size = loaded.size
        self.batch_tokens = min(_LOGITS_A_BATCH // len(theirs), Network.batch_tokens)
        self._settings.decoder_start_token_id = rules.start_token(self._settings, config)
        self.rules = rules.in_force(self._settings)
        self.unapplied = rules.unapplied(self._settings)
        with torch.inference_mode(False):
            self._theirs = torch.tensor(theirs)
            self._ours = self._theirs.argsort()
            (self._moved,) = torch.where(self._theirs != torch.arange(len(theirs)))

    def start(self, source: Tensor, probe: Probe) -> State:
        module = self._module()
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None]
        with attention.probing(probe, "encoder", 0):
            encoded = module.get_encoder()(self._theirs[source], attention_mask=padding)
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        return HubState({"memory": encoded[0], "padding": padding}, 0, module, cache)

    def step(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        assert isinstance(state, HubState)
        module, steps, at = state.module, tokens.size(1), state.position
        tokens = self._theirs[tokens]
        if at == 0:
            tokens[:, 0] = self._settings.decoder_start_token_id
        causal = torch.full((1, 1, steps, at + steps), -torch.inf).triu(at + 1)
        with attention.probing(probe, "decoder", at):
            features = module.get_decoder()(
                tokens,
                attention_mask=causal,
                encoder_hidden_states=state["memory"],
                encoder_attention_mask=state["padding"],
                cache=state.cache,
                use_cache=True,
            )[0]
        return self._logits(module, features), replace(state, position=at + steps)

    def read_out(self, residual: Tensor) -> Tensor:
        module = self._module()
        if self._final_norm:
            residual = module.get_decoder().get_submodule(self._final_norm)(residual)
        return self._logits(module, residual)

    def _logits(self, module: Any, features: Tensor) -> Tensor:
        """[..., width] -> [..., vocabulary], in our numbering"""
        logits = module.lm_head(features * self._output_scale)
        if hasattr(module, "final_logits_bias"):
            logits += module.final_logits_bias
        logits[..., self._moved] = logits[..., self._theirs[self._moved]]
        return logits

    def rule(self, written: Sequence[int], logits: Tensor, limit: int, count: int) -> Ruling:
        history = self._theirs[list(written)].tolist()
        ruling = rules.apply(self._settings, history, logits[self._ours], limit, count)
        return ruling._replace(tokens=self._ours[ruling.tokens].tolist())

    def parameter_count(self) -> int:
        return self._size


@torch.inference_mode(False)
def _read(parts: folders.Parts) -> Any:
    module = weights.read_module(AutoModelForSeq2SeqLM, parts.base, attention.PROBED, parts.adapter)
    attention.name_sites(module, families.FAMILIES[module.config.model_type].layout)
    module.size = module.num_parameters()  # before a tied output layer gets a copy of its own
    layers = (part for part in module.get_decoder().modules() if isinstance(part, nn.Linear))
    oblong = [one for one in layers if one.in_features != one.out_features]
    store_by_column(one for one in [module.lm_head, *oblong] if isinstance(one, nn.Linear))
    return module


def open_model(name: str, folder: Path, evictable: bool) -> Model:
    """An evictable model gives up its weights when others have been used since."""
    parts = folders.locate(name, folder, store.base_on_disk)
    family = families.in_folder(name, parts.base)
    loaded = weights.resident(_read, parts) if evictable else _read(parts)
    vocabulary = HubVocabulary(weights.read_tokenizer(parts.tokenizer), loaded.config.vocab_size)
    module = partial(weights.resident, _read, parts) if evictable else lambda: loaded
    network = Pretrained(family, module, vocabulary.theirs)
    return Model(
        name,
        TASKS[family.task].name,
        network,
        vocabulary,
        MAX_TOKENS,
        MAX_TOKENS,
        hub_task=family.task,
        notices=parts.notices,
        task_prefixes=task_prefix.listed_in(loaded.config.to_dict()),
    )
