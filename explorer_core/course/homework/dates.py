"""The exercises on the date models."""

import random
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import combinations, permutations, product

import numpy as np

from explorer_core.course.homework.exercise import (
    Answer,
    Attempt,
    Blank,
    Exercise,
    Outcome,
    spelled,
)
from explorer_core.decoding.edits import (
    AblateHead,
    BlendContext,
    ClampGate,
    PositionsOff,
    RedirectAttention,
    ShiftContext,
)
from explorer_core.decoding.generation import decode
from explorer_core.errors import InputError
from explorer_core.text.dates.calendar_words import month_names
from explorer_core.text.dates.reading import read_date
from explorer_core.text.numbers import percent
from explorer_core.text.words import visible
from explorer_core.trace import head_label

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _any_day(rng: random.Random) -> date:
    """Its day of the month has two digits, and exists in every month."""
    first = date(1100, 1, 1) + timedelta(rng.randrange(1800 * 365))
    return first.replace(day=rng.randint(13, 28))


def _written(day: date) -> str:
    return f"{day.day} {month_names('en', day.month)[0].capitalize()} {day.year}"


def _places(text: str) -> tuple[str, ...]:
    """A label for each character, with its position, since characters repeat."""
    return tuple(visible(sign) + str(at).translate(_SUBSCRIPTS) for at, sign in enumerate(text))


def _real_date(text: str) -> date:
    if not (day := read_date(text).day):
        raise InputError(f"“{text[:40]}” is not a whole, real date.")
    return day


def _shared_fields(output: str, day: date) -> list[str]:
    fields = zip(("year", "month", "day"), output.split("-"), str(day).split("-"), strict=False)
    return [name for name, written, own in fields if written == own]


class _OnADate(Exercise):
    def draw(self, rng: random.Random) -> None:
        self.day = _any_day(rng)
        self.text, self.iso = _written(self.day), self.day.isoformat()
        self.ask(rng)

    def ask(self, rng: random.Random) -> None:
        raise NotImplementedError

    def against(self, output: str, wanted: str) -> Outcome:
        if output == wanted:
            return Outcome(True, f"It writes {output}.")
        return Outcome(False, f"It writes {output or 'nothing'}, and not {wanted}.")


class _ShutTheGate(_OnADate):
    model_name = "date-gru"

    def characters(self) -> tuple[Blank]:
        return (Blank("several", "Shut the update gate at", _places(self.text)),)

    def shut_at(self, tokens: tuple[int, ...]) -> Attempt:
        return Attempt(self.text, (ClampGate("encoder", "update", 0, tokens=tokens),))

    def attempt(self, answer: Answer) -> Attempt:
        return self.shut_at(self.blanks[0].chosen(answer[0]))


class ForgetTheMonth(_ShutTheGate):
    name, title = "month", "Forget only the month"

    def ask(self, rng: random.Random) -> None:
        self.blanks = self.characters()
        self.brief = (
            f"The GRU reads {self.text}. Where its update gate is shut, a character leaves no mark "
            "on the state. Make it write the right year and day, but a wrong month."
        )

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        kept = _shared_fields(output, self.day)
        return Outcome(
            kept == ["year", "day"], f"It writes {output}. Right: {', '.join(kept) or 'nothing'}."
        )

    def candidates(self) -> Iterator[Answer]:
        return ((spelled(*range(3, end)),) for end in range(len(self.text) - 5, 3, -1))


class SkipWhatIsSpare(_ShutTheGate):
    name, title = "skip", "Skip what it does not need"

    def ask(self, rng: random.Random) -> None:
        self.blanks = self.characters()
        self.spare: tuple[int, ...] = ()
        for token in reversed(range(2, len(self.text) - 4)):
            if self.output(self.shut_at((token, *self.spare))) == self.iso:
                self.spare = (token, *self.spare)
        self.needed = max(len(self.spare), 3)
        self.brief = (
            f"Much of {self.text} tells the GRU nothing new. Shut its update gate at {self.needed} "
            "characters or more, so that it skips them and still writes the right date."
        )

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        skipped = len(attempt.edits[0].place().tokens or ())
        if output == self.iso and skipped < self.needed:
            return Outcome(False, f"Still right, with {skipped} of {self.needed} skipped.")
        return self.against(output, self.iso)

    def candidates(self) -> Iterator[Answer]:
        yield (spelled(*self.spare),)


class BlendTwoDates(_OnADate):
    name, title, model_name = "blend", "Half one date, half another", "date-gru"
    STOPS = 20

    def ask(self, rng: random.Random) -> None:
        while _shared_fields(str(other := _any_day(rng)), self.day):
            pass
        self.other = other
        shares = tuple(f"{stop / self.STOPS:.0%}" for stop in range(self.STOPS + 1))
        self.blanks = (Blank("one", "The second date's share of c", shares),)
        self.brief = (
            f"The decoder gets a blend of two context vectors, of {self.text} and of "
            f"{_written(other)}. Find a share at which it writes a whole field (year, month or "
            "day) of each."
        )

    def attempt(self, answer: Answer) -> Attempt:
        (stop,) = self.blanks[0].chosen(answer[0])
        return Attempt(self.text, (BlendContext(_written(self.other), stop / self.STOPS),))

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        first, second = (", ".join(_shared_fields(output, day)) for day in (self.day, self.other))
        sources = f"From the first: {first or 'nothing'}. From the second: {second or 'nothing'}."
        return Outcome(bool(first and second), f"It writes {output}. {sources}")

    def candidates(self) -> Iterator[Answer]:
        middle = self.STOPS // 2
        return ((spelled(middle + away),) for away in sorted(range(-3, 4), key=abs))


class SteerTheMonth(_OnADate):
    name, title, model_name = "steer", "Arithmetic on c", "date-gru"

    def ask(self, rng: random.Random) -> None:
        self.wanted = self.day.replace(month=(self.day.month + rng.randrange(11)) % 12 + 1)
        self.blanks = Blank("text", "Add the c of"), Blank("text", "Subtract the c of")
        self.brief = (
            f"The GRU reads {self.text}. Add the context vector of one date and subtract that of "
            f"another, so that it writes {self.wanted}. Neither may have your day or your year."
        )

    def attempt(self, answer: Answer) -> Attempt:
        for text in answer:
            if {"year", "day"} & set(_shared_fields(str(_real_date(text)), self.day)):
                raise InputError(f"“{text[:40]}” has your day or your year.")
        return Attempt(self.text, (ShiftContext(answer[0], answer[1]),))

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        return self.against(output, str(self.wanted))

    def candidates(self) -> Iterator[Answer]:
        for day, year in ((11, 1066), (12, 2950)):
            yield tuple(_written(date(year, one.month, day)) for one in (self.wanted, self.day))


class MisdirectAttention(_OnADate):
    name, title, model_name = "redirect", "Make it look elsewhere", "date-attention"

    def ask(self, rng: random.Random) -> None:
        step = rng.choice((2, 3, 9))
        others = sorted(set(filter(str.isdigit, self.text)) - {self.iso[step]})
        digit = rng.choice(others or ["0"])  # with no other digit, the draw has no answer
        self.wanted = self.iso[:step] + digit + self.iso[step + 1 :]
        self.blanks = (
            Blank("one", "While it writes", _places(self.iso)),
            Blank("one", "Make it look at", _places(self.text)),
        )
        self.brief = (
            f"The attention model reads {self.text}. At one step, put all its attention on one "
            f"character, so that it writes {self.wanted}."
        )

    def attempt(self, answer: Answer) -> Attempt:
        (step,), (source,) = map(Blank.chosen, self.blanks, answer)
        return Attempt(self.text, (RedirectAttention(step, source),))

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        return self.against(output, self.wanted)

    def candidates(self) -> Iterator[Answer]:
        for (step, digit), (source, read) in product(enumerate(self.wanted), enumerate(self.text)):
            if read == digit != self.iso[step]:
                yield spelled(step), spelled(source)


class FewestHeads(_OnADate):
    name, title, model_name = "heads", "Break it with the fewest heads", "date-transformer"

    def ask(self, rng: random.Random) -> None:
        self.heads = list(np.ndindex(self.model.sites.attention["cross"]))
        self.smallest = self._smallest()
        labels = tuple(head_label(*head) for head in self.heads)
        self.blanks = (Blank("several", "Switch off (with the chance that it then fails)", labels),)
        self.brief = (
            f"The Transformer reads {self.text}. Switch cross-attention heads off until it writes "
            "a wrong date. No smaller set of heads may do so."
        )

    def without(self, heads: tuple[int, ...]) -> Attempt:
        return Attempt(self.text, tuple(AblateHead(*self.heads[index]) for index in heads))

    def hints(self, answer: Answer) -> tuple[str, ...]:
        off = self.blanks[0].chosen(answer[0])
        return tuple(
            "off" if head in off else self._chance_of_error((*off, head))
            for head in range(len(self.heads))
        )

    def _chance_of_error(self, heads: tuple[int, ...]) -> str:
        edits = self.without(heads).edits
        right = decode(self.model, self.text, target=self.iso, edits=edits).log_probs.sum()
        chance = -np.expm1(right)
        return f"{chance:.2%}" if chance < 0.01 else percent(chance)

    def _smallest(self) -> tuple[int, ...]:
        every = range(len(self.heads))
        sets = (heads for size in every for heads in combinations(every, size + 1))
        return next((heads for heads in sets if self.output(self.without(heads)) != self.iso), ())

    def attempt(self, answer: Answer) -> Attempt:
        return self.without(self.blanks[0].chosen(answer[0]))

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        if output == self.iso:
            covering = "The head whose chance rose most is covering for those that are off."
            return Outcome(False, f"It still writes {output}. {covering}")
        if len(attempt.edits) > len(self.smallest):
            return Outcome(False, f"It writes {output}, but fewer heads can break it.")
        return Outcome(True, f"It writes {output}, and no fewer heads can break it.")

    def candidates(self) -> Iterator[Answer]:
        yield (spelled(*self.smallest),)


class WithoutPositions(_OnADate):
    name, title, model_name = "positions", "A twin without positions", "date-transformer"

    def ask(self, rng: random.Random) -> None:
        self.blanks = (Blank("text", "Another real date"),)
        self.own_output = self.output(self.opening())
        self.brief = (
            f"With its positions off, the Transformer turns {self.text} into {self.own_output}. "
            "Find a date of another year and another day for which it writes exactly the same."
        )

    def opening(self) -> Attempt:
        return Attempt(self.text, (PositionsOff(),))

    def attempt(self, answer: Answer) -> Attempt:
        if {"year", "day"} & set(_shared_fields(str(_real_date(answer[0])), self.day)):
            raise InputError("That date has your day or your year.")
        return Attempt(answer[0], (PositionsOff(),))

    def judge(self, attempt: Attempt, output: str) -> Outcome:
        return self.against(output, self.own_output)

    def candidates(self) -> Iterator[Answer]:
        for digits in sorted(set(map("".join, permutations(f"{self.day.day}{self.day.year}")))):
            if digits[0] != "0" and digits[2] in "12":
                with suppress(ValueError):  # no such day
                    yield (_written(self.day.replace(int(digits[2:]), day=int(digits[:2]))),)
