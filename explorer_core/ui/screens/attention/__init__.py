"""The parts of ``pages/attention.py``."""
