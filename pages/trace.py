"""Trace a fact: the heads, positions and layers that carry it from the input to the output."""

from explorer_core.ui import frame, widgets
from explorer_core.ui.screens.trace import carriers, layers, why

run = frame.current()
widgets.tabs(
    {
        "heads": ("Heads and positions", lambda: carriers.show(run)),
        "layers": ("Layer by layer", lambda: layers.show(run)),
        "why": ("Why this token?", lambda: why.show(run)),
    }
)
