"""Pieces that the pictures of both lessons use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.text.numbers import signed
from explorer_core.text.words import narrow
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.lesson.step import Scene
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, player

WIDTH = 840
UNITS_SHOWN = 7
MOST_NUMBERED = 17  # columns; any more have room only for colour


def outputs(run: Run, titled: Iterable[tuple[str, str]]) -> None:
    said = ((title, tag("p", text or "(nothing)", classes="output")) for title, text in titled)
    colour = run.model.network.colour
    markup.card_row((markup.card(title, colour, output) for title, output in said), "small")


def outputs_for(run: Run, texts: Sequence[str]) -> None:
    """Other inputs through the same model and edits."""
    translated = results.translations(run.model, texts, edits=run.view.edits)
    outputs(run, zip(texts, translated, strict=True))


def network(scene: Scene, inside: bool = False, step: int | None = None) -> None:
    player.embed(scene.run, f"lesson-{scene.number}", inside, step)


def vectors(values: Array, names: Sequence[str], titles: tuple[str, str], key: str) -> None:
    """The first few numbers of ``values`` [vector, number], a column for each vector."""
    shown, (across, down) = values[:, :UNITS_SHOWN].T, titles
    reach = max(float(abs(shown).max()), 1)

    def cell(value: float) -> Cell:
        return Cell(signed(value) if len(names) <= MOST_NUMBERED else "", value, hint=signed(value))

    rows = [
        Row(f"{down} {index}", list(map(cell, row)), (-reach, reach), size=13)
        for index, row in enumerate(shown.tolist())
    ]
    block = Block([heading(across, list(map(narrow, names)), 16), *rows])
    figures.show(board([block]), key, f"{down.capitalize()}, by {across}")


def on_text(run: Run, text: str) -> Run:
    asked = replace(run.view, text=text)
    return replace(run, view=asked, trace=results.trace(run.model, asked))
