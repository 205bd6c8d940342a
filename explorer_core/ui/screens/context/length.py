"""Length: one slider lengthens some texts, and the three models' vectors for them are compared."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from explorer_core.analysis import effects, growing, similarity
from explorer_core.decoding.edits import ModelEdit
from explorer_core.errors import InputError
from explorer_core.figures.similarity import Panel, picture
from explorer_core.models.model import Model
from explorer_core.ui import frame, markup
from explorer_core.ui.screens.context import length_curves, length_texts, one_change
from explorer_core.ui.screens.context.length_texts import Texts
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.departures import departures
from explorer_core.ui.widgets.row import Row, row

MODE = Choice("mode", "texts", {"texts": "Different texts", "twins": "Twins, one word apart"})
ADDED = Choice("added", growing.TELLING, range(growing.MOST_ADDED + 1), belongs_to=("task",))
PICKED = Choice("line", 0, belongs_to=("text", MODE), linked=False)
MOST_PANELS = 3
CLEAR_RISE = 0.1  # of the mean cosine
_FIRST_STEP = (
    "Most of these texts start alike. With attention, c is the one for the first output word, so "
    "they look alike however they go on."
)


@results.shared(256)
def _compared(
    model: Model, texts: Texts, added: int, edits: tuple[ModelEdit, ...]
) -> similarity.Similarity:
    if texts.twins:
        return similarity.of_twins(model, texts.lines, texts.twins, added, edits)
    if edits:
        return similarity.of_texts(model, texts.lines, added, edits)
    return similarity.of_vectors(results.vectors(model, growing.all_grown(texts.lines, added)))


def _panels(run: Run, texts: Texts, added: int, edits: tuple[ModelEdit, ...]) -> list[Panel]:
    family, panels = length_curves.comparable(run), []
    others = [model for model in family if model is not run.model][: MOST_PANELS - 1]
    for model in (one for one in family if one is run.model or one in others):
        own = edits if model is run.model else ()
        title = f"{library.title(model)}, edited" if own else library.title(model)
        panels.append(Panel(title, model.network.colour, _compared(model, texts, added, own)))
    return panels


def _finding(short: Sequence[Panel], now: Sequence[Panel]) -> tuple[str, str]:
    """Say what lengthening has done to the mean cosine, in the model where it rose most."""
    means = {
        b.title: (a.found.mean or 0, b.found.mean or 0) for a, b in zip(short, now, strict=True)
    }
    rises = {title: after - before for title, (before, after) in means.items()}
    most = max(rises, key=rises.__getitem__)
    if rises[most] < CLEAR_RISE:
        return "At this length, no model's vectors have grown much more alike.", ""
    what = "the twins look" if now[0].found.of_twins else "the texts look"
    others = [rise for title, rise in rises.items() if title != most]
    rest = " The others hardly change." if others and max(map(abs, others)) < CLEAR_RISE else ""
    before, after = means[most]
    return (
        f"The longer they get, the more alike {what} to the {most}.",
        f"Mean cosine: {before:z.2f} → {after:z.2f}.{rest}",
    )


def _starts_mislead(run: Run, texts: Texts) -> bool:
    """Tell whether most texts share a first word, which is all that a first context may read."""
    if texts.twins or not run.task.grows:
        return False
    starts = Counter(run.task.bare(line).lower().partition(" ")[0] for line in texts.lines)
    attends = any(not model.sites.fixed_context for model in length_curves.comparable(run))
    return attends and max(starts.values()) > max(len(texts.lines) / 2, 1)


def _slider(line: Row, run: Run, most: int) -> int:
    if not run.task.grows:
        length_curves.point_to_sentences(line, run)
    if not most:
        return 0
    added = min(view.chosen(ADDED), most)
    line.slider("Sentences added", added, (0, most, 1), lambda new: view.choose(ADDED, int(new)))
    return added


def _show_picture(run: Run, of_twins: bool) -> tuple[Texts, int, tuple[str, ...]]:
    """Draw the controls and the picture. Give the texts, the count added and the pick's parts."""
    with row("longer", "longer") as line:
        typed = length_texts.box(line, run, of_twins)
        texts = length_texts.read(run, typed, of_twins)
        room = length_texts.room(run, texts) if run.task.grows else 0
        added = _slider(line, run, room)
        longer, twins = (growing.all_grown(some, added) for some in (texts.lines, texts.twins))
        edits = effects.fitting(run.model, run.view.edits, [*texts.lines, *texts.twins])
        picked = view.chosen(PICKED, range(len(longer)))
        parts = growing.grown(texts.lines[picked], added, picked, len(texts.lines))
        # In a class every other text is cached, so this spares the one new text a second encoding.
        is_own = texts.lines[picked] not in (*run.task.lines, *run.task.examples("context"))
        if run.task.grows and is_own and not (of_twins or edits):
            family = dict.fromkeys(run.family, ())
            results.translate_ahead(family, parts, run.view.beam, run.view.length_penalty)
        panels = _panels(run, texts, added, edits)
        if added and panels[0].found.pairs():
            line.caption(*_finding(_panels(run, texts, 0, edits), panels))
        else:
            advice = " Drag the slider to lengthen the texts." if room else ""
            line.caption("The redder a cell, the more alike two texts look to the decoder.", advice)
    numbered = dict(zip(texts.numbers, map(run.task.bare, longer), strict=True))
    figures.show(
        picture(numbered, panels, list(map(run.task.bare, twins)), picked),
        "similarity",
        changes="; ".join(edit.describe() for edit in edits),
        pick=lambda at: view.choose(PICKED, at),
    )
    if _starts_mislead(run, texts):
        markup.notices([_FIRST_STEP], "hint")
    if edits != run.view.edits:
        markup.notices(["An edit that does not fit every text is left out."], "hint")
    return texts, added, parts


def _draw() -> None:
    run, of_twins = frame.current(), view.chosen(MODE) == "twins"
    with st.container():
        try:
            texts, added, parts = _show_picture(run, of_twins)
        except InputError as error:
            markup.notices([str(error)], "problem")
            return
        if run.task.grows:
            departures(run, parts)
    if of_twins:
        one_change.show(run)
    else:
        vectors = _compared(run.model, texts, added, ()).vectors[:, 0]
        length_curves.show(run, dict(zip(texts.numbers, texts.lines, strict=True)), added, vectors)


TAB = Tab(
    "length",
    "Length",
    _draw,
    (MODE, ADDED, PICKED, length_curves.CURVE, length_curves.DETAIL),
    mode=MODE,
    opens_on=("en-fr-gru", "date-gru"),
)
