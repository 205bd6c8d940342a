"""The second lesson's pictures, each computed by its step's own model."""

from dataclasses import replace

from explorer_core.analysis.attention import maps
from explorer_core.figures import heatmaps, style
from explorer_core.figures.heatmaps import AXES
from explorer_core.text.glossary import gloss
from explorer_core.text.tokenizer import END_LABEL
from explorer_core.trace import head_label, recorded
from explorer_core.ui import markup
from explorer_core.ui.screens.lesson import parts
from explorer_core.ui.screens.lesson.step import Scene
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, glosses, player

ANAGRAMS = ("12 May 2026", "21 May 2026", "26 May 2012")


def _map(run: Run, height: int, kind: str = "cross", words: bool = False) -> None:
    found = maps(run.trace, kind, words)
    markup.caption(
        "Attention, as the mean over heads." if found.hidden.size > 1 else "Attention.",
        "Each row shows where the decoder looked to write it. Bright is a large weight.",
    )
    listed = glosses.glossary(run.model, run.trace.source)
    english = (gloss(listed, row) for row in found.rows.labels)
    rows = [
        f"{row} ({word})" if words and word and row != END_LABEL else row
        for row, word in zip(found.rows.labels, english, strict=True)
    ]
    weights, _ = found.of(None)
    chart = heatmaps.token_map(
        weights,
        rows,
        found.columns.labels,
        AXES[kind],
        (parts.WIDTH, height),
        limits=style.up_to_peak(weights),
        fields=player.date_fields(run) if kind == "cross" else (),
    )
    figures.show(chart, "evidence", "Attention weights")


def attention(scene: Scene) -> None:
    trace = scene.run.trace
    parts.network(scene, step=0 if scene.revealed else None)
    parts.outputs(scene.run, [(trace.source, trace.text)])


def alignment(scene: Scene) -> None:
    parts.outputs(scene.run, [(scene.run.trace.source, scene.run.trace.text)])
    _map(scene.run, 460, words=True)


def inside(scene: Scene) -> None:
    if not scene.revealed:
        parts.network(scene, inside=True)
        return
    trace, (layer, head) = scene.run.trace, player.chosen_head(scene.run) or (0, 0)
    shown = {
        "query": ("A new query at each step.", trace.output_tokens, "token being written"),
        "key": ("One key for each input token, for all steps.", trace.source_tokens, "input token"),
    }
    for site, (title, tokens, axis) in shown.items():
        markup.caption(title, f"The first few numbers, in head {head_label(layer, head)}.")
        values = recorded(trace, f"cross.{layer}.{site}")[head]
        parts.vectors(values, tokens, (axis, f"{site}, number"), site)


def positions(scene: Scene) -> None:
    parts.network(scene)
    parts.outputs_for(scene.run, ANAGRAMS)


def mask(scene: Scene) -> None:
    run = scene.run
    parts.outputs(run, [(run.trace.source, run.trace.text)])
    if not scene.revealed:
        _map(run, 460, "decoder")
        return
    free = results.trace(run.model, replace(run.view, prefix=""))
    forced, unforced = (maps(trace, "decoder") for trace in (run.trace, free))
    change = forced.of(None)[0] - unforced.of(None)[0]
    markup.caption("How each weight changed.", "The mean over heads, forced less unforced.")
    reach = float(abs(change).max())
    chart = heatmaps.token_map(
        change,
        forced.rows.labels,
        forced.columns.labels,
        AXES["decoder"],
        (parts.WIDTH, 460),
        quantity="change",
        limits=(-reach, reach),
    )
    figures.show(chart, "evidence", "The change in the decoder's self-attention")


def heads(scene: Scene) -> None:
    run = scene.run
    parts.outputs(run, [("Every head on", run.unedited().trace.text), ("Now", run.trace.text)])
    markup.caption(
        "The eight heads.", "A map has a row for each step, and a column for each token."
    )
    player.gallery(run, "cross", maps(run.trace, "cross"), None, False)


def text_to_text(scene: Scene) -> None:
    parts.outputs(scene.run, [(scene.run.trace.source, scene.run.trace.text)])
    _map(scene.run, 440, words=True)
