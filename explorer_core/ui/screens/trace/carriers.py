"""Which heads and source positions carry the difference between two inputs."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from explorer_core.analysis import attention, cases, patching
from explorer_core.analysis.cases import Case
from explorer_core.analysis.patching import Head
from explorer_core.analysis.progress import Progress, part_of
from explorer_core.decoding.edits import KIND_NAMES, AblateHead
from explorer_core.figures import heatmaps, studies
from explorer_core.figures.boards import board
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent
from explorer_core.text.words import shortened
from explorer_core.trace import Array
from explorer_core.ui import frame, markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.trace import pairs
from explorer_core.ui.state import findings, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import controls, differences, figures, upload_control

PATCH: Choice[Head | int] = Choice("patch", 1, belongs_to=("model", *pairs.NAMED))
_sweep = results.shared(32, keyed=2)(patching.sweep_heads)
_positions = results.shared(32, keyed=2)(patching.sweep_positions)
_together = results.shared(32)(patching.together)


@results.shared(256)
def _outputs(model: Model, case: Case, heads: tuple[Head, ...]) -> tuple[str, str, str]:
    """The receiver's with those heads patched; the donor's and the receiver's with them off."""
    off = [AblateHead(layer, head, kind) for kind, layer, head in heads]
    donor, receiver = cases.greedy(model, [case.donor, case.receiver], case.written, off)
    text = model.tokenizer.text
    if not heads:
        return text(receiver), text(donor), text(receiver)
    patched = patching.Patcher(model, case).decode([patching.head(*one) for one in heads])
    return patched, text(donor), text(receiver)


@results.shared(256)
def _starts_freely(model: Model, case: Case) -> bool:
    """Tell whether both inputs' outputs begin with ``case.written`` when nothing forces them."""
    free = cases.greedy(model, [case.donor, case.receiver]) if case.written else []
    return all(ids[: len(case.written)] == case.written for ids in free)


def _head_boards(sweep: patching.Sweep, picked: Sequence[Head]) -> None:
    blocks = studies.restored_by_head(sweep.maps, picked)
    for column, (kind, block) in zip(st.columns(len(blocks)), blocks.items(), strict=True):
        description = f"The share that each head of {KIND_NAMES[kind]} restores"
        with column:
            figure = board([block], 70)
            figures.show(figure, kind, description, cell=lambda at: view.choose(PATCH, tuple(at)))


def _position_board(model: Model, case: Case, shares: Array, whose: str) -> None:
    description = "The share that each source position restores, after each encoder layer"
    figure = board([studies.restored_by_position(model, case, shares, whose)])
    figures.show(figure, "positions", description)


def _effects(model: Model, case: Case, heads: tuple[Head, ...], names: tuple[str, str]) -> Html:
    _, other, own = _outputs(model, case, ())
    patched, other_off, own_off = _outputs(model, case, heads)
    verb = "gives"
    if not _starts_freely(model, case):  # so only what follows the forced text is the model's
        start, verb = model.tokenizer.text(case.written), "goes on"
        every = other, own, patched, other_off, own_off
        other, own, patched, other_off, own_off = (f"…{one.removeprefix(start)}" for one in every)
    lines = {
        f"{names[1].capitalize()} {verb}": (own, own),
        "… when patched": (own, patched),
        "… when switched off": (own, own_off),
        f"{names[0].capitalize()} {verb}": (other, other),
        "… when switched off ": (other, other_off),
    }
    parts = (
        tag("span", part)
        for label, outputs in lines.items()
        for part in (label, differences.marked(model, *outputs, glossed=False))
    )
    return tag("div", *parts, classes="pairs tight")


def _picked_heads(
    model: Model, case: Case, heads: tuple[Head, ...], share: float, names: tuple[str, str]
) -> None:
    head, name = heads[0], studies.head_name(heads[0])
    written = shortened(model.tokenizer.text(case.written), 30)
    forced = f" Each run is forced to start “{written}”." if case.written else ""
    if len(heads) > 1:
        title = f"The top {len(heads)} heads together restore {percent(share)}."
        markup.caption(title, f"The map is of {name}.{forced}")
    else:
        label = findings.head_labels(model, head[0]).get(head[1:])
        title = f"{name[0].upper()}{name[1:]} restores {percent(share)}."
        markup.caption(title, (f"Its label: {label.label}." if label else "") + forced)
    effects = st.container()
    # Where the named tokens follow a start of their own, the map follows that start too.
    start = tuple(model.tokenizer.labels[one] for one in case.written)
    maps = attention.maps(
        results.trace(model, View(model.name, case.texts[1], prefix=start)), head[0]
    )
    weights, rows, columns = maps.of(head[1:])[0], maps.rows.labels, maps.columns.labels
    choice = {"columns": (0, len(columns)), "rows": (len(start), len(start) + 1)}
    boxed = [choice] if head[0] != "encoder" and len(start) < len(rows) else []
    chart = heatmaps.token_map(
        weights, rows, columns, heatmaps.AXES[head[0]], (450, 300), fields=boxed
    )
    figures.show(chart, "patched-head", f"Attention weights of {name}")
    effects.html(_effects(model, case, heads, names))


def _choose_heads(
    model: Model, case: Case, sweep: patching.Sweep
) -> tuple[tuple[Head, ...], float, Html]:
    """A head or a count of top heads, by default as many as turn the output; and the buttons."""
    ranked = patching.strongest(sweep.maps)
    shares, fewest = _together(model, case, tuple(ranked))
    options: list[Head | int] = [*ranked, *range(1, len(shares) + 1)]
    chosen = view.chosen(PATCH, options, fewest)
    counts = {str(n): str(n) for n in sorted({2, 4, 8, fewest}) if 1 < n <= len(shares)}
    buttons = controls.one_of("Top heads together", counts, str(chosen), "together")
    offered = tag("span", "Top", buttons, classes="line") if counts else Html()
    if isinstance(chosen, int) and chosen > 1:
        return tuple(ranked[:chosen]), float(shares[chosen - 1]), offered
    one = ranked[0] if isinstance(chosen, int) else chosen
    return (one,), float(sweep.maps[one[0]][one[1:]]), offered


def _measure(
    model: Model, found: pairs.Pairs, report: Progress
) -> tuple[patching.Sweep, Array | None]:
    sweep = _sweep(model, found.cases, part_of(report, 0, 2))
    if not patching.layer_outputs(model):
        return sweep, None
    return sweep, _positions(model, found.cases[0], part_of(report, 1, 2))


def _kinds_of_attention(model: Model) -> int:
    return len(model.sites.attention)


def _show() -> None:
    if (run := frame.current().having("attention heads", _kinds_of_attention)) is None:
        return
    gap = ""
    with frame.messages_for_bad_input():
        if found := pairs.choose(run):
            gap = f"The gap between the inputs is {_draw(run, found):z.1f} logits. "
            if found.table:
                upload_control.account(found.table)
    markup.how_to_read(
        f"{gap}The model runs on both inputs. Then yours runs again, while one head or position "
        "takes the value that it had in the other run. At 100 that part alone carries the whole "
        "difference, and at 0 none of it. Shares need not add up, since one part feeds another. "
        "Outputs here are greedy, and a map's dotted row is where the two tokens compete. "
        "One pair can mislead: a file of pairs shows which heads do this job in general.",
        r"\begin{gathered}m = \text{logit}(a) - \text{logit}(b) \\"
        r"\text{share} = \frac{m_\text{patched} - m_\text{yours}}{m_\text{other} - m_\text{yours}}"
        r"\end{gathered}",
    )


def _finding(model: Model, case: Case, sweep: patching.Sweep, many: bool) -> str:
    choice = "each pair's choice" if many else cases.describe(model, case)
    if abs(sweep.gap) < patching.LEAST_GAP:
        return f"No head decides {choice}."
    name = studies.head_name(patching.strongest(sweep.maps)[0])
    return f"{name[0].upper()}{name[1:]} does most to decide {choice}."


def _draw(run: Run, found: pairs.Pairs) -> float:
    """Draw the maps, and give the gap in logits that their numbers are shares of."""
    model, case, many = run.model, found.cases[0], len(found.cases) > 1
    names = ("the first", "the second") if found.table else ("the other", "yours")
    with markup.progress("Patching each head and position.") as report:
        sweep, positions = _measure(model, found, report)
    untouched = ["These maps are of the untouched model."] if run.view.edits else []
    if run.view.prefix:
        untouched.append("The forced start is left out here. To set one, name the two tokens.")
    markup.notices([*untouched, *patching.notices(found.cases, sweep)], "hint")
    picked, share, together = _choose_heads(model, case, sweep)
    maps, head = st.columns([62, 38], gap="medium")
    with maps:
        pooled = f"The heads are pooled over {len(found.cases)} pairs; the rest is the first. "
        has_faults = found.table and found.table.left_out
        left_out = "Some rows are left out, as listed below. " if has_faults else ""
        caption = tag(
            "span",
            markup.sentences(
                _finding(model, case, sweep, many),
                f"{pooled if many else ''}{left_out}We copy one head's output from the other "
                "input. At 100, it moves the choice as far as that whole input does.",
            ),
            classes="caption grows",
        )
        line = tag("div", caption, together, classes="line")
        components.live("together", line, together=lambda count: view.choose(PATCH, count))
        _head_boards(sweep, picked)
        if positions is not None:
            _position_board(
                model, case, positions, "the second input" if found.table else "your input"
            )
    with head:
        _picked_heads(model, case, picked, share, names)
    return sweep.gap


_CHOICES: tuple[Choice[Any], ...] = (pairs.OTHER, pairs.BY_FILE, *pairs.NAMED, PATCH)
TAB = Tab("heads", "Heads and positions", _show, _CHOICES, suits=_kinds_of_attention)
