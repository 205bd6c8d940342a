"""The GRU encoder-decoder: the whole source squeezed into one vector c."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import torch
from torch import Tensor, nn

from explorer_core.models.base import Sites, State, Trainable
from explorer_core.models.cells import Cell, GRUCell, Maxout
from explorer_core.probe import Probe
from explorer_core.text.tokenizer import PAD


@dataclass(frozen=True)
class ChoSizes:
    vocabulary: int
    width: int
    units: int


class Cho(Trainable):
    """c = h_T        s_0 = tanh(V c)
    s_t = GRU([y_{t-1}; c], s_{t-1})        p(y_t) = softmax(g(s_t, y_{t-1}, c))
    """

    title = "GRU encoder–decoder"
    short_title = "GRU"
    paper = "Cho et al., 2014"
    colour = "#d55e00"
    cell: ClassVar[type[Cell]] = GRUCell
    Sizes = ChoSizes
    presets: ClassVar = {"small": {"width": 64, "units": 192}, "base": {"width": 192, "units": 416}}

    def __init__(self, sizes: ChoSizes) -> None:
        super().__init__(sizes)
        cell = self.cell
        self.encoder = cell("encoder.forward", sizes.width, sizes.units)
        self.decoder = cell("decoder.forward", sizes.width, sizes.units)
        self.V = nn.Linear(sizes.units, cell.carried * sizes.units)
        self.C = nn.Linear(sizes.units, cell.parts * sizes.units, bias=False)  # c's share of W x
        self.g = Maxout(2 * sizes.units + sizes.width, sizes.width)
        self.sites = Sites(
            cell=cell,
            cells={"encoder": ("forward",), "decoder": ("forward",)},
            units={"encoder": sizes.units, "decoder": sizes.units},
            fixed_context=True,
        )

    def start(self, source: Tensor, probe: Probe) -> State:
        x = probe("encoder.embedding", self.embed(source))
        last = self.encoder.read(x, source != PAD, probe)[-1]
        c = probe("encoder.context", self.encoder.output(last))
        return State({"c": c, "Cc": self.C(c), "s": torch.tanh(self.V(c))})

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        y, s = self.embed(tokens), state["s"]
        states = []
        for at, Wy in enumerate(self.decoder.W(y).unbind(1), state.position):
            s = self.decoder(Wy + state["Cc"], s, probe, at)
            states.append(self.decoder.output(s))
        c = probe("context.0", state["c"][:, None].expand(-1, len(states), -1), state.position)
        return self.g(torch.stack(states, dim=1), y, c), state.advanced(len(states), {"s": s})

    def diagram(self) -> list[tuple[str, str]]:
        size = f"{self.sizes.units} units"
        encoder, decoder = (f"{self.cell.name} {side}\n{size}" for side in self.sites.cells)
        c, output = "one fixed\nvector c", "maxout,\nsoftmax"
        path = pairwise(["source", encoder, c, decoder, output, "next token"])
        return [*path, (c, output), ("output so far", decoder)]
