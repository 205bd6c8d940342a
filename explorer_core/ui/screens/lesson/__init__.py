"""The parts of ``pages/lesson.py``."""
