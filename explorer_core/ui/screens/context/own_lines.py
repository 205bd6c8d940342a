"""The visitor's own lines: how alike their context vectors are."""

import streamlit as st

from explorer_core.analysis import context, effects
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.figures import curves, heatmaps
from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.limits import MAX_CHARACTERS
from explorer_core.text.normalize import normalize
from explorer_core.text.numbers import percent
from explorer_core.text.words import shortened
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, typed

MOST_LINES = 40
MOST_WITH_VALUES = 12
LABEL_LETTERS = 22


def _usable_lines(run: Run, typed: str) -> dict[int, str]:
    """By their numbers in the box; the shared input is 0. Raises InputError on a bad line."""
    if len(typed) > MOST_LINES * MAX_CHARACTERS:
        raise InputError(f"The limit is {MOST_LINES} lines of {MAX_CHARACTERS:,} characters.")
    numbered = enumerate(typed.splitlines(), 1)
    lines = {number: line.strip() for number, line in numbered if normalize(line)}
    if len(lines) > MOST_LINES:
        raise InputError(f"There are {len(lines):,} lines. The limit is {MOST_LINES}.")
    for number, line in lines.items():
        try:
            read_source(run.model, line)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    return lines if run.trace.source in lines.values() else {0: run.trace.source} | lines


def _matrix(lines: dict[int, str], similarity: Array, changes: str) -> None:
    limits, numbers = (-1 if similarity.min() < -0.05 else 0, 1), [f"({n})" for n in lines]
    labels = [f"({number}) {line}" for number, line in lines.items()]
    description = "Cosine similarity between the lines"
    if len(lines) > MOST_WITH_VALUES:
        figure = heatmaps.token_map(
            similarity, labels, numbers, ("", "line"), (560, 420),
            quantity="cosine", limits=limits, label_room=150, hovered=(labels, labels),
        )  # fmt: skip
        figures.show(figure, "matrix", description, changes=changes)
        return
    rows = []
    for label, values in zip(labels, similarity.tolist(), strict=True):
        cells = [
            Cell(f"{value:z.2f}".replace("-", "−"), value, hint=f"{label}\n{other}\n{value:.4f}")
            for other, value in zip(labels, values, strict=True)
        ]
        number, _, line = label.partition(" ")
        short = shortened(line, LABEL_LETTERS)
        rows.append(Row(f"{short}  {number}", cells, limits, 14, 340 // max(len(lines), 7)))
    figure = board([Block([heading("line", numbers), *rows])], widest=60)
    figures.show(figure, "matrix", description, changes=changes)


def _plane(run: Run, lines: dict[int, str], vectors: Array, changes: str) -> None:
    if (projected := context.plane(vectors)) is None:
        markup.notices(["A map needs at least two lines whose vectors differ."], "hint")
        return
    places, kept, tokenizer = *projected, run.model.tokenizer
    markup.caption("A map.", f"Near lines are alike. It keeps {percent(kept)} of their variance.")
    points = [
        {"x": x, "y": y, "number": number, "text": line, "length": tokenizer.length(line)}
        for (number, line), (x, y) in zip(lines.items(), places.tolist(), strict=True)
    ]
    figures.show(
        curves.scatter(points, tokenizer.length_unit, 400),
        "plane",
        "The lines on a plane",
        changes=changes,
    )


def show(run: Run) -> None:
    model, task = run.model, run.task
    matrix, plane, entry = st.columns([10, 7, 5])
    with entry:
        key = "lines" if not task.instruction else "lines with a task"
        label = "Your lines, compared with the input above"
        text = typed.lines(label, f"{key} {model.task}", "\n".join(task.lines), height=430)
    with matrix:
        try:
            lines = _usable_lines(run, text)
        except InputError as error:
            markup.notices([str(error)], "problem")
            return
        edits = effects.fitting(model, run.view.edits, list(lines.values()))
        with st.spinner("Encoding the lines."):
            vectors = context.context_vectors(model, list(lines.values()), edits)
        edited = " The edits apply to every line." if edits else ""
        if edits != run.view.edits:
            edited = " An edit that does not fit every line is left out."
        own = " Line 0 is the input above." if 0 in lines else ""
        markup.caption(
            "Similarity.", f"The nearer to 1, the more alike to the decoder.{own}{edited}"
        )
        bare = {number: task.bare(line) for number, line in lines.items()}
        changes = "; ".join(edit.describe() for edit in edits)
        _matrix(bare, context.cosines(vectors, vectors), changes)
    with plane:
        _plane(run, bare, vectors, changes)
    markup.how_to_read(
        "Each line is encoded, and stands here as what the decoder reads at its first step. With "
        "attention that is mostly about the words that get translated first; the GRU's vector "
        "has to hold the whole line. Cosines compare within a model, not between models.",
        r"S_{ab} = \cos(c_a, c_b)",
    )
