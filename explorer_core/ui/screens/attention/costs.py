"""Which heads matter: each head's cost, and the curve of quality as the cheapest heads go."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import streamlit as st

from explorer_core.analysis import head_costs
from explorer_core.analysis.head_costs import Pruned
from explorer_core.analysis.progress import Progress
from explorer_core.decoding.edits import KIND_NAMES, AblateHead
from explorer_core.decoding.scoring import Ids
from explorer_core.errors import InputError
from explorer_core.figures import curves, studies
from explorer_core.figures.boards import board
from explorer_core.limits import MAX_UPLOAD_ROWS
from explorer_core.models.model import Model
from explorer_core.tasks.base import Pair
from explorer_core.text.tables.table import Table
from explorer_core.text.words import shortened
from explorer_core.trace import Array
from explorer_core.ui import frame, markup
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.attention import report_card
from explorer_core.ui.screens.attention.head_maps import with_attention
from explorer_core.ui.state import results, view
from explorer_core.ui.state.results import Edits
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures, upload_control
from explorer_core.ui.widgets.row import row
from explorer_core.ui.widgets.upload import Purpose

MODE = Choice("mode", "input", {"input": "Your input", "set": "A built-in set", "file": "A file"})
KEPT_QUALITY = 0.9
MOST_UNASKED = 5e11  # multiplications: t5-small on one sentence of 28 tokens
_AGREED, _MEASURED = "agreed", "measured"  # in the visit: a slow job that may run, one that has
_PURPOSE = Purpose(
    "costs",
    "Inputs, one a line, or a table of inputs and their right outputs.",
    "any",
    MAX_UPLOAD_ROWS,
    ("Input", "Right output"),
)
Pairs = tuple[Pair, ...]


@results.shared(16, keyed=3)
def _tokens(model: Model, pairs: Pairs, edits: Edits, progress: Progress) -> list[tuple[Ids, Ids]]:
    return head_costs.with_targets(model, pairs, edits, progress)


@results.shared(16, keyed=3)
def _costs(model: Model, pairs: Pairs, edits: Edits, progress: Progress) -> dict[str, Array]:
    return head_costs.head_costs(model, _tokens(model, pairs, edits, progress), edits, progress)


@results.shared(16, keyed=3)
def _curve(model: Model, pairs: Pairs, edits: Edits, progress: Progress) -> list[Pruned]:
    order = head_costs.cheapest_first(_costs(model, pairs, edits, progress))
    return head_costs.pruning_curve(model, pairs, order, edits, progress)


def _pairs(run: Run) -> tuple[Pairs, Table | None]:
    """The pairs to measure on, which are none while a file is awaited; and that file's table."""
    if (mode := view.chosen(MODE)) == "input":
        return ((run.view.text, ""),), None
    if mode == "set":
        if not (pairs := run.task.built_in_pairs()):
            raise InputError(f"{run.model.name} has no sample pairs here. Choose A file.")
        return tuple(pairs), None
    if not (found := upload_control.show(_PURPOSE, [run.model])):
        return (), None
    return tuple((row.source, row.target) for row in found[1].rows), found[1]


def _boards(run: Run, costs: dict[str, Array], changes: str) -> None:
    edits = (edit for edit in run.view.edits if isinstance(edit, AblateHead))
    blocks = studies.cost_blocks(costs, [(edit.kind, edit.layer, edit.head) for edit in edits])
    name, text = run.model.name, run.view.text

    def switch(at: Sequence[Any]) -> None:
        if name != view.get().model:  # it stands in for one without heads
            view.choose_model(name)
            view.change(text=text)
        view.toggle_edit(AblateHead(at[1], at[2], at[0]))

    for place, (kind, block) in zip(st.columns(len(blocks)), blocks.items(), strict=True):
        about = f"The nats that a token loses without each head of {KIND_NAMES[kind]}"
        with place:
            figures.show(board([block], 70), f"costs-{kind}", about, changes, cell=switch)


def _about_curve(curve: Sequence[Pruned]) -> str:
    whole, heads = curve[0].chrf, curve[-1].heads_off
    *_, last = takewhile(lambda point: point.chrf >= KEPT_QUALITY * whole, curve)
    if not last.heads_off:
        fall = f"chrF falls from {whole:.0f} to {curve[1].chrf:.0f}"
        return f"With {curve[1].heads_off} of {heads} off, {fall}."
    change = f"chrF is {last.chrf:.0f}, against {whole:.0f} with all on"
    return f"With the cheapest {last.heads_off} of {heads} heads off, {change}."


def _method(pairs: Pairs) -> str:
    given = sum(bool(target) for _, target in pairs)
    targets = {0: "the model's own greedy output", len(pairs): "its right output"}.get(
        given, f"its right output, which {given:,} of them have, or else the model's own"
    )
    return (
        f"Inputs: {len(pairs):,}. The target of each is {targets}. A head's cost is the rise in "
        "the mean loss of the targets' tokens when its output is zero. For the curve, heads go "
        "in that order, which is not measured again, and the same inputs are decoded greedily. So "
        "the curve flatters the order: new inputs may do worse. Edits apply to your input only."
    )


def _ask(model: Model, pairs: Pairs, agree: Callable[[], object]) -> None:
    inputs = "your input" if len(pairs) == 1 else f"{len(pairs):,} inputs"
    markup.caption(
        f"This runs {model.name} on {inputs} {len(head_costs.all_heads(model))} times, once "
        "without each head.",
        "It may take minutes, or hours for a long file. You can stop it at any time.",
    )
    with row("measure") as line:
        line.button("Measure the heads", agree)


def _measure_or_ask(run: Run, pairs: Pairs) -> None:
    """Slow work waits for a press, and for another once it has been cancelled."""
    edits = run.view.edits if view.chosen(MODE) == "input" else ()
    job, visit = (run.model, pairs, edits), view.visit()
    if visit.get(_MEASURED) == job or head_costs.multiplications(run.model, pairs) <= MOST_UNASKED:
        _measure(run, pairs, edits)
        return
    question = st.empty()
    with question.container():  # it stays while the work runs, since Stop leaves the page as it is
        _ask(run.model, pairs, lambda: visit.update({_AGREED: job}))
    if visit.pop(_AGREED, None) == job:
        _measure(run, pairs, edits)
        visit[_MEASURED] = job
        question.empty()


def _measure(run: Run, pairs: Pairs, edits: Edits) -> None:
    model = run.model
    changes = "; ".join(edit.describe() for edit in edits)
    if run.view.edits != edits:
        markup.notices(["These costs are those of the untouched model."], "hint")
    with markup.progress("Decoding the inputs that have no target.") as report:
        _tokens(model, pairs, edits, report)  # under its own bar, so the next one's pace is even
    with markup.progress("Switching each head off in turn.") as report:
        costs = _costs(model, pairs, edits, report)
    dearest = head_costs.cheapest_first(costs)[-1]
    name = studies.head_name((dearest.kind, dearest.layer, dearest.head))
    markup.caption(
        f"{name[0].upper()}{name[1:]} matters most: without it, a token loses "
        f"{costs[dearest.kind][dearest.layer, dearest.head]:z.3f} nats.",
        "Each number is one head's cost. Click a head to switch it off.",
    )
    _boards(run, costs, changes)
    with markup.progress("Decoding with ever fewer heads.") as report:
        curve = _curve(model, pairs, edits, report)
    _pruning(model, curve, changes)
    report_card.show(run, costs["cross"])


def _pruning(model: Model, curve: Sequence[Pruned], changes: str) -> None:
    chart, examples = st.columns([55, 45], gap="medium")
    with chart:
        markup.caption(_about_curve(curve))
        points = [{"series": "chrF", "x": one.heads_off, "y": one.chrf} for one in curve]
        figure = curves.lines(
            points,
            {"chrF": model.network.colour},
            ("heads off, cheapest first", "chrF"),
            200,
            domain=(0, 100),
            reach=curve[-1].heads_off,
        )
        figures.show(figure, "pruning", "Quality as the cheapest heads go", changes)
    with examples:
        markup.caption("What it writes for the first input.")
        lines = (
            tag("span", part)
            for one in curve[:: 2 if len(curve) > 5 else 1]
            for part in (
                f"{one.heads_off} off",
                tag("b", shortened(one.example, 60) or "(nothing)"),
            )
        )
        st.html(tag("div", *lines, classes="pairs"))


def _draw() -> None:
    if (run := with_attention(frame.current())) is None:
        return
    pairs: Pairs = ()
    with frame.messages_for_bad_input():
        pairs, table = _pairs(run)
        if pairs:
            _measure_or_ask(run, pairs)
        if table:
            upload_control.account(table)
    markup.how_to_read(
        "A head's cost says whether the output needs it. One that aligns well may still be cheap, "
        "because another covers for it, so two cheap heads may be dear together. One input can "
        "mislead: a set shows which heads matter in general. chrF scores an output from 0 to 100."
        + (f"\n\n{_method(pairs)}" if pairs else ""),
        r"\text{cost} = \frac{1}{|y|} \big(\log p(y) - \log p_{\text{off}}(y)\big)",
    )


TAB = Tab("report", "Which heads matter", _draw, (MODE, report_card.SORT), mode=MODE)
