"""The exercise on the English to French models. It needs no French."""

import random
import re
from collections.abc import Iterator

from explorer_core.course.homework.exercise import Answer, Attempt, Blank, Exercise, Outcome
from explorer_core.decoding.generation import translate
from explorer_core.errors import InputError
from explorer_core.tasks import clauses

_NOUNS = {
    "horse": "cheval", "cheese": "fromage", "window": "fenêtre", "bread": "pain", "hat": "chapeau",
    "bird": "oiseau", "moon": "lune", "church": "église", "key": "clé", "wine": "vin",
    "snow": "neige", "cake": "gâteau", "shirt": "chemise", "bridge": "pont", "beach": "plage",
}  # fmt: skip
_OTHERS = {"en-fr-attention": "the attention model", "en-fr-transformer": "the Transformer"}


def _holds(text: str, word: str) -> bool:
    return bool(re.search(rf"\b{word}[sx]?\b", text, re.IGNORECASE))


class OnlyTheGruForgets(Exercise):
    name, title, model_name = "bottleneck", "Only the GRU gets it wrong", "en-fr-gru"

    def draw(self, rng: random.Random) -> None:
        self.english, self.french = rng.choice(sorted(_NOUNS.items()))
        self.text = f"Anna looks at the {self.english}."
        self.blanks = (Blank("text", "Your English"),)
        self.brief = (
            f"The French for “{self.english}” is “{self.french}”. Write English with "
            f"“{self.english}” in it, so that the attention model and the Transformer both write "
            f"“{self.french}”, and the GRU does not. Think of what its one vector can hold."
        )

    def attempt(self, answer: Answer) -> Attempt:
        if not _holds(answer[0], self.english) or _holds(answer[0], self.french):
            raise InputError(f"Your text must have “{self.english}”, and not “{self.french}”.")
        return Attempt(answer[0])

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        if _holds(output, self.french):
            return Outcome(False, f"The GRU still writes “{self.french}”.")
        for name, title in _OTHERS.items():
            (other,) = translate(self.load(name), [attempt.text])
            if not _holds(other, self.french):
                return Outcome(False, f"The GRU loses it, but so does {title}: {other}")
        return Outcome(True, f"Only the GRU loses “{self.french}”.")

    def candidates(self) -> Iterator[Answer]:
        padding = clauses.sentences(clauses.LONG)
        for first in range(4):
            yield (" ".join([*padding[first : first + 3], self.text, padding[first + 3]]),)
