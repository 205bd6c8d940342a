"""The Homework page. A student's name and answers live in the link."""

import json
from functools import partial

import streamlit as st

from explorer_core.analysis.attention import maps
from explorer_core.errors import InputError
from explorer_core.homework import marking
from explorer_core.homework.exercise import (
    LONGEST_ANSWER,
    Answer,
    Attempt,
    Blank,
    Exercise,
    Outcome,
)
from explorer_core.homework.marking import EXERCISES, HandIn
from explorer_core.ui import markup, widgets
from explorer_core.ui.frame import sharing
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import components, controls, files, player


@results.shared(2048)
def _exercise(seed: str, name: str) -> Exercise:
    return marking.exercise_for(seed, name, library.model)


@results.shared(4096)
def _outcome(seed: str, name: str, answer: Answer) -> Outcome:
    return _exercise(seed, name).check(answer)


def _answers() -> dict[str, Answer]:
    try:
        return marking.read_answers(json.loads(view.focus().get("homework", "{}")))
    except (ValueError, RecursionError):
        view.unfit("homework")
        return {}


def _filled(exercise: Exercise) -> list[str]:
    answer = _answers().get(exercise.name, ())
    return list(answer) if len(answer) == len(exercise.blanks) else [""] * len(exercise.blanks)


def _fill(seed: str, name: str, at: int, text: str) -> None:
    """A click on one of several options adds it, or takes it away."""
    exercise = _exercise(seed, name)
    filled = _filled(exercise)
    if exercise.blanks[at].kind == "several":
        text = " ".join(sorted(set(filled[at].split()) ^ {text}))
    filled[at] = text
    answers = _answers() | {name: tuple(filled)}
    widgets.remember("homework", json.dumps(answers, ensure_ascii=False, separators=(",", ":")))


def _control(blank: Blank, about: list[object], filled: str) -> Html:
    if blank.kind == "text":
        box = controls.text(filled, "typed", about, data_key=json.dumps(about))
        return tag("label", blank.label, box, classes="blank")
    buttons = (
        controls.button(
            option,
            send="typed",
            value=[about, str(index)],
            **controls.pressed(str(index) in filled.split()),
        )
        for index, option in enumerate(blank.options)
    )
    group = tag("div", *buttons, classes="choices", role="group", aria_label=blank.label)
    return tag("div", blank.label, group, classes="blank")


def _hand_in() -> None:
    student = view.focus().get("student", "").strip()
    content = HandIn(student, _answers()).to_json()
    files.save(f"homework-{marking.seed_of(student)}.json", content.encode())


def _heading(student: str, opened: str, solved: set[str] | None) -> None:
    """``solved`` is None until there is a usable name."""
    box = controls.text(student, "student", maxlength=marking.LONGEST_NAME)
    parts = [tag("label", "Your name or student number", box, data_key="student")]
    if solved is not None:
        buttons = (
            controls.button(
                str(number),
                send="exercise",
                value=name,
                title=kind.title,
                aria_label=f"Exercise {number}: {kind.title}",
                classes="right" if name in solved else "",
                **controls.pressed(name == opened),
            )
            for number, (name, kind) in enumerate(EXERCISES.items(), 1)
        )
        label = f"Download to hand in ({len(solved)} of {len(EXERCISES)} solved)"
        parts.append(tag("div", *buttons, classes="one-of", role="group", aria_label="Exercise"))
        parts += [controls.button(label, send="download"), sharing.link_button()]
    components.live(
        "homework-heading",
        tag("div", *parts, classes="course-row"),
        student=lambda typed: widgets.remember("student", typed[1]),
        exercise=partial(widgets.remember, "exercise"),
        download=lambda _: _hand_in(),
    )


def _picture(exercise: Exercise, answer: Answer) -> None:
    try:
        complete = exercise.is_complete(answer) and max(map(len, answer)) <= LONGEST_ANSWER
        attempt = exercise.attempt(answer) if complete else Attempt(exercise.text)
        asked = View(exercise.model.name, attempt.text, edits=attempt.edits)
        trace = results.trace(exercise.model, asked)
    except InputError:  # the outcome says why
        asked = View(exercise.model.name, exercise.text)
        trace = results.trace(exercise.model, asked)
    run = Run(exercise.model, [exercise.model], asked, trace)
    is_recurrent = bool(exercise.model.sites.cell)
    player.embed(run, "homework-network", inside=is_recurrent)
    if not is_recurrent:  # its layers would be too small to read in the room that is left
        markup.caption(
            "Where each head looks.",
            "A row is a step and a column is a token. The lines above are the outlined head's.",
        )
        drawn = player.chosen_head(run, quietly=True)
        player.gallery(run, "cross", maps(trace, "cross"), drawn, False, fixed=True)


def _work(seed: str, name: str) -> None:
    exercise, names = _exercise(seed, name), list(EXERCISES)
    answer = tuple(_filled(exercise))
    st.subheader(f"{names.index(name) + 1}. {exercise.title}", anchor=False)
    blanks = (_control(blank, [name, at], answer[at]) for at, blank in enumerate(exercise.blanks))
    outcome = _outcome(seed, name, answer)
    verdict = "Solved. " if outcome.solved else ""
    result = [tag("p", tag("b", verdict), outcome.says, role="status")]
    if later := names[names.index(name) + 1 :]:
        result.append(controls.button("Next", send="exercise", value=later[0], classes="primary"))
    components.live(
        "homework-blanks",
        tag(
            "div",
            tag("p", exercise.brief),
            tag("div", *blanks, classes="course-row"),
            tag("div", *result, classes=f"course-row marked {'solved' if outcome.solved else ''}"),
            classes="exercise",
        ),
        typed=lambda typed: _fill(seed, typed[0][0], typed[0][1], typed[1]),
        exercise=partial(widgets.remember, "exercise"),
    )
    _picture(exercise, answer)


def _introduction() -> None:
    st.subheader("Homework that a real model checks", anchor=False)
    st.markdown(
        "Type your name or student number above, and press Enter. It decides your inputs, so use "
        "the same one each time. Your answers are kept in this page's address, so a bookmark saves "
        "them. When you have finished, download one small file and hand it in."
    )
    st.markdown("\n".join(f"1. {kind.title}" for kind in EXERCISES.values()))


def show() -> None:
    student = view.focus().get("student", "")
    opened = widgets.remembered("exercise", EXERCISES, next(iter(EXERCISES)))
    try:
        seed = marking.seed_of(student)
    except InputError as error:
        _heading(student, opened, None)
        markup.notices([str(error)] if student.strip() else [], "problem")
        _introduction()
        return
    solved = {name for name, answer in _answers().items() if _outcome(seed, name, answer).solved}
    _heading(student, opened, solved)
    with st.container(key="worksheet"):
        _work(seed, opened)
