"""Lessons: explain, play, predict."""

from explorer_core.ui.screens.lesson import walkthrough
from explorer_core.ui.state.site import Page

PAGE = Page(
    "lesson",
    "Start here: lessons",
    "",
    (walkthrough.TAB,),
    way_back=(walkthrough.STEP, "Back to the lesson"),
)
