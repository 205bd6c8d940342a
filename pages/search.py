"""Search and scoring: the beam as a tree, candidates ranked, and a whole file at once."""

from explorer_core.ui import widgets
from explorer_core.ui.screens.search import beam_search, scored_candidates, uploaded_file

widgets.tabs(
    {
        "beam": ("Beam search", beam_search.show),
        "score": ("Score pairs", scored_candidates.show),
        "file": ("Run a file", uploaded_file.show),
    }
)
