"""Inputs that differ in one feature, from which a model's named units are found."""

from typing import NamedTuple


class MinimalPair(NamedTuple):
    texts: tuple[str, str]
    values: tuple[str, str]  # the feature's, in each


class Link(NamedTuple):
    """Characters of a source, and those of an output that render them."""

    source: range
    output: range
