"""A student's exercises, the file that is handed in, and its marks."""

import json
import random
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import regex

from explorer_core.course.homework import dates, sentences
from explorer_core.course.homework.exercise import Answer, Exercise, Loader
from explorer_core.errors import InputError
from explorer_core.text.normalize import normalize, strip_accents

FORMAT_VERSION = 2
SEEDING = 2  # the rule that turns a name into a seed. Hand-ins of format 1 have rule 1
SENTENCE_MODELS = 2  # rises with each new set of their weights. Hand-ins of format 1 have set 1
MOST_BYTES = 50_000
LONGEST_NAME = 80
_DRAWS = 50
# These scripts' accents and points are often left out. Other scripts' marks are part of the name.
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{M}+")
EXERCISES: dict[str, type[Exercise]] = {
    kind.name: kind
    for kind in (
        dates.ForgetTheMonth,
        dates.SkipWhatIsSpare,
        dates.BlendTwoDates,
        dates.SteerTheMonth,
        sentences.OnlyTheGruForgets,
        dates.MisdirectAttention,
        dates.WithoutPositions,
        dates.FewestHeads,
    )
}


def seed_of(student: str, seeding: int = SEEDING) -> str:
    """Give the same seed for a name however it is capitalised, accented, spaced or punctuated."""
    if len(student) > LONGEST_NAME:
        raise InputError(f"A name or number may have {LONGEST_NAME} characters at most.")
    name = normalize(student)
    if not (seed := "".join(filter(str.isalnum, strip_accents(name).casefold()))):
        raise InputError("A name or number needs a letter or a digit.")
    if seeding == 1:
        return seed
    unaccented = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", name.casefold()))
    return unicodedata.normalize("NFC", regex.sub(r"[^\p{L}\p{N}\p{M}]", "", unaccented))


def exercise_for(student: str, name: str, load: Loader, seeding: int = SEEDING) -> Exercise:
    """The first of this student's draws that is known to have an answer."""
    rng = random.Random(f"{seed_of(student, seeding)} {name}")
    for _ in range(_DRAWS):
        if (exercise := EXERCISES[name](load, rng)).solution:
            return exercise
    raise InputError(f"These models allow no answer to “{EXERCISES[name].title}”.")


def _read_answers(content: object) -> dict[str, Answer]:
    """From parsed JSON."""
    if not isinstance(content, dict) or not all(
        name in EXERCISES and isinstance(answer, list) and all(isinstance(s, str) for s in answer)
        for name, answer in content.items()
    ):
        raise InputError("Its answers are not in the form that the Homework page writes.")
    return {name: tuple(answer) for name, answer in content.items()}


@dataclass(frozen=True)
class HandIn:
    """It holds no score: marking runs every answer again."""

    student: str
    answers: Mapping[str, Answer]
    seeding: int = SEEDING
    sentence_models: int = SENTENCE_MODELS  # the set that the student worked with

    @property
    def seed(self) -> str:
        """What tells this student from the others, whichever rule drew the inputs."""
        return seed_of(self.student)

    def to_json(self) -> str:
        content = {"format_version": FORMAT_VERSION, **vars(self)}
        return json.dumps(content, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def read(cls, data: bytes) -> "HandIn":
        if len(data) > MOST_BYTES:
            raise InputError(f"It is over {MOST_BYTES // 1000} kB, so it is not a hand-in.")
        try:
            content = json.loads(data)
            version, student = content["format_version"], content["student"]
            student.encode()  # JSON can spell half of a character, which no CSV could hold
            answers, seeding = content["answers"], content.get("seeding", 1)
            models = content.get("sentence_models", 1)
        except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
            raise InputError("It is damaged, or not from the Homework page.") from None
        is_known = version in (1, FORMAT_VERSION) and seeding in (1, SEEDING)
        if not is_known or models not in range(1, SENTENCE_MODELS + 1):
            raise InputError("Its format is unknown to this release. Upgrade to read it.")
        seed_of(student)
        return cls(student, _read_answers(answers), int(seeding), int(models))

    def marks(self, load: Loader) -> dict[str, bool | None]:
        """Say of each exercise whether it is solved, or None where only other weights can tell."""
        return {name: self._mark(name, load) for name in EXERCISES}

    def _mark(self, name: str, load: Loader) -> bool | None:
        if name not in self.answers:
            return False
        exercise = exercise_for(self.student, name, load, self.seeding)
        if exercise.check(self.answers[name]).solved:
            return True
        # Better models write words that the student saw them lose. That must not cost a mark.
        on_sentences = isinstance(exercise, sentences.OnlyTheGruForgets)
        return None if on_sentences and self.sentence_models != SENTENCE_MODELS else False
