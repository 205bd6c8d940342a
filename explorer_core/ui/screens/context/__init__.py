"""Context vectors: what the decoder reads of the source, what is in it, and how to steer it."""

from explorer_core.ui.screens.context import arithmetic, length, summary
from explorer_core.ui.state.site import Page

PAGE = Page(
    "context",
    "Context vectors",
    "See how much of the input reaches the decoder.",
    (length.TAB, summary.TAB, arithmetic.TAB),
    examples="context",
)
