"""Beam search as a tree that grows step by step."""

from dataclasses import asdict

from explorer_core.analysis.beam_tree import Tree
from explorer_core.figures.figure import Figure


def beam_tree(tree: Tree, colour: str, identity: str = "") -> Figure:
    """Draw a search. A figure that replaces one of the same ``identity`` keeps its step."""
    records = [
        {"step": step, "place": place} | asdict(node)
        for step, nodes in enumerate(tree.columns)
        for place, node in enumerate(nodes)
    ]
    data = asdict(tree) | {"colour": colour, "id": identity}
    return Figure("tree", data, lambda _: records, "The beam at each step", 450)
