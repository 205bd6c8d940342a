"""The parts of ``pages/lab.py``."""
