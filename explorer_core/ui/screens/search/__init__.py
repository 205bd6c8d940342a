"""Search and scoring: the beam as a tree, candidates ranked, and a whole file at once."""

from explorer_core.ui.screens.search import beam_search, scored_candidates, uploaded_file
from explorer_core.ui.state.site import Page

PAGE = Page(
    "search",
    "Search and scoring",
    "See how an output is searched for, and scored.",
    (beam_search.TAB, scored_candidates.TAB, uploaded_file.TAB),
)
