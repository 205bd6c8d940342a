"""What a check found, as text and for a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from explorer_core.trace import Trace


@dataclass(frozen=True, repr=False)
class Report:
    exercise: str
    model: str
    source: str
    expected: str  # what the model writes with our code
    written: str | None  # and with the student's, if it runs
    mistakes: Mapping[str, str]  # name -> its explanation
    departure: str  # the first value that is not ours
    problem: str  # why the model could not run
    trace: Trace | None  # only of right code, since the player explains the right equations

    @property
    def passed(self) -> bool:
        return self.trace is not None

    def _lines(self) -> list[str]:
        lines = [
            f"✓ {self.exercise} is right."
            if self.passed
            else f"✗ {self.exercise} is not right yet."
        ]
        if self.written is not None:
            writes = f"With it, {self.model} reads “{self.source}” and writes “{self.written}”"
            if self.written != self.expected:
                writes += f", where ours writes “{self.expected}”"
            elif not self.passed:
                writes += ", as ours does. A right date can hide wrong code"
            lines.append(f"{writes}.")
        lines += [
            self.problem,
            self.departure and f"The first value that departs: {self.departure}",
        ]
        lines += [f"Mistake: {name}. {why}" for name, why in self.mistakes.items()]
        return [line for line in lines if line]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        verdict, *rest = map(escape, self._lines())
        colour = "#1a9850" if self.passed else "#d6453d"
        return (
            '<div class="tex2jax_ignore mathjax_ignore" '
            f'style="border-left: 4px solid {colour}; padding: 4px 12px; line-height: 1.6">'
            f"{'<br>'.join([f'<b>{verdict}</b>', *rest])}</div>"
            f"{self.trace._repr_html_() if self.trace else ''}"
        )
