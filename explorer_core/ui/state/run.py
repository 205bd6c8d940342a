"""What a page draws: one model's trace of the shared input."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic

from streamlit.delta_generator import DeltaGenerator

from explorer_core import tasks
from explorer_core.figures.player import wording
from explorer_core.models.model import Model
from explorer_core.text.words import joined
from explorer_core.trace import Trace
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.view import View

PATIENCE = 0.4  # seconds before a small model's tokens are worth showing one by one
BETWEEN_TOKENS = 0.08


def decode_live(model: Model, asked: View, place: DeltaGenerator) -> Trace:
    """Show the tokens as they are computed. Each one also lets a click or Stop cancel the rest."""
    due = monotonic() + (PATIENCE if tasks.of(model).trained_here else 0)

    def watch(tokens: list[str]) -> None:
        nonlocal due
        if monotonic() >= due:
            place.html(tag("div", tag("p", joined(tokens[-40:]), " ▍"), classes="writing"))
            due = monotonic() + BETWEEN_TOKENS

    try:
        return results.trace(model, asked, watch)
    finally:
        place.empty()


@dataclass(frozen=True)
class Run:
    model: Model
    family: list[Model]  # what it is compared with, itself included
    view: View
    trace: Trace

    @property
    def task(self) -> tasks.Task:
        return tasks.of(self.model)

    @property
    def changes(self) -> str:
        return wording.changes(self.trace)

    def of(self, model: Model) -> "Run":
        """The same input through another model. Edits belong to the chosen one alone."""
        if model is self.model:
            return self
        text, instruction = self.view.text, tasks.of(model).instruction
        if instruction != self.task.instruction:
            text = instruction + self.task.bare(text)
        other = replace(self.view.untouched(), model=model.name, text=text)
        return Run(model, self.family, other, results.trace(model, other))

    def unedited(self) -> "Run":
        plain = replace(self.view, edits=())
        return replace(self, view=plain, trace=results.trace(self.model, plain))

    def having(self, what: str, has: Callable[[Model], object]) -> "Run | None":
        """This run or, with a note, that of the nearest model that has what the page shows."""
        if has(self.model):
            return self
        model = next(filter(has, [*self.family, *library.stand_ins(self.model)]), None)
        instead = "No model of this task has: choose another."
        instead = f"Showing {model.name} instead." if model else instead
        with view.notice_area():
            markup.notices([f"{self.model.name} has no {what}. {instead}"], "hint")
        return self.of(model) if model else None
