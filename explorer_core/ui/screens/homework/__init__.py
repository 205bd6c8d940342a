"""The parts of ``pages/homework.py``."""
