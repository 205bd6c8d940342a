"""The player as one HTML file that needs no server and no network."""

from collections.abc import Mapping
from html import escape
from string import Template
from typing import Any

from explorer_core.figures import scripts
from explorer_core.figures.player import wording
from explorer_core.figures.player.packing import pack
from explorer_core.trace import Trace

_PAGE = Template((scripts.FIGURES / "page.html").read_text("utf-8"))


def standalone(trace: Trace, data: Mapping[str, Any] | None = None) -> str:
    """``data`` is the trace packed whole, if the caller has more to add to it."""
    changes = wording.changes(trace)
    notes = [*([f"Edited: {changes}."] if changes else []), *trace.notices]
    return _PAGE.substitute(
        model=escape(trace.model),
        source=escape(trace.source),
        output=escape(trace.text),
        notes=escape(" ".join(notes)),
        style=scripts.STYLE,
        script=scripts.script(scripts.FILES["player"]),
        data=scripts.for_script(data or pack(trace)),
    )


def framed(trace: Trace) -> str:
    """For a notebook. A frame of its own keeps the styles and the keys of each player apart.

    A notebook that is not trusted drops the frame, and shows only the line above it.
    """
    line = f"{trace.model}: {trace.source} → {trace.text}"
    return (
        # MathJax would take the text between two dollar signs for a formula.
        f'<p class="tex2jax_ignore mathjax_ignore"><code>{escape(line)}</code> '
        "<small>If no player shows below, trust this notebook or run the cell.</small></p>"
        f'<iframe srcdoc="{escape(standalone(trace))}" title="Decoding player" '
        'sandbox="allow-scripts allow-downloads" allowfullscreen '
        'style="width: 100%; height: 620px; border: 0">'
        "</iframe>"
    )
