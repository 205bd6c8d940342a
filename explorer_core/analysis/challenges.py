"""Which of its task's hard cases a model fails."""

import re
from dataclasses import dataclass

from explorer_core import tasks
from explorer_core.decoding.generation import translate
from explorer_core.models.model import Model


@dataclass(frozen=True)
class Failure:
    source: str
    output: str
    wanted: str


def failures(model: Model) -> tuple[list[Failure], int]:
    """Those that the model fails, and how many it was given."""
    cases = tasks.of(model).hard_cases
    outputs = translate(model, [source for source, *_ in cases])
    failed = [
        Failure(source, output, wanted)
        for (source, wanted, pattern), output in zip(cases, outputs, strict=True)
        if not re.search(pattern, output)
    ]
    return failed, len(cases)
