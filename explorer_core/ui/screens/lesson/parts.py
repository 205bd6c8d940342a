"""Pieces that the pictures of both lessons use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from explorer_core.charts import heatmaps
from explorer_core.decoding.generation import translate
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, player

WIDTH = 760
UNITS_SHOWN = 16


def outputs(run: Run, titled: Iterable[tuple[str, str]]) -> None:
    said = ((title, tag("p", text or "(nothing)", classes="output")) for title, text in titled)
    colour = run.model.network.colour
    markup.card_row((markup.card(title, colour, output) for title, output in said), "small")


def outputs_for(run: Run, texts: Sequence[str]) -> None:
    """Other inputs through the same model and edits."""
    outputs(run, zip(texts, translate(run.model, texts, edits=run.view.edits), strict=True))


def network(run: Run, inside: bool = False) -> None:
    player.embed(run, "lesson-network", inside)


def vectors(
    values: Array, rows: Sequence[str], titles: tuple[str, str], size: tuple[int, int], key: str
) -> None:
    """The first few numbers of ``values`` [row, number], on a scale that is even about 0."""
    shown = values[:, :UNITS_SHOWN]
    reach = max(float(abs(shown).max()), 1)
    numbers = list(map(str, range(shown.shape[1])))
    chart = heatmaps.token_map(
        shown, rows, numbers, titles, size, quantity="value", limits=(-reach, reach)
    )
    figures.show(chart, key, f"{titles[1].capitalize()}, by {titles[0]}")


def on_text(run: Run, text: str) -> Run:
    asked = replace(run.view, text=text)
    return replace(run, view=asked, trace=results.trace(run.model, asked))
