"""Check a student's function: on small examples, and then inside the trained model."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from explorer_core.catalog import loading
from explorer_core.course.programming import (
    additive_attention,
    causal_mask,
    comparing,
    cross_attention,
    gru_step,
    sequence_loss,
)
from explorer_core.course.programming.comparing import Compared, Unusable
from explorer_core.course.programming.exercise import Exercise
from explorer_core.course.programming.report import Report
from explorer_core.decoding.generation import decode
from explorer_core.errors import InputError, expect
from explorer_core.models.base import State
from explorer_core.models.model import Model
from explorer_core.probe import Probe
from explorer_core.trace import Trace

EXERCISES = {
    "gru_step": gru_step.EXERCISE,
    "additive_attention": additive_attention.EXERCISE,
    "cross_attention": cross_attention.EXERCISE,
    "causal_mask": causal_mask.EXERCISE,
    "sequence_loss": sequence_loss.EXERCISE,
}


def check_exercise(name: str, function: Callable[..., Any], text: str = "4 July 1776") -> Report:
    """Run ``function`` in place of ours inside a trained date model, which then reads ``text``.

    ``name`` is one of the programming lab's exercises. The report names any usual mistake.
    """
    if expect(name, str, "An exercise is named by text") not in EXERCISES:
        raise InputError(f"There is no exercise “{name}”. Choose from {', '.join(EXERCISES)}.")
    expect(function, Callable, "Give the function itself")
    exercise = EXERCISES[name]
    model = loading.load(exercise.model)
    ours = decode(model, text)

    compared, trace = Compared(exercise, function), None
    mistakes, on_examples, problem = _try_examples(exercise, function)
    try:
        trace = _decode_with(exercise, compared, model, text)
    except Unusable as error:
        problem = str(error)
    departure = compared.departure or on_examples
    return Report(
        exercise=name,
        model=model.name,
        source=ours.source,
        expected=ours.text,
        written=trace.text if trace else None,
        mistakes={mistake: exercise.mistakes[mistake] for mistake in mistakes},
        departure=departure,
        problem=problem,
        trace=None if departure or problem else trace,
    )


@torch.enable_grad()
def _try_examples(
    exercise: Exercise, function: Callable[..., Any]
) -> tuple[tuple[str, ...], str, str]:
    """Give the mistakes that show, the first value that departs, and why it could not run."""
    for index, arguments in enumerate(exercise.examples()):
        try:
            theirs = comparing.results_of(exercise, function, arguments)
        except Unusable as error:
            return (), "", str(error)
        if found := comparing.departure(exercise, theirs, exercise.equations((), *arguments)):
            mistakes = () if index else comparing.mistakes_in(exercise, theirs, arguments)
            return mistakes, f"In a small random example, {found}", ""
    return (), "", ""


def _decode_with(exercise: Exercise, function: Compared, model: Model, text: str) -> Trace:
    network = exercise.install(deepcopy(model.network), function)
    step = network.step

    def checked_step(state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        logits, following = step(state, tokens, probe)
        if not logits.isfinite().all():
            raise Unusable(
                f"The model writes nothing: at step {state.position} its logits are NaN."
            )
        return logits, following

    vars(network).update(step=checked_step)
    return decode(replace(model, network=network), text)
