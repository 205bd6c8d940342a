"""Pieces that the pictures of both lessons use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from explorer_core.charts import heatmaps
from explorer_core.trace import Array
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, player

WIDTH = 840
UNITS_SHOWN = 8


def outputs(run: Run, titled: Iterable[tuple[str, str]]) -> None:
    said = ((title, tag("p", text or "(nothing)", classes="output")) for title, text in titled)
    colour = run.model.network.colour
    markup.card_row((markup.card(title, colour, output) for title, output in said), "small")


def outputs_for(run: Run, texts: Sequence[str]) -> None:
    """Other inputs through the same model and edits."""
    translated = results.translations(run.model, texts, edits=run.view.edits)
    outputs(run, zip(texts, translated, strict=True))


def network(run: Run, inside: bool = False, step: int | None = None) -> None:
    player.embed(run, "lesson-network", inside, step)


def vectors(
    values: Array, names: Sequence[str], titles: tuple[str, str], size: tuple[int, int], key: str
) -> None:
    """The first few numbers of ``values`` [vector, number], a column for each vector."""
    shown = values[:, :UNITS_SHOWN].T
    reach = max(float(abs(shown).max()), 1)
    numbers = list(map(str, range(len(shown))))
    chart = heatmaps.token_map(
        shown, numbers, names, titles[::-1], size, quantity="value", limits=(-reach, reach)
    )
    figures.show(chart, key, f"{titles[1].capitalize()}, by {titles[0]}")


def on_text(run: Run, text: str) -> Run:
    asked = replace(run.view, text=text)
    return replace(run, view=asked, trace=results.trace(run.model, asked))
