"""Context vectors: what the decoder reads of the source, and what length does to it."""

from explorer_core.ui import frame, widgets
from explorer_core.ui.screens.context import bottleneck, experiments

run = frame.current()
widgets.tabs(
    {
        "length": ("Length and the bottleneck", lambda: bottleneck.show(run)),
        "change": ("Change one part", lambda: experiments.change_one_part(run)),
        "summary": ("How the summary forms", lambda: experiments.formation(run)),
        "lines": ("Your own lines", lambda: experiments.own_lines(run)),
    }
)
