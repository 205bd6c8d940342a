"""The parts of ``pages/context.py``."""
