"""The Homework page. No link holds a student's name or answers."""

from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from explorer_core.analysis.attention import maps
from explorer_core.course.homework import marking
from explorer_core.course.homework.exercise import (
    LONGEST_ANSWER,
    Answer,
    Attempt,
    Blank,
    Exercise,
)
from explorer_core.course.homework.marking import EXERCISES, HandIn
from explorer_core.decoding.edit_syntax import format_edit
from explorer_core.errors import InputError
from explorer_core.ui import markup
from explorer_core.ui.glue import components, files
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.homework.sheet import STUDENT, Sheet, load
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import controls, player

EXERCISE = Choice("exercise", next(iter(EXERCISES)), EXERCISES)


def _control(sheet: Sheet, name: str, at: int, blank: Blank) -> Html:
    """It names its sheet, so that a click on a late drawing never fills another student's."""
    about, filled = [sheet.seed, sheet.seeding, name, at], sheet.answer(name)[at]
    if blank.kind == "text":
        key = sheet.key(name, at)
        box = controls.text(filled, "typed", about, data_key=key, data_draft=key)
        return tag("label", blank.label, box, classes="blank")
    hints = [] if at else [tag("small", hint) for hint in sheet.hints(name)]
    buttons = (
        controls.button(
            option,
            *hints[index : index + 1],
            send="typed",
            value=[about, str(index)],
            **controls.pressed(str(index) in filled.split()),
        )
        for index, option in enumerate(blank.options)
    )
    group = tag(
        "div", *buttons, classes="choices", data_roving=True, role="group", aria_label=blank.label
    )
    return tag("div", blank.label, group, classes="blank")


def _fill(sent: list[Any]) -> None:
    (seed, seeding, name, at), text = sent
    Sheet(seed, seeding).fill(name, at, text)


def _hand_in() -> None:
    student = view.typed(STUDENT).strip()
    try:
        sheet = Sheet.of(student)
    except InputError as error:  # the name was cleared just before the click
        view.notify(f"Nothing was downloaded. {error}")
        return
    content = HandIn(student, sheet.answers(), sheet.seeding).to_json()
    files.save(f"homework-{sheet.seed}.json", content.encode())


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
        parts.append(controls.button(label, send="download"))
    parts.append(controls.text_file("Load a hand-in", "load", marking.MOST_BYTES))
    warning = "This browser stores nothing here. Download your answers before you leave."
    parts.append(tag("div", warning, classes="notice if-storage-failed"))
    components.live(
        "homework-heading",
        tag("div", *parts, classes="course-row"),
        student=lambda typed: view.choose(STUDENT, typed[1]),
        exercise=partial(view.choose, EXERCISE),
        download=lambda _: _hand_in(),
        load=load,
    )


def _run(exercise: Exercise, answer: Answer) -> Run:
    """Run the answer or, while it is unfinished or breaks a rule, what the brief describes."""

    def run(attempt: Attempt) -> Run:
        asked = View(exercise.model.name, attempt.text, edits=attempt.edits)
        return Run(exercise.model, [exercise.model], asked, results.trace(exercise.model, asked))

    if exercise.is_complete(answer) and max(map(len, answer)) <= LONGEST_ANSWER:
        with suppress(InputError):  # the outcome says why
            return run(exercise.attempt(answer))
    return run(exercise.opening())


def _picture(name: str, run: Run) -> None:
    is_recurrent = bool(run.model.sites.cell)
    player.embed(run, f"homework-{name}", inside=is_recurrent)
    if not is_recurrent:  # its layers would be too small to read in the room that is left
        markup.caption(
            "Where each head looks.",
            "A row is a step and a column is a token. The lines above are the outlined head's.",
        )
        drawn = player.chosen_head(run)
        player.gallery(run, "cross", maps(run.trace, "cross"), drawn, False)


def _work(sheet: Sheet, name: str) -> None:
    exercise, names = sheet.exercise(name), list(EXERCISES)
    st.subheader(f"{names.index(name) + 1}. {exercise.title}", anchor=False)
    blanks = (_control(sheet, name, at, blank) for at, blank in enumerate(exercise.blanks))
    outcome = sheet.outcome(name)
    verdict = "Solved. " if outcome.solved else ""
    result = [tag("p", tag("b", verdict), outcome.says, role="status")]
    if later := names[names.index(name) + 1 :]:
        result.append(controls.button("Next", send="exercise", value=later[0], classes="primary"))
    run = _run(exercise, sheet.answer(name))
    link = {"model": run.view.model, "text": run.view.text}
    query = urlencode(link | {"edit": list(map(format_edit, run.view.edits))}, doseq=True)
    components.live(
        "homework-blanks",
        tag(
            "div",
            tag("p", exercise.brief),
            tag("div", *blanks, classes="course-row"),
            tag("div", *result, classes=f"course-row marked {'solved' if outcome.solved else ''}"),
            classes="exercise",
            data_figure_address=f"/attention?{query}",
        ),
        typed=_fill,
        exercise=partial(view.choose, EXERCISE),
    )
    _picture(name, run)


def _introduction() -> None:
    st.subheader("Homework that a real model checks", anchor=False)
    st.markdown(
        "Type your name or student number above, and press Enter. It decides your inputs, so use "
        "the same one each time. This browser keeps your answers under that name. When you have "
        "finished, download one small file and hand it in. On another device, load that file to "
        "carry on."
    )
    st.markdown("\n".join(f"1. {kind.title}" for kind in EXERCISES.values()))


def _draw() -> None:
    student = view.typed(STUDENT)
    opened = view.chosen(EXERCISE)
    try:
        sheet = Sheet.of(student)
    except InputError as error:
        _heading(student, opened, None)
        markup.notices([str(error)] if student.strip() else [], "problem")
        _introduction()
        return
    _heading(student, opened, sheet.solved())
    with st.container(key="worksheet"):
        _work(sheet, opened)


TAB = Tab("", "", _draw, (STUDENT, EXERCISE))
