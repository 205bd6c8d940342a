"""What a lesson's link tells its figure, beyond the model, the input and the edits."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from explorer_core.errors import InputError
from explorer_core.ui.state.links import Link

MOST_OTHERS = 5
MOST_NAMED = 12  # options, in a message


@dataclass(frozen=True)
class Settings:
    link: Link

    def text(self, name: str) -> str:
        return self.link.get(name, [""])[-1]

    def one_of(self, name: str, options: Collection[str]) -> str:
        """Give the setting, or "" if the link has none."""
        if (value := self.text(name)) and value not in options:
            named = ", ".join(islice(options, MOST_NAMED))
            more = ", …" if len(options) > MOST_NAMED else "."
            raise InputError(f"The link's “{name}” cannot be “{value[:20]}”. Try: {named}{more}")
        return value

    def number(self, name: str, default: float, low: float, high: float) -> float:
        try:
            if low <= (value := float(self.text(name) or default)) <= high:
                return value
        except ValueError:
            pass
        raise InputError(f"The link's “{name}” must be a number from {low:g} to {high:g}.")

    @property
    def step(self) -> int | None:
        return int(self.number("step", 0, -2048, 2048)) if self.text("step") else None

    @property
    def others(self) -> list[str]:
        """Further inputs, for the same model and edits."""
        if len(others := self.link.get("others", [])) > MOST_OTHERS:
            raise InputError(f"A link may have {MOST_OTHERS} “others” at most.")
        return others
