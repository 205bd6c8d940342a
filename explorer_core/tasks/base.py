"""What a task brings to the pages and the commands. Code asks for these, never for its name."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from explorer_core.tasks.minimal_pairs import Link, MinimalPair
from explorer_core.text.tokenizer import Vocabulary

Pair = tuple[str, str]
Split = Literal["train", "dev", "test"]
PER_LENGTH = BUILT_IN_PAIRS = 32
_POSITIONS = ("first", "middle", "last")


@dataclass(frozen=True)
class Item:
    text: str
    parts: frozenset[str]  # two items count as different only if they share none


class HardCase(NamedTuple):
    source: str
    wanted: str
    pattern: str  # any right output matches it


class Field(NamedTuple):
    """A part of the source that has a known place in the output."""

    name: str
    characters: range
    steps: range


class Task:
    name: str  # as a model's config.json has it; the picker groups models by it
    title: str
    input_label = "Type an input"
    goal = ""  # the first screen's heading, which says what the models were trained to do
    examples_by_topic: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # "" is the fallback
    candidates_by_input: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # outputs worth scoring
    lines: tuple[str, ...] = ()  # to start the similarity map with
    hard_cases: tuple[HardCase, ...] = ()
    hard_cases_title = "hard inputs"
    too_long_for_one_vector = ""  # an input on which a fixed context visibly fails
    instruction = ""  # what opens an input to name the task, and is no part of the sentence
    fills_gaps = False  # whether its models were trained to restore a damaged input
    grows = False  # whether an input can be made longer with the clauses of ``clauses.py``
    changes_per_length = 12  # how many graded inputs of each length get a part changed
    partners: ClassVar[Mapping[str, str]] = {}  # an example -> one that differs in a single fact
    # A field that a read-out can find -> where each of its symbols stands in a target.
    read_out_fields: ClassVar[Mapping[str, tuple[slice, ...]]] = {}

    trained_here = True  # if so, its models are small, start from known weights and have scores
    bundled = False  # whether ``train --task`` and ``evaluate`` know its data
    needs_corpora = False  # a bundled task that does not has ``generate``
    test_beam = 4
    data_description = data_terms = ""

    @property
    def compared_with(self) -> str:
        """The name of the task whose models can read this one's inputs."""
        return self.name

    def examples(self, topic: str = "") -> tuple[str, ...]:
        return self.examples_by_topic.get(topic) or self.examples_by_topic[""]

    @property
    def default_text(self) -> str:
        return next(iter(self.examples()), "")

    def bare(self, text: str) -> str:
        """The input without its instruction, as another task's model should read it."""
        return text.removeprefix(self.instruction)

    def instructed_like(self, source: str, other: str) -> str:
        """``other`` after the instruction that opens ``source``, unless it has one of its own."""
        if not other.strip() or self.bare(other.lstrip()) != other.lstrip():
            return other
        return source.removesuffix(self.bare(source)) + other

    def verdict(self, source: str, output: str) -> bool | None:
        """Right, wrong, or None where nobody can say."""
        return None

    def fields(self, source: str) -> list[Field]:
        return []

    def notices(self, source: str) -> list[str]:
        """Why this input may not suit the task."""
        return []

    def generate(self, count: int, split: Split, seed: int = 0) -> list[Pair]:
        raise NotImplementedError

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        """Groups of inputs of about one length, shortest first."""
        return by_length(tokenizer, [source for source, _ in self.generate(2000, "dev")])

    def changeable_parts(self, tokenizer: Vocabulary) -> tuple[str, ...]:
        unit = tokenizer.length_unit.removesuffix("s")
        return tuple(f"{position} {unit}" for position in _POSITIONS)

    def variants(self, tokenizer: Vocabulary, text: str, donors: Sequence[str]) -> dict[str, str]:
        """Part -> ``text`` with that part changed, to what a donor has in the same place."""
        rng, found = random.Random(text), {}
        unit = re.compile(r"\S" if tokenizer.unit == "character" else r"\w[\w']*")
        for index, part in enumerate(self.changeable_parts(tokenizer)):
            if old := self._at_position(unit, text, index):
                offers = (self._at_position(unit, donor, index) for donor in donors)
                options = {new[0] for new in offers if new and new[0].lower() != old[0].lower()}
                if options:
                    new = rng.choice(sorted(options))
                    found[part] = text[: old.start()] + new + text[old.end() :]
        return found

    def minimal_pairs(self, count: int, split: Split) -> dict[str, list[MinimalPair]]:
        """Feature -> up to ``count`` pairs of inputs that differ in it."""
        return {}

    def contrasting(self, tokenizer: Vocabulary, text: str, feature: str = "") -> str | None:
        """``text`` with that feature changed or, for none, any one thing; at worst, an example."""
        if feature:
            return None
        changed = self.variants(tokenizer, text, self.lines).values()
        others = (example for example in self.examples() if example != text)
        return self.partners.get(text) or next(iter(changed), None) or next(others, None)

    def shift(self, text: str) -> Pair:
        """Two inputs whose difference is worth adding to the context of ``text``."""
        plus, minus, *_ = *self.lines[:2], text, text
        return plus, minus

    def planted(self, count: int, words: int, split: Split) -> list[Pair]:
        """Inputs of about that many words, each with a noun in it that ``links`` knows."""
        return []

    def links(self, source: str, output: str) -> list[Link]:
        """Find the planted nouns that an output translates."""
        return []

    def sample_inputs(self, tokenizer: Vocabulary, split: Split) -> list[str]:
        """A few dozen short inputs. Those of "train" and "dev" differ."""
        texts = [item.text for group in self.graded_inputs(tokenizer)[:3] for item in group]
        return texts[split != "train" :: 2]

    def built_in_pairs(self) -> list[Pair]:
        """A small set to measure heads on. An empty target stands for the model's own output."""
        return self.generate(BUILT_IN_PAIRS, "dev")

    def _at_position(self, unit: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
        units = list(unit.finditer(text, len(text) - len(self.bare(text))))
        return units[(0, len(units) // 2, -1)[position]] if units else None


def by_length(tokenizer: Vocabulary, texts: Sequence[str]) -> list[list[Item]]:
    """Any inputs, sorted into groups as ``graded_inputs`` gives them."""
    items = [Item(text, frozenset([text])) for text in dict.fromkeys(texts)]
    of_length: dict[int, list[Item]] = {}
    for item in items:
        of_length.setdefault(tokenizer.length(item.text), []).append(item)
    groups: list[list[Item]] = [[]]
    for length in sorted(of_length):
        if len(groups[-1]) >= max(PER_LENGTH, len(items) / 8):
            groups.append([])
        groups[-1] += of_length[length]
    if len(groups) > 1 and len(groups[-1]) < PER_LENGTH:
        rest = groups.pop()
        groups[-1] += rest
    rng = random.Random(0)
    return [rng.sample(group, min(len(group), PER_LENGTH)) for group in groups if len(group) > 1]
