"""The parts of ``pages/decoding.py``."""
