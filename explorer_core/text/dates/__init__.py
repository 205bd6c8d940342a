"""Dates as people write them: read, and generated."""
