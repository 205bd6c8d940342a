"""The parts of ``pages/models.py``."""
