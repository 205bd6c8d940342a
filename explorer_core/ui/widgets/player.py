"""The player and the head gallery on a page, and what their clicks do."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.analysis import lens
from explorer_core.analysis.attention import Head, Maps
from explorer_core.decoding.edits import AblateHead
from explorer_core.decoding.notices import unseen_tokens
from explorer_core.decoding.scoring import pair_of
from explorer_core.figures import player
from explorer_core.figures.figure import Figure
from explorer_core.figures.gallery import heads
from explorer_core.figures.player import packing, unrolling, wording
from explorer_core.models.model import Model
from explorer_core.trace import head_label
from explorer_core.ui.state import findings, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import OUTPUT, Choice
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import figures, glosses

MEAN = "mean"
MOST_ENCODER_MOMENTS = 2048  # they count down from -1, and the player knows how many there are
HEAD: Choice[Any] = Choice("head", None, belongs_to=("model",))
STEP: Choice[int | None] = Choice("step", None, belongs_to=OUTPUT)
# Look inside, as a link spells it: a row of cells, and maybe one of the units that are shown.
LOOKS = [f"{row}{unit}" for row in range(8) for unit in ("", *(f".{at}" for at in range(16)))]
LOOK = Choice("look", "", LOOKS, belongs_to=OUTPUT)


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
    default = (findings.best_head(run.model) or MEAN) if kind == "cross" else (0, 0)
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
    departures, titles = model.network.departures, findings.head_titles(model, "cross")
    heads_of = model.sites.attention.get("cross", (0, 0))
    return packing.pack(run.trace, head, whole, terms=True) | {
        "id": id_,
        "headLabels": [titles.get(head, "") for head in np.ndindex(heads_of)],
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


def offline(run: Run, standing: Mapping[str, object]) -> Figure:
    """Build the player for a file, at the head, step and Look inside where the browser's stands."""
    head = chosen_head(run)
    if "head" in standing:
        layer, _, index = str(standing["head"]).partition(".")
        head = None if layer == MEAN else (int(layer), int(index))
    place = {part: standing.get(part) for part in ("step", "look")}
    return player.figure(run.trace, packed(run, head, whole=True) | place)


def _show(run: Run, name: str, data: dict[str, Any], **handlers: Callable[[Any], object]) -> None:
    model, asked = run.model, run.view  # handlers outlive their drawing, so they hold no trace
    figure = replace(
        player.figure(run.trace, data),
        numbers=lambda shown: player.map_numbers(results.trace(model, asked), shown),
    )
    figures.show(figure, name, "", "", glosses=glosses.show, **handlers)


def embed(run: Run, key: str, inside: bool = False, step: int | None = None) -> None:
    """Show the network without the maps. ``inside`` opens Look inside, and ``step`` pauses it.

    What the visitor then does to it lasts for as long as ``key`` stays the same.
    """
    data = packed(run, chosen_head(run), whole=False, with_lens=True)
    _show(run, key, data | {"alone": True, "look": "0" if inside else None, "step": step})


def show(run: Run) -> None:
    steps: list[int | None] = [*range(-MOST_ENCODER_MOMENTS, len(run.trace.output_tokens))]
    step = view.chosen(STEP, steps)
    look = view.chosen(LOOK)
    model, asked = run.model, run.view
    _show(
        run,
        "decoding",
        packed(run, chosen_head(run, HEAD), False, bool(look)) | {"step": step, "look": look},
        force=lambda at: _force(model, asked, *at),
        switch=_switch_off(model, asked, "cross"),
        lens=lambda id_: st.session_state.update({"lens of": id_}),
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
    """Show every head as a thumbnail. With a ``choice``, a click picks one or switches it off."""
    off = packing.switched_off(run.trace, kind)
    figure = heads(maps, chosen, off, brighten, labels, fixed=choice is None)
    choose = _with_head(run.model, kind, lambda head: view.choose(choice or HEAD, head))
    switch = _switch_off(run.model, run.view, kind)
    figures.show(figure, "heads", changes=run.changes, choose=choose, switch=switch)
