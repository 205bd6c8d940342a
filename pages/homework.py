"""Homework: eight exercises that the real models check."""

from explorer_core.ui.screens.homework import worksheet

worksheet.show()
