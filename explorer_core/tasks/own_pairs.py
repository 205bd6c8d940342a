"""A user's own data, of which all that we know is some sample pairs."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from explorer_core.limits import MAX_TOKENS
from explorer_core.tasks.base import BUILT_IN_PAIRS, HardCase, Item, Pair, Task, by_length
from explorer_core.text.tokenizer import Vocabulary

TASK_PREFIX = "pairs:"
MOST_HARD_CASES = 60


class OwnPairs(Task):
    """The samples are fetched only when something needs them, since that may read a whole file."""

    hard_cases_title = "of its sample pairs"

    def __init__(self, name: str, samples: Callable[[], Sequence[Pair]]) -> None:
        self.name, self.title = name, name.removeprefix(TASK_PREFIX)
        self._samples = samples

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        """Each sample source, with its references."""
        found: dict[str, list[str]] = {}
        for source, target in self._samples():
            found.setdefault(source, []).append(target)
        return found

    @cached_property
    def lines(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self._targets)[:8]

    @cached_property
    def hard_cases(self) -> tuple[HardCase, ...]:  # type: ignore[override]
        return tuple(
            HardCase(source, targets[0], rf"\A({'|'.join(map(re.escape, targets))})\Z")
            for source, targets in list(self._targets.items())[:MOST_HARD_CASES]
        )

    def examples(self, topic: str = "") -> tuple[str, ...]:
        return self.lines[:4]

    def built_in_pairs(self) -> list[Pair]:
        return [(x, targets[0]) for x, targets in self._targets.items()][:BUILT_IN_PAIRS]

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        usable = [x for x in self._targets if len(tokenizer.source(x).ids) < MAX_TOKENS // 2]
        return by_length(tokenizer, usable)
