"""The parts of ``pages/trace.py``."""
