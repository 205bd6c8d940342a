"""One sentence through an encoder, a decoder and an encoder-decoder; and which to choose."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from explorer_core.analysis import attention, families
from explorer_core.catalog.hub import store
from explorer_core.figures import curves, heatmaps, style
from explorer_core.imports import SLOW_IMPORT
from explorer_core.models.cho import Cho
from explorer_core.models.transformer import Transformer
from explorer_core.tasks.pretrained import T5_PREFIX
from explorer_core.text.numbers import percent
from explorer_core.text.words import visible
from explorer_core.trace import Array, Candidates
from explorer_core.ui import frame, markup
from explorer_core.ui.frame import sharing
from explorer_core.ui.markup import tag
from explorer_core.ui.state import library, results
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import downloads, figures
from explorer_core.ui.widgets.row import row

if TYPE_CHECKING:
    from explorer_core.catalog.hub.halves import Prediction

SENTENCE = Choice("sentence", "She poured the [MASK] into a cup.")
LAYER = Choice("layer", 2, {layer: str(layer) for layer in range(6)})
COLOURS = {"encoder": "#009e73", "decoder": "#d55e00", "encoder–decoder": "#8268d6"}
ABOUT = {
    "encoder": ("BERT", "Reads a whole text, and labels or embeds it."),
    "decoder": ("GPT", "Continues a text, one token at a time."),
    "encoder–decoder": ("T5, BART", "Reads one text and writes another."),
}
COLUMNS = (4, 4, 4, 3)
WIDTH = Choice("width", 512, {width: f"width d = {width}" for width in (128, 512, 2048)})
USE = Choice("use", 4, dict(enumerate(families.USES)))


@results.shared(64)
def _halves(
    encoder: Path, decoder: Path, before: str, after: str
) -> "tuple[Prediction, Prediction]":
    with SLOW_IMPORT:
        from explorer_core.catalog.hub import halves

    return halves.fill(encoder, before, after), halves.continue_from(decoder, before)


def _guesses(candidates: Candidates) -> str:
    return ", ".join(f"{visible(token)} {percent(chance)}" for token, chance in candidates)


def _column(
    family: str, name: str, output: str, weights: Array, rows: list[str], columns: list[str]
) -> None:
    """``weights`` [head, query, key]"""
    said, mean = tag("p", output, classes="output long two-lines"), weights.mean(axis=0)
    note = name.rpartition("/")[2]
    markup.card_row([markup.card(family.capitalize(), COLOURS[family], said, note=note)])
    limits = style.up_to_peak(mean)
    chart = heatmaps.token_map(
        mean, rows, columns, ("query", "key"), (340, 290), limits=limits, numbered=False
    )
    figures.show(chart, f"{family.replace('–', '-')}-attention", f"The {family}'s attention")


def _guide(hidden: str) -> None:
    markup.caption(
        "Real attention, above its mask.",
        "A row shows where one token looked, as the mean over the layer's heads. In a mask, dark "
        "is forbidden.",
    )
    markup.caption("The encoder", "fills the gap from the words on both sides.")
    markup.caption("The decoder", "has only the words before the gap, and goes on from there.")
    reads = "the sentence as you typed it" if hidden else "it with the encoder's word in the gap"
    markup.caption(
        "The encoder–decoder", f"translates {reads}. This is its cross-attention, by word."
    )


def _three_models(encoder: Path, decoder: Path, sentence: str, layer: int) -> None:
    (before, after), hidden = families.around_gap(sentence), families.hidden_word(sentence)
    with st.spinner("Running three models."):
        filled, continued = _halves(encoder, decoder, before, after)
        whole = sentence if hidden else f"{before} {filled.guesses[0][0]}{after}"
        translated = results.trace(library.model(store.T5), View(store.T5, T5_PREFIX + whole))
    no_gap = f"The sentence has no [MASK], so the encoder and the decoder guess “{hidden}”."
    markup.notices([no_gap, *translated.notices] if hidden else translated.notices)
    both, left = (visible(one.guesses[0][0]) for one in (filled, continued))
    markup.caption(
        f"Seeing both sides of the gap, the encoder guesses “{both}”. Seeing only the words before "
        f"it, the decoder guesses “{left}”."
    )
    cross = attention.maps(translated, "cross", words=True)
    first, second, third, aside = st.columns(COLUMNS)
    with first:
        output, tokens = _guesses(filled.guesses), filled.tokens
        _column("encoder", store.ENCODER, output, filled.attention[layer], tokens, tokens)
    with second:
        output, tokens = f"…{continued.continuation}", continued.tokens
        _column("decoder", store.DECODER, output, continued.attention[layer], tokens, tokens)
    with third:
        labels = cross.rows.labels, cross.columns.labels
        _column("encoder–decoder", store.T5, translated.text, cross.weights[layer], *labels)
    with aside:
        _guide(hidden)
    _masks(len(filled.tokens), len(continued.tokens), *map(len, labels))


def _draw() -> None:
    with frame.messages_for_bad_input():
        _side_by_side()
    _choosing()


def _side_by_side() -> None:
    folders = {name: store.on_disk(name) for name in (store.ENCODER, store.DECODER, store.T5)}
    encoder, decoder, t5 = folders.values()
    with row("own-sentence") as line:
        sentence = line.line("Type a sentence with a [MASK]", SENTENCE)
        layer = line.pick("Layer", LAYER, as_list=True)
        line.add(sharing.link_button())
    if encoder and decoder and t5:
        _three_models(encoder, decoder, sentence, layer)
    else:
        downloads.offer([name for name, folder in folders.items() if not folder])
        _masks(10, 10, 6, 10)
    markup.how_to_read(
        "The three families use the same attention, and differ in what may look at what. A mask "
        "adds −∞ to a score, so that its weight is exactly 0. A prefix LM is one stack that reads "
        "its prompt like an encoder and writes the rest like a decoder.",
        r"\alpha = \operatorname{softmax}\!\big(QK^\top / \sqrt{d} + M\big), \quad "
        r"M_{ij} \in \{0, -\infty\}",
    )


def _masks(read: int, continued: int, written: int, source: int) -> None:
    itself = "input", "input"
    masks = {
        "Full": ("all see all.", families.mask(read, read, read), itself),
        "Causal": ("none sees ahead.", families.mask(continued, continued, 0), itself),
        "Cross": (
            "the output sees all of the source.",
            families.mask(written, source, source),
            ("output", "source"),
        ),
        "Prefix-LM": ("full, then causal.", families.mask(read, read, read // 2), itself),
    }
    for place, (name, (reading, allowed, axes)) in zip(
        st.columns(COLUMNS), masks.items(), strict=True
    ):
        with place:
            markup.caption(f"{name} mask:", reading)
            chart = heatmaps.mask(allowed, axes, style.WEIGHT_COLOURS[-1], 125)
            figures.show(chart, f"{name.lower()}-mask", f"{name} mask")


def _choosing() -> None:
    chooser, cost = st.columns([2, 3], gap="large")
    with chooser:
        markup.caption("Which family, and at what cost?")
        with row("use") as line:
            use = line.pick("I want to", USE, as_list=True)
        family, why = families.USES[USE.titles[use]]
        cards = (
            markup.card(
                name.capitalize(),
                COLOURS[name],
                tag("p", tag("b", why) if name == family else about),
                note=examples,
                chosen=name == family,
            )
            for name, (examples, about) in ABOUT.items()
        )
        markup.card_row(cards, "stacked")
    with cost:
        with row("width") as line:
            width = line.pick("Width", WIDTH)
        markup.caption(
            f"Past {width:,} tokens, a layer of attention costs more than a GRU's.",
            "It compares every pair of tokens. The counts come from the equations.",
        )
        points = [
            {"series": name, "x": tokens, "y": count / 1e9}
            for tokens in range(0, 4097, 64)
            for name, count in families.multiplications(tokens, width).items()
        ]
        colours = {"Self-attention": Transformer.about.colour, "GRU": Cho.about.colour}
        chart = curves.lines(
            points, colours, ("tokens, n", "multiplications, billions"), 370, limit=(width, "n = d")
        )
        figures.show(chart, "cost", "The cost of self-attention and of a GRU, by length")
    with chooser:
        markup.caption(
            "All three pay the n² term,",
            "in time and in memory for the weights. They won anyway, because a layer handles all "
            "its tokens at once, while a GRU must take n steps, one after another.",
        )
        st.latex(r"\text{attention: } 4nd^2 + 2n^2 d, \qquad \text{GRU: } 6nd^2")


TAB = Tab("", "", _draw, (SENTENCE, LAYER, USE, WIDTH))
