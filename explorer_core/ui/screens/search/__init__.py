"""The parts of ``pages/search.py``."""
