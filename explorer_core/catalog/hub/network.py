"""A model of transformers' behind the interface of our own networks."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from explorer_core.catalog.hub import attention, families, rules
from explorer_core.models.base import TARGET_LANGUAGE, Network, Ruling, State
from explorer_core.models.sites import Sites
from explorer_core.probe import ENCODER_OUTPUT, Probe
from explorer_core.text.tokenizer import PAD

_LOGITS_A_BATCH = 20_000_000


@dataclass(frozen=True)
class HubState(State):
    """The cache changes in place, so every state after the first is good for one use."""

    module: Any = None  # held, so that a decode outlives its weights' turn in memory
    cache: Any = None

    def select(self, rows: Tensor) -> "HubState":
        if self.position:
            self.cache.reorder_cache(rows)
        return replace(self, tensors=super().select(rows).tensors)


class Pretrained(Network):
    """Holds no weights: ``module`` gives them when asked. Tokens and logits are on the CPU."""

    _language_setting = ""  # the generation setting that a chosen language has taken over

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
        self._size, self._device = loaded.size, loaded.device
        self.batch_tokens = min(_LOGITS_A_BATCH // len(theirs), Network.batch_tokens)
        self._settings.decoder_start_token_id = rules.start_token(self._settings, config)
        self.rules = rules.in_force(self._settings)
        self.unapplied = rules.unapplied(self._settings)
        with torch.inference_mode(False):
            self._theirs = torch.tensor(theirs)
            self._ours = self._theirs.argsort()
            (self._moved,) = torch.where(self._theirs != torch.arange(len(theirs)))

    def first_tokens(self) -> list[int]:
        """The tokens that its settings put before every output, in our numbering."""
        stated = self._settings.forced_bos_token_id, self._settings.decoder_start_token_id
        return [int(self._ours[id_]) for id_ in stated if id_ is not None]

    def writing(self, language: int, as_start: bool) -> Self:
        """A copy on the same weights that starts from a language's token, or writes it first."""
        changed = copy.copy(self)
        changed._settings = copy.deepcopy(self._settings)
        changed._language_setting = "decoder_start_token_id" if as_start else "forced_bos_token_id"
        setattr(changed._settings, changed._language_setting, int(self._theirs[language]))
        changed.rules = rules.in_force(changed._settings)
        return changed

    def start(self, source: Tensor, probe: Probe) -> State:
        module = self._module()
        tokens = self._theirs[source].to(self._device)
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None].to(self._device)
        with attention.probing(probe, "encoder", 0):
            encoded = module.get_encoder()(tokens, attention_mask=padding)
        memory = probe(ENCODER_OUTPUT, encoded[0])
        return HubState({"memory": memory, "padding": padding}, 0, module)

    def step(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        assert isinstance(state, HubState)
        module, steps, at = state.module, tokens.size(1), state.position
        tokens, cache = self._theirs[tokens], state.cache
        if at == 0:
            tokens[:, 0] = self._settings.decoder_start_token_id
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        causal = torch.full((1, 1, steps, at + steps), -torch.inf).triu(at + 1)
        with attention.probing(probe, "decoder", at):
            features = module.get_decoder()(
                tokens.to(self._device),
                attention_mask=causal.to(self._device),
                encoder_hidden_states=state["memory"],
                encoder_attention_mask=state["padding"],
                cache=cache,
                use_cache=True,
            )[0]
        return self._logits(module, features), replace(state, position=at + steps, cache=cache)

    def read_out(self, residual: Tensor) -> Tensor:
        module, residual = self._module(), residual.to(self._device)
        if self._final_norm:
            residual = module.get_decoder().get_submodule(self._final_norm)(residual)
        return self._logits(module, residual)

    def _logits(self, module: Any, features: Tensor) -> Tensor:
        """[..., width] -> [..., vocabulary], in our numbering"""
        logits = module.lm_head(features * self._output_scale)
        if hasattr(module, "final_logits_bias"):
            logits += module.final_logits_bias
        logits = logits.cpu()
        logits[..., self._moved] = logits[..., self._theirs[self._moved]]
        return logits

    def rule(self, written: Sequence[int], logits: Tensor, limit: int) -> Ruling:
        history = self._theirs[list(written)].tolist()
        scores, setting = rules.apply(self._settings, history, logits[self._ours], limit)
        is_language = setting and setting == self._language_setting
        return Ruling(scores[self._theirs], TARGET_LANGUAGE if is_language else setting)

    def parameter_count(self) -> int:
        return self._size
