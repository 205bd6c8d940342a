"""A user's own data, of which all that we know is the sample pairs kept with the model."""

import re
from collections.abc import Sequence

from explorer_core.limits import MAX_TOKENS
from explorer_core.tasks.base import HardCase, Item, Pair, Task, by_length
from explorer_core.text.tokenizer import Vocabulary

TASK_PREFIX = "pairs:"
MOST_HARD_CASES = 60


class OwnPairs(Task):
    hard_cases_title = "of its sample pairs"

    def __init__(self, name: str, samples: Sequence[Pair]) -> None:
        self.name, self.title = name, name.removeprefix(TASK_PREFIX)
        self._sources = tuple(dict.fromkeys(source for source, _ in samples))
        self.lines = self._sources[:8]
        references: dict[str, list[str]] = {x: [] for x in self._sources[:MOST_HARD_CASES]}
        for source, target in samples:
            if source in references:
                references[source].append(target)
        self.hard_cases = tuple(
            HardCase(source, targets[0], rf"\A({'|'.join(map(re.escape, targets))})\Z")
            for source, targets in references.items()
        )

    def examples(self, page: str = "decoding") -> tuple[str, ...]:
        return self._sources[:4]

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        usable = [x for x in self._sources if len(tokenizer.source(x).ids) < MAX_TOKENS // 2]
        return by_length(tokenizer, usable)
