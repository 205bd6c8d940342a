"""Context vectors: what the decoder reads of the source, what is in it, and how to steer it."""

from explorer_core.ui import frame, widgets
from explorer_core.ui.screens.context import arithmetic, bottleneck, one_change, own_lines, summary
from explorer_core.ui.state import findings

run = frame.current()
findings.report_damage(run.model)
widgets.tabs(
    {
        "length": ("Length and the bottleneck", lambda: bottleneck.show(run)),
        "summary": ("How the summary forms", lambda: summary.show(run)),
        "arithmetic": ("Arithmetic on c", lambda: arithmetic.show(run)),
        "change": ("Change one part", lambda: one_change.show(run)),
        "lines": ("Your own lines", lambda: own_lines.show(run)),
    }
)
