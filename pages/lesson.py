"""Two lessons: recurrent networks, and attention."""

from explorer_core.ui.screens.lesson import walkthrough

walkthrough.show()
