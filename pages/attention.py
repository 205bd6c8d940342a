"""Attention heads: all of them, one of them worked through, and whether they explain anything."""

from explorer_core.ui import frame, widgets
from explorer_core.ui.screens.attention import head_maps, head_reports
from explorer_core.ui.state import findings

run = frame.current()
findings.report_damage(run.model)
widgets.tabs(
    {
        "heads": ("Heads", lambda: head_maps.heads(run)),
        "beside": ("Bahdanau beside the Transformer", lambda: head_maps.side_by_side(run)),
        "report": ("Report card", lambda: head_reports.report_card(run)),
        "attribution": ("Is attention the explanation?", lambda: head_reports.attribution(run)),
    }
)
