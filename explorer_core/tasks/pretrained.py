"""Models that were trained elsewhere: T5, BART, translators and summarisers."""

import re
from collections.abc import Mapping
from typing import ClassVar

from explorer_core.tasks.base import BUILT_IN_PAIRS, PER_LENGTH, Item, Pair, Split, Task
from explorer_core.tasks.sentences import Sentences
from explorer_core.text.tokenizer import Vocabulary

T5_PREFIX = "translate English to French: "
MASK = "<mask>"
_NEWS = (
    "The town library closed on Monday after a pipe burst on the second floor. "
    "Volunteers carried two thousand books to the school next door. The mayor said that "
    "repairs will take three weeks."
)
_T5_EXAMPLES = {"": (
    f"{T5_PREFIX}The house is blue.",
    "cola sentence: The children have painted the fence.",
    "stsb sentence1: A boy is feeding the ducks. sentence2: A boy feeds some ducks.",
    f"summarize: {_NEWS}",
), "trace": (
    f"{T5_PREFIX}The singer lost his keys.", f"{T5_PREFIX}The house is blue.",
)}  # fmt: skip
_BART_EXAMPLES = {"": (
    "The cat <mask> on the sofa all day.", "Paris is the <mask> of France.",
    "We took the <mask> to the coast and <mask> there.", "He was born <mask> a small town.",
)}  # fmt: skip
_TRANSLATOR_EXAMPLES = {"": Sentences().examples()}
_ANY_PREFIX = re.compile(r"(translate \w+ to \w+|summarize|cola sentence): *", re.IGNORECASE)
_ENDS_A_PREFIX = re.compile(r"(?<!\d):(?!//)|:(?![\d/])")  # but not in 10:30 or a URL
_OTHER_MASKS = re.compile(r"\[mask\]|<mask>|<extra_id_\d+>|_{3,}", re.IGNORECASE)


class Pretrained(Task):
    name, title, input_label = "pretrained", "Pretrained", "Type a sentence"
    examples_by_topic: ClassVar[Mapping[str, tuple[str, ...]]] = _TRANSLATOR_EXAMPLES
    lines: tuple[str, ...] = Sentences.lines
    trained_here = False
    changes_per_length = 3

    @property
    def compared_with(self) -> str:
        return Sentences.name

    def graded_inputs(self, tokenizer: Vocabulary) -> list[list[Item]]:
        """These models are far slower, so they get fewer."""
        groups = Sentences().graded_inputs(tokenizer)[:-1]
        return [
            [Item(self.instruction + item.text, item.parts) for item in group[: PER_LENGTH // 2]]
            for group in groups
        ]

    def contrasting(self, tokenizer: Vocabulary, text: str, feature: str = "") -> str | None:
        bare = self.bare(text)
        other = self.partners.get(bare) or Sentences().contrasting(tokenizer, bare, feature)
        return other and text.removesuffix(bare) + other

    def sample_inputs(self, tokenizer: Vocabulary, split: Split) -> list[str]:
        return [self.instruction + x for x in Sentences().sample_inputs(tokenizer, split)[:16]]

    def built_in_pairs(self) -> list[Pair]:
        pairs = Sentences().built_in_pairs()[: BUILT_IN_PAIRS // 2]
        return [(self.instruction + source, target) for source, target in pairs]


class T5(Pretrained):
    input_label = "Type a task"
    examples_by_topic = _T5_EXAMPLES
    instruction = T5_PREFIX
    partners: ClassVar = {"The singer lost his keys.": "The singer lost her keys."}
    lines = tuple(T5_PREFIX + line for line in Sentences.lines)

    def bare(self, text: str) -> str:
        found = _ANY_PREFIX.match(text)
        return text[found.end() :] if found and found.end() < len(text) else text

    def notices(self, source: str) -> list[str]:
        if _ENDS_A_PREFIX.search(source[:60]) or "<extra_id_" in source:
            return []
        return [f"T5 is told its task by the input's opening words, such as “{T5_PREFIX.strip()}”."]


class UnprefixedT5(T5):
    """One whose config lists no task, as ByT5's: a plain input is then no mistake."""

    def notices(self, source: str) -> list[str]:
        return []


class Bart(Pretrained):
    examples_by_topic = _BART_EXAMPLES
    fills_gaps = True

    def notices(self, source: str) -> list[str]:
        others = [found[:20] for found in _OTHER_MASKS.findall(source) if found != MASK]
        return [f"BART reads “{other}” as plain text. Its gap is {MASK}." for other in others[:1]]


class Summaries(Pretrained):
    input_label = "Paste an article"
    examples_by_topic: ClassVar[Mapping[str, tuple[str, ...]]] = {"": (_NEWS,)}


# What a family of pretrained models names as its task.
TASKS = {
    "instructions": T5(),
    "any text": UnprefixedT5(),
    "gaps": Bart(),
    "sentences": Pretrained(),
    "summaries": Summaries(),
}
