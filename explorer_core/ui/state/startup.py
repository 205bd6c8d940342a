"""What a server does once, before its first visitor."""

from importlib import import_module

import torch
from plotly.graph_objects import Figure, Heatmap

# Plotly takes these from ``sys.modules`` without waiting for their import to end. If one
# visitor's thread were still importing one, another's chart would meet half a module.
_PEEKED_AT_BY_PLOTLY = ("pandas", "PIL.Image")


def prepare() -> None:
    torch.set_num_threads(1)  # every visitor has a thread already, and more would fight over cores
    for name in _PEEKED_AT_BY_PLOTLY:
        import_module(name)
    Figure(Heatmap(z=[[0]])).to_json()  # Plotly loads its own parts on first use
