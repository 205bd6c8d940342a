"""Attention maps: every head at a glance, one of them large, and another model's beside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from explorer_core import tasks
from explorer_core.analysis import attention
from explorer_core.analysis.findings.head_labels import meaning
from explorer_core.analysis.findings.store import HeadLabel
from explorer_core.decoding.edits import AblateHead
from explorer_core.figures import heatmaps, studies, style
from explorer_core.figures.heatmaps import AXES
from explorer_core.models.model import Model
from explorer_core.models.sites import Sites
from explorer_core.text.glossary import gloss
from explorer_core.text.numbers import percent
from explorer_core.text.words import joined, visible, word_groups
from explorer_core.trace import Array, head_label
from explorer_core.trace import attention as weights_of
from explorer_core.ui import frame, markup
from explorer_core.ui.screens.attention import two_models
from explorer_core.ui.state import findings, library, view
from explorer_core.ui.state.library import Offer
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import OUTPUT, Choice, Tab, switch
from explorer_core.ui.widgets import figures, formulas, glosses, player, worked
from explorer_core.ui.widgets.row import Row, row

KINDS = {"cross": "Cross-attention", "encoder": "Encoder self", "decoder": "Decoder self, masked"}
KIND = Choice("kind", "cross")
HEAD: Choice[Any] = Choice("head", None, belongs_to=("model",))
STEP, COLUMN = (Choice(name, -1, belongs_to=OUTPUT) for name in ("step", "column"))
WORDS, HIDE = switch("words"), switch("hide")
COMPARE = Choice("compare", "", belongs_to=("task",))
SCALED = r"\alpha = \operatorname{softmax}\!\big(q \cdot k / \sqrt{d}\big)"
BIASED = r"\alpha = \operatorname{softmax}(q \cdot k + b)"
MOSTLY_HIDDEN = 0.3  # past this share, what is left would be too dim on the usual scale
ADDITIVE = r"\alpha = \operatorname{softmax}\!\big(v^\top \tanh(W s + W' y + U h)\big)"


def _score(sites: Sites) -> str:
    return ADDITIVE if sites.additive else BIASED if sites.score == "biased" else SCALED


def with_attention(run: Run) -> Run | None:
    return run.having("attention", lambda model: model.sites.attention)


def _switch_to_mean(model: Model, mean: bool) -> None:
    view.choose(HEAD, player.MEAN if mean else findings.best_head(model) or (0, 0))


def _compared(line: Row, model: Model) -> Offer | None:
    """Offer every other listed model, those that can read this one's inputs first."""
    offers, task = library.available()[0], tasks.of(model)
    others = [offer for offer in offers.values() if offer.name != view.get().model]
    others.sort(
        key=lambda one: (one.task.name != task.name, one.task.compared_with != task.compared_with)
    )
    titles = {"": "nothing"} | {offer.name: offer.name.rpartition("/")[2] for offer in others}
    return offers.get(line.pick("Compare with", COMPARE, titles, as_list=True))


def _picked_cell(maps: attention.Maps, shown: Array) -> tuple[int, int]:
    """Tokens are remembered, so merging or hiding some leaves the same words picked."""
    steps, keys = len(maps.rows.tokens), len(maps.columns.tokens)
    step = view.chosen(STEP, range(steps), min(steps // 2, heatmaps.WINDOW // 4))
    row = maps.rows.holding(step, len(shown) // 2)
    key = view.chosen(COLUMN, range(keys))
    return row, maps.columns.holding(key, int(shown[row].argmax()))


def _pick_cell(rows: attention.Axis, columns: attention.Axis, cell: list[int]) -> None:
    row, column = cell
    view.choose(STEP, rows.groups[row].start)
    view.choose(COLUMN, columns.groups[column].start)


def _with_glosses(run: Run, axis: attention.Axis) -> list[str]:
    words = {at: word for word in word_groups(axis.tokens) for at in word}
    listed = glosses.glossary(run.model, run.trace.source) if glosses.shown() else {}
    named = []
    for label, group in zip(axis.labels, axis.groups, strict=True):
        word = words[group.start]
        english = gloss(listed, joined(axis.tokens[word.start : word.stop]).strip())
        named.append(f"{visible(label)} ({english})" if english else visible(label))
    return named


def _glossed(run: Run, kind: str, maps: attention.Maps) -> tuple[list[str], list[str]] | None:
    """The rows' and the columns' labels for a tooltip, with the English of each French word."""
    if kind == "encoder" or not glosses.glossary(run.model):
        return None
    plain = list(map(visible, maps.columns.labels))
    columns = _with_glosses(run, maps.columns) if kind == "decoder" else plain
    return _with_glosses(run, maps.rows), columns


def _labels(run: Run, kind: str) -> dict[attention.Head, HeadLabel]:
    """Give the heads' labels, and first measure them if the visitor has asked for that."""
    if view.visit().get("label") == run.model.name and findings.heads(run.model) is None:
        with markup.progress("Measuring where each head looks.") as report:
            findings.measure_heads(run.model, report)
        if not findings.heads(run.model):
            markup.notices(["No label fits any head of this model."], "hint")
    return findings.head_labels(run.model, kind)


def _about_label(label: HeadLabel | None) -> str:
    return f" {meaning(label)}" if label else ""


def _hidden(share: float, hiding: bool) -> str:
    return f" {percent(share)} of the weight is hidden with the special tokens." if hiding else ""


def _agreement(maps: attention.Maps, row: int) -> str:
    """Say how many different tokens the heads look at most, in one row."""
    peaks, query = maps.weights[:, :, row].argmax(axis=-1), visible(maps.rows.labels[row])
    count = len(np.unique(peaks))
    where = f"{count} different tokens" if count > 1 else "the same token"
    return f"For “{query}”, the {peaks.size} heads favour {where}."


def _draw() -> None:
    asked = frame.current()
    others = library.available()[0].keys() - {asked.model.name}
    if not asked.model.sites.attention and view.typed(COMPARE) in others:
        with row("head-choices") as line:  # with no heads of its own, it can still be compared
            other = _compared(line, asked.model)
        if other:
            with frame.messages_for_bad_input():
                _beside(asked, other, "cross", (0, 0), words=False, hiding=False)
            return
    if (run := with_attention(asked)) is None:
        return
    model, sites = run.model, run.model.sites
    with row("head-choices") as line:
        kind = line.pick("Kind", KIND, {kind: KINDS[kind] for kind in sites.attention})
        layers, per_layer = sites.attention[kind]
        several = layers * per_layer > 1
        head = player.chosen_head(run, HEAD, kind) if several else (0, 0)
        if several:
            line.checkbox("Mean over heads", head is None, partial(_switch_to_mean, model))
        words = line.toggle("Merge pieces into words", WORDS)
        hiding = line.toggle("Hide special tokens", HIDE)
        other = _compared(line, model)
        if findings.heads(model) is None and not other:
            line.button("Label the heads", partial(view.visit().update, label=model.name))
    if other:
        with frame.messages_for_bad_input():
            _beside(run, other, kind, head, words, hiding)
        return
    labels = _labels(run, kind)
    maps = attention.maps(run.trace, kind, words, hiding)
    shown, hidden = maps.of(head)
    cell = _picked_cell(maps, shown)
    brighten = hiding and float(maps.hidden.mean()) > MOSTLY_HIDDEN

    widths = [7, 7, 5] if per_layer > 4 else [5, 8, 6] if several else [13, 6]
    *glance, large, formula = st.columns(widths)
    for place in glance:
        with place:
            markup.caption(
                _agreement(maps, cell[0]),
                "Click one to enlarge it." + " Each is scaled to its own peak." * brighten,
            )
            names = findings.head_titles(model, kind)
            player.gallery(run, kind, maps, head, brighten, HEAD, names)
    with large:
        name = player.head_name(head) if several else "The model"
        about = _about_label(labels.get(head) if head else None) + _hidden(hidden, hiding)
        query, key = maps.rows.labels[cell[0]], maps.columns.labels[int(shown[cell[0]].argmax())]
        markup.caption(
            f"{name} looks most at “{visible(key)}” for “{visible(query)}”.",
            f"Each row shows where one token looked.{about}",
        )
        figure = heatmaps.token_map(
            shown,
            maps.rows.labels,
            maps.columns.labels,
            AXES[kind],
            (1210 * widths[-2] // sum(widths), 430),
            limits=style.up_to_peak(shown) if brighten or head is None else (0, 1),
            picked=cell,
            fields=player.date_fields(run) if kind == "cross" and not words else (),
            hovered=_glossed(run, kind, maps),
        )
        figures.show(
            figure,
            "head",
            f"Attention weights of {name if several else model.name}",
            cell=partial(_pick_cell, maps.rows, maps.columns),
            changes=run.changes,
        )
    with formula:
        _work_through(run, kind, maps, head, cell, shown)
    markup.how_to_read(
        "A head compares one token's query with every token's key, and a softmax turns the "
        "scores into weights that sum to 1 along the row. Its output is the values, mixed by "
        "those weights. When pieces merge into words, columns add and rows average. Dotted boxes "
        "mark a date's fields." + formulas.departures(run.model, "score"),
        _score(sites) + r", \quad \text{out} = \sum_j \alpha_j\, \text{value}_j",
    )


def _work_through(
    run: Run,
    kind: str,
    maps: attention.Maps,
    head: tuple[int, int] | None,
    cell: tuple[int, int],
    shown: Array,
) -> None:
    rows, columns = maps.rows.groups[cell[0]], maps.columns.groups[cell[1]]
    labels = visible(maps.rows.labels[cell[0]]), visible(maps.columns.labels[cell[1]])
    note = "Click any cell to work it through."
    if head is None:
        each = maps.weights[:, :, cell[0], cell[1]]
        layer, strongest = np.unravel_index(each.argmax(), each.shape)
        head = int(layer), int(strongest)
        note = f"This is the mean of {each.size} heads. Below, the strongest: {head_label(*head)}."
    query, key = attention.strongest(weights_of(run.trace, kind)[head], rows, columns)
    if len(rows) * len(columns) > 1:
        heaviest = visible(maps.rows.tokens[query]), visible(maps.columns.tokens[key])
        note += f" Of its pieces, “{heaviest[0]}” ← “{heaviest[1]}” weighs most:"
    markup.caption(f"“{labels[0]}” ← “{labels[1]}”: {shown[cell]:.4f}.", note)
    worked_cell = attention.work_cell(run.model, run.trace, kind, *head, query, key)
    pieces = weights_of(run.trace, kind)[head][rows.start : rows.stop, columns.start : columns.stop]
    is_off = AblateHead(*head, kind) in run.view.edits
    worked.attention_cell(worked_cell, run.model.sites, pieces, is_off)


def _pick_head(at: Sequence[Any]) -> None:
    kind, layer, head = at
    view.choose(KIND, kind)
    view.choose(HEAD, (layer, head))


def _beside(
    run: Run, offer: Offer, kind: str, head: attention.Head | None, words: bool, hiding: bool
) -> None:
    """Compare ``run`` with another model's, and draw a map of each that has this kind."""
    other, found = two_models.compare(run, offer)
    two_models.show(run, other, found, (kind, *head) if head else None, _pick_head)
    is_alike = kind in found.moved
    if found.forced:
        other = replace(other, trace=found.forced)
    best = findings.best_head(other.model) if kind == "cross" else None
    heads = head, head if is_alike else head and (best or (0, 0))  # both means, or neither
    names = studies.model_names(found)
    each = zip((run, other), names, heads, strict=True)
    shown = [(one, name, at) for one, name, at in each if kind in one.model.sites.attention]
    for index, column in enumerate(st.columns(len(shown), gap="medium") if shown else ()):
        with column:
            _one_of_two(*shown[index], kind, words, hiding, f"beside-{index}")
    sites = (one.model.sites for one, _, _ in shown)
    gain = r"\text{gain}_t = \log p(y_t) - \log p_{\text{other}}(y_t)"
    equations = r" \\ ".join([gain, *dict.fromkeys(map(_score, sites))])
    markup.how_to_read(
        "Where the tokenizers agree, the first model's output is forced on the other, and both "
        "maps follow it. A token's gain is how much likelier the first model finds it. A head's "
        "moved weight is the share of each row that lies elsewhere, on average. Heads of one "
        "number are related only if one model was trained on from the other."
        + "".join(dict.fromkeys(formulas.departures(one.model, "score") for one, _, _ in shown)),
        rf"\begin{{gathered}}{equations}\end{{gathered}}",
    )


def _one_of_two(
    run: Run, name: str, head: attention.Head | None, kind: str, words: bool, hiding: bool, key: str
) -> None:
    maps = attention.maps(run.trace, kind, words, hiding)
    which = player.head_name(head) if head else "the mean over its heads"
    if kind == "cross" and head and head == findings.best_head(run.model):
        which += ", its best-aligned head"
    which = which if maps.hidden.size > 1 else "its single map"
    shown, hidden = maps.of(head)
    markup.caption(f"{name}:", f"{which}.{_hidden(hidden, hiding)}")
    figure = heatmaps.token_map(
        shown,
        maps.rows.labels,
        maps.columns.labels,
        AXES[kind],
        (600, 280),
        limits=(0, 1) if head else style.up_to_peak(shown),
        fields=player.date_fields(run) if kind == "cross" and not words else (),
        hovered=_glossed(run, kind, maps),
    )
    figures.show(figure, key, f"Attention weights of {run.model.name}", changes=run.changes)


TAB = Tab("heads", "Heads", _draw, (KIND, HEAD, STEP, COLUMN, WORDS, HIDE, COMPARE))
