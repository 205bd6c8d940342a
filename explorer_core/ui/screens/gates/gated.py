"""The run that the gates page draws, which must be of a model that has gates."""

from collections.abc import Callable
from typing import Any

from explorer_core.models.model import Model
from explorer_core.ui import frame
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab


def _has_gates(model: Model) -> bool:
    return bool(model.sites.cell)


def tab(name: str, title: str, show: Callable[[Run], None], *choices: Choice[Any]) -> Tab:
    def draw() -> None:
        if run := frame.current().having("gates", _has_gates):
            show(run)

    return Tab(name, title, draw, choices, suits=_has_gates, opens_on=("date-gru",))
