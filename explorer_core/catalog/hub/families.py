"""One record for each kind of pretrained model that can be opened. Nothing else asks the kind."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from explorer_core.errors import InputError
from explorer_core.models.captions import architectures
from explorer_core.models.captions.architectures import About
from explorer_core.trace import Norm, Positions, Score

_OTHER_HEADS = ("Classification", "QuestionAnswering", "CausalLM", "EncoderModel")
_ACTIVATIONS = {"gelu": "GELU", "relu": "ReLU", "silu": "SiLU"}


class Tap(NamedTuple):
    """A value within a layer: what a module gives or, with ``is_input``, what it is given."""

    module: str  # "" is the layer itself
    is_input: bool = False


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
    after_neurons: Mapping[str, str]  # side -> the feed-forward layer's second linear map
    # side -> the residual stream after each sub-layer of a layer
    stream_after: Mapping[str, tuple[Tap, ...]]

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
    # Where the tokenizer puts a language's code last, the decoder starts from that code.
    may_start_with_language: bool = False
    offered: Mapping[str, int] = field(default_factory=dict)  # hub ids in the picker -> megabytes


_AS_T5 = Layout(
    sizes={"encoder": ("num_layers", "num_heads"), "decoder": ("num_decoder_layers", "num_heads")},
    layers="block",
    self_attention="layer.0.SelfAttention",
    cross_attention="layer.1.EncDecAttention",
    key="k",
    value="v",
    output="o",
    after_neurons={"encoder": "layer.1.DenseReluDense.wo", "decoder": "layer.2.DenseReluDense.wo"},
    stream_after={
        "encoder": (Tap("layer.0"), Tap("layer.1")),
        "decoder": (Tap("layer.0"), Tap("layer.1"), Tap("layer.2")),
    },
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
    after_neurons={"encoder": "fc2", "decoder": "fc2"},
    stream_after={  # each norm comes after its sub-layer's sum
        "encoder": (Tap("self_attn_layer_norm"), Tap("final_layer_norm")),
        "decoder": (
            Tap("self_attn_layer_norm"),
            Tap("encoder_attn_layer_norm"),
            Tap("final_layer_norm"),
        ),
    },
)
# The names are BART's, but each norm comes before its sub-layer. So a sum enters the next norm.
_AS_MBART = replace(
    _AS_BART,
    stream_after={
        "encoder": (Tap("final_layer_norm", is_input=True), Tap("")),
        "decoder": (
            Tap("encoder_attn_layer_norm", is_input=True),
            Tap("final_layer_norm", is_input=True),
            Tap(""),
        ),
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
    "mt5": Family(
        architectures.MT5,
        _AS_T5,
        score="biased",
        norm="pre",
        positions="relative",
        task="sentences",
        final_norm="final_layer_norm",
    ),
    "mbart": Family(
        architectures.MBART,
        _AS_MBART,
        score="scaled",
        norm="pre",
        positions="learned",
        task="sentences",
        final_norm="layer_norm",
        may_start_with_language=True,
    ),
    "m2m_100": Family(
        architectures.M2M100,
        _AS_MBART,
        score="scaled",
        norm="pre",
        positions="sinusoids",
        task="sentences",
        final_norm="layer_norm",
    ),
    "pegasus": Family(
        architectures.PEGASUS,
        _AS_MBART,
        score="scaled",
        norm="pre",
        positions="sinusoids",
        task="summaries",
        final_norm="layer_norm",
    ),
}


def _with_its_feed_forward(family: Family, config: Mapping[str, Any]) -> Family:
    """Add the departure of a gated feed-forward layer, which only the config tells."""
    gated, _, activation = config.get("feed_forward_proj", "").partition("-")
    if gated != "gated":
        return family
    sentence = architectures.GATED_FEED_FORWARD.format(_ACTIVATIONS.get(activation, activation))
    departures = {**family.about.departures, "feed-forward": sentence}
    return replace(family, about=replace(family.about, departures=departures))


def in_folder(name: str, folder: Path) -> Family:
    """The family of the config in ``folder``. Raises InputError if the model cannot be opened."""
    return of_config(name, json.loads((folder / "config.json").read_bytes()))


def of_config(name: str, config: Mapping[str, Any]) -> Family:
    """The same for a config that is already read."""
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
    family = _with_its_feed_forward(FAMILIES[kind], config)
    if family.task_if_none_listed and not config.get("task_specific_params"):
        return replace(family, task=family.task_if_none_listed)
    return family
