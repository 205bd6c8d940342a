"""The parts of ``pages/families.py``."""
