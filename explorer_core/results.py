"""What the public functions return: plain dictionaries and records, which a notebook also draws."""

from collections.abc import Mapping

from explorer_core.analysis import cases, comparison, effects, lens
from explorer_core.analysis.head_costs import cheapest_first
from explorer_core.decoding.edits import AblateHead
from explorer_core.errors import InputError
from explorer_core.figures import heatmaps, studies
from explorer_core.figures.boards import board
from explorer_core.figures.figure import Figure
from explorer_core.models.model import Model
from explorer_core.trace import Array, Trace


class _Drawn:
    def _figure(self) -> Figure:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return self._figure()._repr_html_()


class Attributions(dict[str, Array], _Drawn):
    def __init__(self, maps: Mapping[str, Array], trace: Trace) -> None:
        super().__init__(maps)
        self._tokens = trace.output_tokens, trace.source_tokens

    def _figure(self) -> Figure:
        names = {"gradient_times_input": "Gradient × input", "leave_one_out": "Leave one out"}
        shares = {title: effects.row_shares(self[name]) for name, title in names.items()}
        figure = heatmaps.token_maps(shares, *self._tokens, "share")
        about = "Each source token's share of what each output token depends on"
        return figure.named("attribution", about)


class Sweep(dict[str, Array], _Drawn):
    def __init__(self, maps: Mapping[str, Array], model: Model, first: cases.Case) -> None:
        super().__init__(maps)
        self._about = f"What makes {model.name} write {cases.describe(model, first)}?"
        self._positions = (
            [studies.restored_by_position(model, first, maps["positions"], "the first receiver")]
            if "positions" in maps
            else []
        )

    def _figure(self) -> Figure:
        heads = {kind: shares for kind, shares in self.items() if kind != "positions"}
        blocks = [*studies.restored_by_head(heads).values(), *self._positions]
        about = f"{self._about} Each number is the % of the gap that one part restores."
        return board(blocks, 70).named("sweep", about)


class HeadCosts(dict[str, Array], _Drawn):
    def cheapest(self, count: int) -> list[AblateHead]:
        """The edits that switch off that many of the cheapest heads."""
        heads = cheapest_first(self)
        if count not in range(len(heads) + 1):
            raise InputError(f"There are {len(heads)} heads, so {count!r} cannot be switched off.")
        return heads[: int(count)]

    def _figure(self) -> Figure:
        return studies.costs_by_head(self).named("head-costs")


class Lens(lens.Stream, _Drawn):
    def _figure(self) -> Figure:
        return studies.guesses_by_stage(self).named("lens")


class Comparison(comparison.Comparison, _Drawn):
    def _figure(self) -> Figure:
        return studies.two_models(self).named("comparison")
