"""One encoder unit's state and gates, painted over the text that it read."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer_core.analysis.cases import unshared
from explorer_core.analysis.findings import shutting, states
from explorer_core.figures import style
from explorer_core.figures.boards import Block, Cell, Row, board
from explorer_core.figures.circuits import held_gates
from explorer_core.figures.player.wording import changes as changes_in
from explorer_core.models.model import Model
from explorer_core.text.numbers import signed
from explorer_core.text.words import narrow, shortened, visible
from explorer_core.trace import Trace
from explorer_core.ui.widgets import figures

MOST_TITLE_LETTERS = 90


def _block(
    model: Model,
    traces: Sequence[Trace],
    which: int,
    unit: int,
    name: str,
    is_live: bool,
    picked: tuple[int, int] | None,
) -> Block:
    trace = traces[which]
    differs = unshared(trace.source_tokens, traces[which - 1].source_tokens)
    index, within = states.locate(model, unit)
    cell = states.cells_of(model)[index]
    values = {gate: every[index, :, within].tolist() for gate, every in trace.encoder_gates.items()}
    tokens = list(map(visible, trace.source_tokens))
    chips = [
        Cell(
            narrow(token),
            value,
            signed(value),
            f"The state after token {at}, “{token}”, of {name}: {value:.4f}",
            ["state", which, at] if is_live else None,
            "picked" if (which, at) == picked else "",
            at in differs,
        )
        for at, (token, value) in enumerate(zip(tokens, values["state"], strict=True))
    ]
    ends = style.limits(trace.encoder_gates["state"][index], signed=True)
    # Smaller with three gates, so that the circuit stays in view.
    size, small = (26, 14) if len(shutting.gates_of(model)) < 3 else (16, 13)
    rows = [Row("state h ←" if states.is_backward(cell) else "state h →", chips, ends, size)]
    for gate in shutting.gates_of(model):
        cells = [
            Cell(
                f"{value:.2f}",
                value,
                hint=f"The {gate} gate at token {at}, “{tokens[at]}”, of {name}",
                send=[gate, which, at] if is_live else None,
                mark="held" if gate in held_gates(trace, "encoder", cell, at, within) else "",
            )
            for at, value in enumerate(values[gate])
        ]
        rows.append(Row(f"{gate} {model.sites.gates[gate].formula.split()[0]}", cells, size=small))
    edited = ", edited," if trace.edits else ""
    title = f"{name.capitalize()}{edited} gives: {trace.text}"
    return Block(rows, shortened(title, MOST_TITLE_LETTERS))


def show(
    model: Model,
    unit: int,
    traces: Sequence[Trace],
    on_cell: Callable[[Any], object] | None = None,
    names: Sequence[str] = ("your input", "the other input"),
    picked: tuple[int, int] | None = None,
) -> None:
    """One or two ``traces``. ``on_cell`` gets the gate or "state", the trace and the token."""
    blocks = [
        _block(model, traces, which, unit, names[which], bool(on_cell), picked)
        for which in range(len(traces))
    ]
    changes = "; ".join(dict.fromkeys(filter(None, map(changes_in, traces))))
    about = "One unit's state and gates at each token"
    figures.show(board(blocks, 110), "painted", about, changes, cell=on_cell or (lambda _: None))
