"""A network together with what is needed to run it on text."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from explorer_core.limits import MAX_TOKENS, OUTPUT_SLACK
from explorer_core.models.base import Network
from explorer_core.models.sites import Sites
from explorer_core.text.tokenizer import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What ``load`` returns. Safe to share between threads."""

    name: str
    task: str  # only its name: ``tasks.of(model)`` is the task itself
    network: Network
    tokenizer: Vocabulary
    longest_source: int  # in tokens, of all that it read in training
    longest_length: int  # the same, in ``tokenizer.length_unit``
    output_slack: int = OUTPUT_SLACK  # the tokens that it may write beyond twice its source
    folder: Path | None = None
    # Fetches some of a user's own pairs, held-out ones first.
    samples: Callable[[], tuple[tuple[str, str], ...]] = tuple
    hub_task: str = ""  # of a pretrained model: which of ``tasks.pretrained.TASKS`` suits it
    notices: tuple[str, ...] = ()  # on how it was put together, such as from an adapter and a base
    task_prefixes: tuple[str, ...] = ()  # the openings that its config lists, as T5's does
    token_limit: int = MAX_TOKENS  # the most in an input or an output, its end token included

    @property
    def sites(self) -> Sites:
        return self.network.sites

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.network.title}, {self.task}>"
