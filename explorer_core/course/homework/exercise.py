"""What every exercise has: a brief, blanks to fill in, and a check that runs the model."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from explorer_core.decoding.edits import ModelEdit
from explorer_core.decoding.generation import translate
from explorer_core.errors import InputError
from explorer_core.models.model import Model

LONGEST_ANSWER = 400  # characters in one blank, so that a hand-in stays small
Answer = tuple[str, ...]  # for each blank, its text or its options' indices, spaced
Loader = Callable[[str], Model]


@dataclass(frozen=True)
class Blank:
    kind: Literal["text", "one", "several"]
    label: str
    options: tuple[str, ...] = ()

    def accepts(self, filled: str) -> bool:
        words, indices = filled.split(), set(map(str, range(len(self.options))))
        is_choice = indices >= set(words) and (self.kind == "several" or len(words) <= 1)
        return self.kind == "text" or is_choice

    def chosen(self, filled: str) -> tuple[int, ...]:
        if not self.accepts(filled):
            raise InputError(f"“{filled[:20]}” is not a choice for “{self.label}”.")
        return tuple(sorted(set(map(int, filled.split()))))


@dataclass(frozen=True)
class Attempt:
    """The run that an answer stands for."""

    text: str
    edits: tuple[ModelEdit, ...] = ()


@dataclass(frozen=True)
class Outcome:
    solved: bool
    says: str


def spelled(*indices: int) -> str:
    return " ".join(map(str, indices))


class Exercise:
    name: ClassVar[str]  # in links, hand-ins and the marks' heading
    title: ClassVar[str]
    model_name: ClassVar[str]
    text: str  # the input, until an answer gives another
    brief: str
    blanks: tuple[Blank, ...]

    def __init__(self, load: Loader, rng: random.Random) -> None:
        self.load, self.model = load, load(self.model_name)
        self.draw(rng)
        self.solution = self._solve()

    def draw(self, rng: random.Random) -> None:
        """Set this student's inputs, the brief and the blanks."""
        raise NotImplementedError

    def attempt(self, answer: Answer) -> Attempt:
        """Of a complete answer. Raises InputError where it breaks a rule."""
        raise NotImplementedError

    def opening(self) -> Attempt:
        """Give the run that the brief describes, which is shown until there is an answer."""
        return Attempt(self.text)

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        raise NotImplementedError

    def candidates(self) -> Iterator[Answer]:
        """Answers worth trying, the likeliest first."""
        raise NotImplementedError

    def hints(self, answer: Answer) -> tuple[str, ...]:
        """Give a note for each option of the first blank, as ``answer`` stands. Most have none."""
        return ()

    def output(self, attempt: Attempt) -> str:
        return translate(self.model, [attempt.text], edits=attempt.edits)[0]

    def is_complete(self, answer: Answer) -> bool:
        return len(answer) == len(self.blanks) and all(map(str.strip, answer))

    def check(self, answer: Answer) -> Outcome:
        if not self.is_complete(answer):
            return Outcome(False, "Not answered yet.")
        if max(map(len, answer)) > LONGEST_ANSWER:
            return Outcome(False, f"An answer may have {LONGEST_ANSWER} characters at most.")
        try:
            attempt = self.attempt(answer)
            return self.judge(attempt, self.output(attempt))
        except InputError as error:
            return Outcome(False, str(error))

    def _solve(self) -> Answer | None:
        return next((answer for answer in self.candidates() if self.check(answer).solved), None)

    def in_words(self, answer: Answer) -> str:
        parts = []
        for blank, filled in zip(self.blanks, answer, strict=True):
            chosen = [blank.options[at] for at in blank.chosen(filled)] if blank.options else []
            parts.append(f"{blank.label}: {', '.join(chosen) or filled}")
        return ". ".join(parts)
