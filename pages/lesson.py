"""The lesson: ten steps from one fixed vector to T5."""

from explorer_core.ui.screens.lesson import walkthrough

walkthrough.show()
