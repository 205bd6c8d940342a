"""A folder for each figure: its Python, its script and its style. Each gives a ``Figure``."""
