"""The lesson: ten steps from one fixed vector to T5."""

from explorer_core.ui import lesson_view

lesson_view.show()
