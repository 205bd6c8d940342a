"""Each architecture's name, paper and colour, and where it departs from that paper."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class About:
    title: str
    short_title: str
    paper: str
    colour: str  # after Okabe and Ito, for colour-blind readers; legible on light and dark
    departures: Mapping[str, str]  # the part, such as "score" -> how it differs from the paper's


_TIED = "One embedding table, scaled by √width, serves both inputs and the output layer."
_IN_CHOS_MODEL = "The cell sits in Cho's encoder–decoder, so that only the cell differs."

CHO = About(
    "GRU encoder–decoder",
    "GRU",
    "Cho et al., 2014",
    "#d55e00",
    {
        "context": "c is the encoder's last state itself, where Cho's passes one more tanh layer.",
        "decoder": "The decoder's cell is the encoder's. In Cho's appendix, the decoder's reset "
        "gate comes after U and covers c too.",
        "embedding": _TIED,
    },
)
ELMAN = About(
    "Plain RNN encoder–decoder",
    "Elman",
    "Elman, 1990",
    "#1b93ad",
    {"wiring": _IN_CHOS_MODEL, "embedding": _TIED},
)
LSTM = About(
    "LSTM encoder–decoder",
    "LSTM",
    "Hochreiter and Schmidhuber, 1997",
    "#c4609a",
    {"wiring": _IN_CHOS_MODEL, "embedding": _TIED},
)
SUTSKEVER = About(
    "Stacked LSTM, source reversed",
    "Sutskever",
    "Sutskever et al., 2014",
    "#8268d6",
    {
        "size": "There are two layers, where Sutskever has four.",
        "source": "The end token is reversed with the source, so it is read first and not last.",
        "output": "A linear layer takes the top state to the embedding's width before the softmax.",
        "embedding": _TIED,
    },
)
BAHDANAU = About(
    "GRU with attention",
    "Attention",
    "Bahdanau et al., 2015",
    "#009e73",
    {
        "score": "Bahdanau's score has no W′y. It is added here because the previous state s has "
        "not yet read the token just written.",
        "decoder": "The first state comes from both directions, where Bahdanau's comes from the "
        "backward one.",
        "embedding": _TIED,
    },
)
TRANSFORMER = About(
    "Transformer",
    "Transformer",
    "Vaswani et al., 2017",
    "#2b83d1",
    {
        "positions": "Positions use base 1000 and put all sines before all cosines. Vaswani uses "
        "10000 and interleaves them.",
        "norm": "Each sub-layer normalises its input, and each stack ends in one more norm. "
        "Vaswani normalises after each sum.",
        "feed-forward": "The feed-forward layer uses GELU, where Vaswani has ReLU.",
        "training": "Training uses no dropout and no label smoothing.",
    },
)

# Pretrained models run as published. Their departures are from Vaswani's Transformer.
T5 = About(
    "T5",
    "T5",
    "Raffel et al., 2020",
    "#8268d6",
    {
        "score": "T5 does not divide its scores by √d, as Vaswani does.",
        "positions": "T5 adds no positions to its embeddings. Self-attention adds a learned bias "
        "b for the distance between two tokens, and cross-attention adds none.",
        "norm": "T5 normalises each sub-layer's input, by its size alone. Vaswani normalises after "
        "each sum.",
    },
)
BART = About(
    "BART",
    "BART",
    "Lewis et al., 2020",
    "#c4609a",
    {
        "positions": "BART learns its positions, where Vaswani's are sinusoids, and normalises "
        "their sum with the embeddings.",
        "feed-forward": "The feed-forward layer uses GELU, where Vaswani has ReLU.",
    },
)
MT5 = About("mT5", "mT5", "Xue et al., 2021", "#8268d6", T5.departures)
# For any T5 whose config says so, as flan-t5's and mT5's do.
GATED_FEED_FORWARD = (
    "The feed-forward layer is gated: it multiplies a {} by a second, linear map, where Vaswani "
    "has one ReLU."
)
_PRE_NORM = TRANSFORMER.departures["norm"]
_SINES_FIRST = "Positions put all sines before all cosines, where Vaswani interleaves them."
MBART = About(
    "mBART", "mBART", "Liu et al., 2020", "#c4609a", {**BART.departures, "norm": _PRE_NORM}
)
M2M100 = About(
    "M2M100 and NLLB",
    "M2M100",
    "Fan et al., 2021",
    "#1b93ad",
    {"positions": _SINES_FIRST, "norm": _PRE_NORM},
)
PEGASUS = About(
    "Pegasus",
    "Pegasus",
    "Zhang et al., 2020",
    "#a8780a",
    {"positions": _SINES_FIRST, "norm": _PRE_NORM},
)
MARIAN = About(
    "Marian",
    "Marian",
    "Junczys-Dowmunt et al., 2018",
    "#a8780a",
    {"positions": "Marian puts all sines before all cosines, where Vaswani interleaves them."},
)
