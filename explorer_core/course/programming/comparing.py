"""A student's function, run beside the right one. Only its behaviour is looked at."""

import traceback
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import combinations
from typing import Any

import torch
from torch import Tensor

from explorer_core.course.programming.exercise import Exercise

Results = tuple[Tensor, ...]
MOST_MISTAKES = 2  # that are named at once


class Unusable(Exception):
    """The function gave nothing that a model could go on with. The message says why."""


def results_of(
    exercise: Exercise, function: Callable[..., Any], arguments: Sequence[Any]
) -> Results:
    """Call ``function`` on copies, which it may change in place, and check what kind it returns."""
    copies = [one if callable(one) else deepcopy(one) for one in arguments]
    try:
        returned = function(*copies)
    except NotImplementedError as error:
        raise Unusable("It is not written yet.") from error
    except Exception as error:
        own = traceback.extract_tb(error.__traceback__)[1:2]
        line = f" at `{own[0].line}`" if own and own[0].line else ""
        raise Unusable(f"It raised {type(error).__name__}{line}: {error}") from error
    results = tuple(returned) if isinstance(returned, tuple | list) else (returned,)
    if len(results) != len(exercise.results) or not all(isinstance(one, Tensor) for one in results):
        kinds = ", ".join(type(one).__name__ for one in results)
        wanted = "a tensor" if len(exercise.results) == 1 else "tensors"
        raise Unusable(f"It must return {wanted}: {', '.join(exercise.results)}. It gave {kinds}.")
    if exercise.trains and not results[0].requires_grad:
        raise Unusable("Its result has no gradient. Use neither .item() nor .detach() on the way.")
    if exercise.trains:  # a loss is one number, in whatever shape
        results = tuple(one.squeeze() for one in results)
    return tuple(one.float() for one in results)


def departure(exercise: Exercise, theirs: Results, ours: Results) -> str:
    """Describe the first value that is not ours, or give "" if they agree but for rounding."""
    for name, their, our in zip(exercise.results, theirs, ours, strict=True):
        if their.shape != our.shape:
            return f"{name} has the shape {list(their.shape)}, and should have {list(our.shape)}."
        their, our = exercise.standard(their), exercise.standard(our)
        apart = ~torch.isclose(their, our, rtol=1e-3, atol=1e-4, equal_nan=True)
        if apart.any():
            index = tuple(apart.nonzero()[0].tolist())
            value = f"{name}{list(index) if index else ''}"
            return f"{value} is {their[index]:.4g}, and should be {our[index]:.4g}."
    return ""


def mistakes_in(exercise: Exercise, theirs: Results, arguments: Sequence[Any]) -> tuple[str, ...]:
    """Find the fewest known mistakes that give exactly ``theirs``."""
    for count in range(MOST_MISTAKES + 1):
        for mistakes in combinations(exercise.mistakes, count):
            if not departure(exercise, theirs, exercise.equations(mistakes, *arguments)):
                return mistakes
    return ()


class Compared:
    """The student's function as a model calls it, which keeps the first value that departs."""

    def __init__(self, exercise: Exercise, function: Callable[..., Any]) -> None:
        self.exercise, self.function = exercise, function
        self.departure = ""

    def __call__(self, place: str, *arguments: Any) -> Results:
        theirs = results_of(self.exercise, self.function, arguments)
        with torch.no_grad():
            ours = self.exercise.equations((), *arguments)
        if not self.departure and (found := departure(self.exercise, theirs, ours)):
            self.departure = f"In {place}, {found}"
        if any(their.shape != our.shape for their, our in zip(theirs, ours, strict=True)):
            raise Unusable("The model cannot go on with a result of the wrong shape.")
        return theirs
