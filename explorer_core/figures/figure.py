"""A figure: one value that the app, a notebook, an offline file and a download all draw."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from string import Template
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from explorer_core.figures import scripts, style
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.trace import Array

CsvRow = Mapping[str, object]
Spec = dict[str, Any]
_NOTICE_HEIGHT = 36  # pixels, for two lines
_PAGE = Template((scripts.FIGURES / "page.html").read_text("utf-8"))


@dataclass(frozen=True, repr=False)
class Figure:
    script: str  # the name of the script that draws it
    data: Spec  # what that script is given
    # Worked out only on request. A figure that has several views is told which one shows.
    numbers: Callable[[Any], Iterable[CsvRow]]
    description: str
    height: int  # in pixels, about
    name: str = "figure"  # of its downloads
    changes: str = ""  # the edits of the run that it shows, which every export names
    notices: Sequence[str] = ()

    def named(self, name: str, description: str = "") -> "Figure":
        return replace(self, name=name, description=description or self.description)

    def payload(self) -> Spec:
        """Gather all that the script needs."""
        about = {"name": self.name, "description": self.description, "changes": self.changes}
        return self.data | about | {"height": self.height, "scales": style.SCALES}

    def csv(self, view: object = None) -> str:
        """Write its numbers as CSV."""
        return csv_text(self.numbers(view), self.changes)

    def offline_payload(self) -> dict[str, Any]:
        """Give its script's data with its CSV, for a page that cannot ask a server for that."""
        # The player has a CSV for each of its maps, which together would outweigh the file.
        return self.payload() | {"csv": None if self.script == "player" else self.csv()}

    def html(self) -> str:
        """Write it as one HTML file that needs no server and no network."""
        edited = [f"Edited: {self.changes}."] if self.changes else []
        return _PAGE.substitute(
            description=escape(self.description),
            notices="".join(f"<li>{escape(notice)}</li>" for notice in [*edited, *self.notices]),
            style=scripts.THEME + scripts.STYLE,
            library=get_plotlyjs() if self.script == "plot" else "",
            script=scripts.script(scripts.FILES[self.script]),
            data=scripts.for_script(self.offline_payload()),
        )

    def _repr_html_(self) -> str:
        """Draw it in a notebook, in a frame that keeps its styles and its keys to itself.

        A notebook that is not trusted drops the frame, and shows only the line above it.
        """
        height = self.height + 100 + _NOTICE_HEIGHT * len(self.notices)
        return (
            # MathJax would take the text between two dollar signs for a formula.
            f'<p class="tex2jax_ignore mathjax_ignore"><code>{escape(self.description)}</code> '
            "<small>If no figure shows below, trust this notebook or run the cell.</small></p>"
            f'<iframe srcdoc="{escape(self.html())}" title="{escape(self.description)}" '
            'sandbox="allow-scripts allow-downloads" allowfullscreen '
            f'style="width: 100%; height: {height}px; border: 0"></iframe>'
        )


def csv_text(rows: Iterable[CsvRow], changes: str) -> str:
    """Write rows as CSV, with a column for an edited run's ``changes``."""
    return to_csv([{**row, "changes": changes} if changes else row for row in rows])


def cell_records(
    rows: Sequence[str], columns: Sequence[str], quantities: Mapping[str, Array]
) -> Iterator[CsvRow]:
    """Give a record for each cell of arrays [row, column]. Labels repeat, so positions come too."""
    values = {name: array.astype(float).round(7).tolist() for name, array in quantities.items()}
    for row, column in np.ndindex(len(rows), len(columns)):
        place = {"row": row, "row label": rows[row], "column": column}
        numbers = {name: table[row][column] for name, table in values.items()}
        yield place | {"column label": columns[column]} | numbers
