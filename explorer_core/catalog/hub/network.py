"""T5, BART and Marian behind the interface of our own networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, DynamicCache, EncoderDecoderCache

from explorer_core.catalog.hub import attention, kinds, rules, weights
from explorer_core.catalog.hub.vocabulary import HubVocabulary
from explorer_core.catalog.shapes import store_by_column
from explorer_core.limits import MAX_TOKENS
from explorer_core.models.base import Network, Ruling, State
from explorer_core.models.captions import architectures
from explorer_core.models.model import Model
from explorer_core.models.sites import Sites
from explorer_core.probe import Probe
from explorer_core.tasks import task_prefix
from explorer_core.tasks.pretrained import by_kind
from explorer_core.text.tokenizer import PAD
from explorer_core.trace import Positions

_ABOUT = {"t5": architectures.T5, "bart": architectures.BART, "marian": architectures.MARIAN}
_POSITIONS: dict[str, Positions] = {"t5": "relative", "bart": "learned", "marian": "sinusoids"}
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

    def __init__(self, module: Callable[[], Any], theirs: Sequence[int]) -> None:
        super().__init__()
        self._module, loaded = module, module()
        config, self._settings = loaded.config, loaded.generation_config
        family, is_t5 = config.model_type, config.model_type == "t5"
        self.about = _ABOUT[family]
        encoder, decoder = (
            ((config.num_layers, config.num_heads), (config.num_decoder_layers, config.num_heads))
            if is_t5
            else (
                (config.encoder_layers, config.encoder_attention_heads),
                (config.decoder_layers, config.decoder_attention_heads),
            )
        )
        self.sites = Sites(
            context="attention",
            attention={"cross": decoder, "encoder": encoder, "decoder": decoder},
            score="biased" if is_t5 else "scaled",
            norm="pre" if is_t5 else "post",
            positions=_POSITIONS[family],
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
        if self.sites.norm == "pre":
            residual = module.get_decoder().final_layer_norm(residual)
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
def _read(folder: Path) -> Any:
    module = weights.read_module(AutoModelForSeq2SeqLM, folder, attention.PROBED)
    attention.name_sites(module)
    module.size = module.num_parameters()  # before a tied output layer gets a copy of its own
    layers = (part for part in module.get_decoder().modules() if isinstance(part, nn.Linear))
    store_by_column(
        [module.lm_head, *(one for one in layers if one.in_features != one.out_features)]
    )
    return module


def open_model(name: str, folder: Path, evictable: bool) -> Model:
    """An evictable model gives up its weights when others have been used since."""
    kinds.check_kind(name, folder)
    loaded = weights.resident(_read, folder) if evictable else _read(folder)
    vocabulary = HubVocabulary(weights.read_tokenizer(folder), loaded.config.vocab_size)
    module = partial(weights.resident, _read, folder) if evictable else lambda: loaded
    network = Pretrained(module, vocabulary.theirs)
    kind = loaded.config.model_type
    model = Model(
        name, by_kind(kind).name, network, vocabulary, MAX_TOKENS, MAX_TOKENS, hub_type=kind
    )
    return replace(model, task_prefixes=task_prefix.listed_in(loaded.config.to_dict()))
