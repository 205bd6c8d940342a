"""One student's answers, which their browser stores under their name, a draft for each blank."""

from dataclasses import dataclass

from explorer_core.course.homework import marking
from explorer_core.course.homework.exercise import Answer, Exercise, Outcome
from explorer_core.course.homework.marking import EXERCISES, SEEDING, HandIn
from explorer_core.errors import InputError
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.site import Choice

STUDENT = Choice("student", "", linked=False)
_MOST_BLANKS = 2


@results.shared(2048)
def _exercise(seed: str, seeding: int, name: str) -> Exercise:
    return marking.exercise_for(seed, name, library.model, seeding)


@results.shared(4096)
def _outcome(seed: str, seeding: int, name: str, answer: Answer) -> Outcome:
    return _exercise(seed, seeding, name).check(answer)


@results.shared(1024)
def _hints(seed: str, seeding: int, name: str, answer: Answer) -> tuple[str, ...]:
    try:
        return _exercise(seed, seeding, name).hints(answer)
    except InputError:  # the outcome says why
        return ()


@dataclass(frozen=True)
class Sheet:
    seed: str
    seeding: int = SEEDING

    @classmethod
    def of(cls, student: str) -> "Sheet":
        """Raises InputError on an unusable name."""
        seed = marking.seed_of(student)
        return cls(seed, 1 if view.draft(f"seeding {seed}") == "1" else SEEDING)

    def key(self, name: str, blank: int) -> str:
        return f"homework {self.seeding} {self.seed} {name} {blank}"

    def exercise(self, name: str) -> Exercise:
        return _exercise(self.seed, self.seeding, name)

    def answer(self, name: str) -> Answer:
        blanks = range(len(self.exercise(name).blanks))
        return tuple(view.draft(self.key(name, blank)) or "" for blank in blanks)

    def answers(self) -> dict[str, Answer]:
        """Of the exercises that were begun. The others are not drawn, which takes a while."""
        return {
            name: self.answer(name)
            for name in EXERCISES
            if any(view.draft(self.key(name, blank)) for blank in range(_MOST_BLANKS))
        }

    def outcome(self, name: str) -> Outcome:
        return _outcome(self.seed, self.seeding, name, self.answer(name))

    def hints(self, name: str) -> tuple[str, ...]:
        return _hints(self.seed, self.seeding, name, self.answer(name))

    def solved(self) -> set[str]:
        return {name for name in self.answers() if self.outcome(name).solved}

    def fill(self, name: str, blank: int, text: str) -> None:
        """A click on one of several options adds it, or takes it away."""
        if self.exercise(name).blanks[blank].kind == "several":
            text = " ".join(sorted(set(self.answer(name)[blank].split()) ^ {text}))
        view.keep_draft(self.key(name, blank), text or None)


def load(content: str) -> None:
    """Carry on from a hand-in. What this browser has solved under that name stays."""
    try:
        handed_in = HandIn.read(content.encode(errors="replace"))
    except InputError as error:
        view.notify(f"That file was not loaded. {error}")
        return
    seed = handed_in.seed
    # For most names, both rules draw the same inputs.
    same_inputs = marking.seed_of(handed_in.student, handed_in.seeding) == seed
    view.keep_draft(f"seeding {seed}", None if same_inputs else str(handed_in.seeding))
    sheet = Sheet.of(handed_in.student)
    for name in handed_in.answers.keys() - sheet.solved():
        blanks = sheet.exercise(name).blanks
        for at, (blank, text) in enumerate(zip(blanks, handed_in.answers[name], strict=False)):
            if text and blank.accepts(text):
                view.keep_draft(sheet.key(name, at), text)
    view.choose(STUDENT, handed_in.student)
