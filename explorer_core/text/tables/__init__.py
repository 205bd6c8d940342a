"""Users' files: rows in, and CSV out."""
