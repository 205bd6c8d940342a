"""One record for each kind of pretrained model that can be opened. Nothing else asks the kind."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS
from explorer_core.models.captions import architectures
from explorer_core.models.captions.architectures import About
from explorer_core.trace import Norm, Positions, Score

_OTHER_HEADS = ("Classification", "QuestionAnswering", "CausalLM", "EncoderModel")


@dataclass(frozen=True)
class Layout:
    """The names under which transformers keeps a model's parts."""

    sizes: Mapping[str, tuple[str, str]]  # side -> the config's counts of layers and of heads
    layers: str  # within the encoder or the decoder
    self_attention: str  # within a layer
    cross_attention: str
    key: str  # the projections within an attention
    value: str
    output: str
    # side -> for each sub-layer of a layer, the module whose output is the residual stream after it
    stream_after: Mapping[str, tuple[str, ...]]

    def shape(self, config: object, side: str) -> tuple[int, int]:
        """How many layers that side has, and how many heads each."""
        layers, heads = self.sizes[side]
        return getattr(config, layers), getattr(config, heads)


@dataclass(frozen=True)
class Family:
    about: About  # its title, paper and colour, and how it departs from Vaswani's Transformer
    layout: Layout
    score: Score
    norm: Norm
    positions: Positions
    task: str  # of ``tasks.pretrained.TASKS``
    task_if_none_listed: str = ""  # in its place, where a config has no task_specific_params
    final_norm: str = ""  # the decoder's module between its last layer and the logits
    offered: Mapping[str, int] = field(default_factory=dict)  # hub ids in the picker -> megabytes


_AS_T5 = Layout(
    sizes={"encoder": ("num_layers", "num_heads"), "decoder": ("num_decoder_layers", "num_heads")},
    layers="block",
    self_attention="layer.0.SelfAttention",
    cross_attention="layer.1.EncDecAttention",
    key="k",
    value="v",
    output="o",
    stream_after={"encoder": ("layer.0", "layer.1"), "decoder": ("layer.0", "layer.1", "layer.2")},
)
_AS_BART = Layout(
    sizes={
        "encoder": ("encoder_layers", "encoder_attention_heads"),
        "decoder": ("decoder_layers", "decoder_attention_heads"),
    },
    layers="layers",
    self_attention="self_attn",
    cross_attention="encoder_attn",
    key="k_proj",
    value="v_proj",
    output="out_proj",
    stream_after={  # each norm comes after its sub-layer's sum
        "encoder": ("self_attn_layer_norm", "final_layer_norm"),
        "decoder": ("self_attn_layer_norm", "encoder_attn_layer_norm", "final_layer_norm"),
    },
)

# By the ``model_type`` of a config.
FAMILIES = {
    "t5": Family(
        architectures.T5,
        _AS_T5,
        score="biased",
        norm="pre",
        positions="relative",
        task="instructions",
        task_if_none_listed="any text",
        final_norm="final_layer_norm",
        offered={"google-t5/t5-small": 242, "google/flan-t5-small": 308},
    ),
    "bart": Family(
        architectures.BART,
        _AS_BART,
        score="scaled",
        norm="post",
        positions="learned",
        task="gaps",
        offered={"facebook/bart-base": 558},
    ),
    "marian": Family(
        architectures.MARIAN,
        _AS_BART,
        score="scaled",
        norm="post",
        positions="sinusoids",
        task="sentences",
    ),
}


def in_folder(name: str, folder: Path) -> Family:
    """The family of the config in ``folder``. Raises InputError if the model cannot be opened."""
    config = json.loads((folder / "config.json").read_bytes())
    if (kind := config.get("model_type")) not in FAMILIES:
        *others, last = (family.about.short_title for family in FAMILIES.values())
        known = f"{', '.join(others)} and {last}"
        raise InputError(f"{name} is a {kind} model. Only {known} can be opened.")
    for architecture in config.get("architectures") or ():
        if architecture.endswith(_OTHER_HEADS):
            raise InputError(
                f"{name} is a {architecture}, which was not trained to turn one text into "
                "another. Open the model that it was made from instead."
            )
    if not config.get("share_encoder_decoder_embeddings", True):
        raise InputError(f"{name} has two vocabularies. Only a shared one is supported.")
    if config.get("max_position_embeddings", MAX_TOKENS) < MAX_TOKENS:
        raise InputError(f"{name} has fewer than the {MAX_TOKENS} positions that an input needs.")
    family = FAMILIES[kind]
    if family.task_if_none_listed and not config.get("task_specific_params"):
        return replace(family, task=family.task_if_none_listed)
    return family
