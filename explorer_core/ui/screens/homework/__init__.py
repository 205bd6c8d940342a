"""Homework: exercises that the models check."""

from explorer_core.ui.screens.homework import worksheet
from explorer_core.ui.state.site import Page

PAGE = Page("homework", "Homework", "", (worksheet.TAB,))
