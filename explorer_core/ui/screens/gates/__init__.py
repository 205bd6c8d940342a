"""The parts of ``pages/gates.py``."""
