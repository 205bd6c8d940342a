"""The player and the head gallery on a page, and what their clicks do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.analysis import lens
from explorer_core.analysis.attention import Head, Maps, shrink
from explorer_core.catalog import cards
from explorer_core.charts.chart import CsvRow, cell_records
from explorer_core.decoding.edits import AblateHead
from explorer_core.decoding.notices import unseen_tokens
from explorer_core.decoding.scoring import pair_of
from explorer_core.models.model import Model
from explorer_core.player import packing, unrolling, wording
from explorer_core.trace import Trace, head_label
from explorer_core.ui.glue import components
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import OUTPUT, Choice
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import glosses

MEAN = "mean"
HEAD: Choice[Any] = Choice("head", None, belongs_to=("model",))
STEP: Choice[int | None] = Choice("step", None, belongs_to=OUTPUT)


def date_fields(run: Run) -> list[dict[str, Any]]:
    """Where each field stands in the source, and the steps that write it."""
    return [
        {"name": name, "columns": (columns.start, columns.stop), "rows": (rows.start, rows.stop)}
        for name, columns, rows in run.task.fields(run.trace.source)
        if rows.stop <= len(run.trace.output_tokens)
    ]


def head_name(head: Head | None) -> str:
    return head_label(*head) if head else "Mean over heads"


def chosen_head(run: Run, choice: Choice[Any] | None = None, kind: str = "cross") -> Head | None:
    """Give the head in ``choice``, or else the best aligned. None is the mean over heads."""
    if kind not in run.model.sites.attention:
        return None
    options: list[Any] = [*np.ndindex(run.model.sites.attention[kind]), MEAN]
    default = (cards.best_head(run.model) or MEAN) if kind == "cross" else (0, 0)
    chosen = view.chosen(choice, options, default) if choice else default
    return chosen if isinstance(chosen, tuple) else None


def _with_head(model: Model, kind: str, act: Callable[[Head], object]) -> Callable[[int], object]:
    """The browser numbers the heads layer after layer."""
    return lambda index: act(divmod(index, model.sites.attention[kind][1]))


def _switch_off(model: Model, asked: View, kind: str) -> Callable[[int], object]:
    is_stand_in = model.name != view.get().model

    def switch(head: Head) -> None:
        if is_stand_in:
            view.choose_model(model.name)
            view.change(text=asked.text)
        view.toggle_edit(AblateHead(*head, kind))

    return _with_head(model, kind, switch)


def _force(model: Model, asked: View, step: int, rank: int) -> None:
    trace = results.trace(model, asked)
    # Each token's own label, which is exact even in the middle of a character.
    written = (model.tokenizer.labels[id_] for id_ in pair_of(model, trace)[1][:step])
    view.force(asked, (*written, trace.candidates[step][rank][0]))


@results.shared(64)
def _lens(model: Model, asked: View) -> list[list[tuple[str, float]]]:
    return unrolling.lens(lens.logit_lens(model, results.trace(model, asked), asked.edits))


def packed(run: Run, head: Head | None, whole: bool, with_lens: bool = False) -> dict[str, Any]:
    """A file is ``whole``. The page's player asks for its lens when someone looks inside."""
    model, id_ = run.model, str(hash((run.model, run.view)))
    wants_lens = whole or with_lens or st.session_state.get("lens of") == id_
    departures = model.network.departures
    return packing.pack(run.trace, head, whole, terms=True) | {
        "id": id_,
        "unseen": unseen_tokens(model, run.trace.source_tokens),
        "fields": date_fields(run),
        "words": list(map(asdict, glosses.words(model, run.trace))),
        "candidateGlosses": wording.candidates(
            run.trace, glosses.glossary(model, run.trace.source)
        ),
        "glosses": glosses.shown(),
        "departures": [departures[part] for part in ("positions", "norm") if part in departures],
        "lens": _lens(model, run.view) if wants_lens and model.sites.stages("decoder") else None,
    }


def _enlarged_numbers(trace: Trace, index: int) -> Iterator[CsvRow]:
    if trace.cross_attention is None:
        name, carried = packing.carrier(trace)
        units = [f"unit {unit}" for unit in range(carried.shape[1])]
        return cell_records(trace.output_tokens, units, {name: carried})
    each = trace.cross_attention.reshape(-1, *trace.cross_attention.shape[2:])
    weights = each[index] if index < len(each) else each.mean(axis=0)
    return cell_records(trace.output_tokens, trace.source_tokens, {"weight": weights})


def embed(run: Run, key: str, inside: bool = False, step: int | None = None) -> None:
    """The network without the maps. ``inside`` opens its circuit or layers; ``step`` pauses it."""
    data = packed(run, chosen_head(run), whole=False, with_lens=True)
    data |= {"alone": True, "inside": inside, "step": step}
    components.mount("player", key, data, glosses=glosses.show)


def show(run: Run) -> None:
    steps: list[int | None] = [*range(len(run.trace.output_tokens))]
    step = view.chosen(STEP, steps)
    model, asked = run.model, run.view  # handlers outlive their drawing, so they hold no trace
    components.mount(
        "player",
        "player",
        packed(run, chosen_head(run, HEAD), whole=False) | {"name": "decoding", "step": step},
        lambda index: _enlarged_numbers(results.trace(model, asked), index),
        force=lambda at: _force(model, asked, *at),
        switch=_switch_off(model, asked, "cross"),
        lens=lambda id_: st.session_state.update({"lens of": id_}),
        glosses=glosses.show,
        need=_with_head(model, "cross", lambda head: view.choose(HEAD, head)),
    )


def gallery(
    run: Run,
    kind: str,
    maps: Maps,
    chosen: Head | None,
    brighten: bool,
    choice: Choice[Any] | None = None,
    labels: Mapping[Head, str] | None = None,
) -> None:
    """Every head at a glance. To ``brighten`` is to scale each to its own largest weight."""
    weights = shrink(maps.weights, packing.THUMBNAIL)
    shown = weights / weights.max(axis=(2, 3), keepdims=True).clip(1e-6) if brighten else weights
    data = (
        packing.thumbnails(shown, packing.switched_off(run.trace, kind))
        | {
            "name": "heads",
            "changes": run.changes,
            "chosen": chosen and chosen[0] * weights.shape[1] + chosen[1],
            "scales": packing.SCALES,
            "fixed": choice is None,  # only to look at
            "labels": [(labels or {}).get((a, b), "") for a, b in np.ndindex(weights.shape[:2])],
        }
    )

    rows, columns = (  # a thumbnail's cell is named after the first token of its block
        axis.labels[:: -(-len(axis.groups) // packing.THUMBNAIL)]
        for axis in (maps.rows, maps.columns)
    )
    heads = {head_label(*head): weights[head].copy() for head in np.ndindex(weights.shape[:2])}

    def numbers(_: object) -> Iterator[CsvRow]:
        return cell_records(rows, columns, heads)

    choose = _with_head(run.model, kind, lambda head: view.choose(choice or HEAD, head))
    switch = _switch_off(run.model, run.view, kind)
    components.mount("gallery", "gallery", data, numbers, choose=choose, switch=switch)
