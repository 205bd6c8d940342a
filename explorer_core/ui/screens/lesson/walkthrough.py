"""The Lessons page. A student's answers stay in their browser."""

from functools import partial

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.ui import frame, markup
from explorer_core.ui.frame import sharing
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.lesson import attention_lesson, recurrent_lesson
from explorer_core.ui.screens.lesson.step import Lesson, LessonStep, Scene, Settings, as_link
from explorer_core.ui.state import library, links, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import controls

LESSONS = (recurrent_lesson.LESSON, attention_lesson.LESSON)
STEPS = {step.number: step for lesson in LESSONS for step in lesson.steps}
STEP = Choice("lesson", next(iter(STEPS)), STEPS)
# What was tried and picked at the open step.
_WAY = Choice("way", "", belongs_to=(STEP,), linked=False)
_TYPED = Choice("typed", "", belongs_to=(STEP,), linked=False)
_OPTION = Choice("option", 0, belongs_to=(STEP,), linked=False)


def _first_answers() -> dict[int, int]:
    """Step -> the option that was picked first."""
    return {
        number: option
        for number, step in STEPS.items()
        for option in range(len(step.options))
        if view.draft(f"prediction {number}") == str(option)
    }


def _answer(number: int, option: int) -> None:
    """Any option can be tried for its reply, but the first one counts."""
    view.keep_draft(f"prediction {number}", str(_first_answers().get(number, option)))
    _play(number, None)
    view.choose(_OPTION, option)


def _start_again(lesson: Lesson) -> None:
    for step in lesson.steps:
        view.keep_draft(f"prediction {step.number}", None)
    _play(lesson.steps[0].number, None)


def _play(number: int, title: str | None, typed: str | None = None) -> None:
    for choice, value in ((STEP, number), (_WAY, title), (_TYPED, typed)):
        view.choose(choice, value)


def _ways_to_play(step: LessonStep, answered: bool) -> tuple[dict[str, Settings], str, Settings]:
    """All of them by title, and the chosen one's title and settings. Typed text has no title."""
    ways = dict([*step.play.items(), *([step.asked] if answered else [])])
    if typed := view.typed(_TYPED).strip():
        return ways, "", {"text": typed}
    default = step.asked[0] if answered else next(iter(ways))
    title = view.chosen(_WAY, ways, default)
    return ways, title, ways[title]


def _open_full_page(step: LessonStep, settings: Settings) -> None:
    view.follow(as_link(step.base, settings, {STEP.name: str(step.number)}), step.page)
    view.go_to(step.page)


def _go_button(label: str, step: LessonStep, **attributes: object) -> Html:
    return controls.button(label, send="step", value=step.number, **attributes)


def _navigation(lesson: Lesson, step: LessonStep, answers: dict[int, int]) -> None:
    def progress(one: LessonStep) -> str:
        return "right" if answers.get(one.number) == one.right else "answered"

    lessons = (
        _go_button(f"{index}. {one.title}", one.steps[0], **controls.pressed(one is lesson))
        for index, one in enumerate(LESSONS, 1)
    )
    steps = (
        _go_button(
            str(index),
            one,
            title=one.title,
            aria_label=f"Step {index}: {one.title}",
            classes=progress(one) if one.number in answers else "",
            **controls.pressed(one is step),
        )
        for index, one in enumerate(lesson.steps, 1)
    )
    groups = (
        tag("div", *buttons, classes="one-of", role="group", aria_label=label)
        for label, buttons in (("Lesson", lessons), ("Step", steps))
    )
    begun = any(one.number in answers for one in lesson.steps)
    again = controls.button("Start again", send="again") if begun else ""
    components.live(
        "lesson-steps",
        tag("div", *groups, again, sharing.link_button(), classes="course-row"),
        step=partial(view.choose, STEP),
        again=lambda _: _start_again(lesson),
    )


def _picture(step: LessonStep, answered: bool) -> Settings:
    ways, title, settings = _ways_to_play(step, answered)
    buttons = (
        controls.button(
            way, send="play", value=[step.number, way], **controls.pressed(way == title)
        )
        for way in ways
    )
    typed = view.typed(_TYPED)
    box = controls.text(
        typed, "typed", step.number, placeholder="or type your own", aria_label="Your own input"
    )
    group = tag("div", *buttons, classes="one-of", role="group", aria_label="Try", data_one_of=True)
    components.live(
        "lesson-play",
        tag("div", tag("b", "Try"), group, box if step.own_text else "", classes="course-row"),
        play=lambda chosen: _play(*chosen),
        typed=lambda own: _play(own[0], None, own[1]),
    )
    try:
        asked, _ = links.read(as_link(step.base, settings), library.available()[0])
        model = library.model(asked.model)
        run = Run(model, library.family(model), asked, results.trace(model, asked))
        markup.notices([] if title else run.trace.notices)
        step.picture(Scene(run, settings, answered and title == step.asked[0], step.number))
    except InputError as error:
        frame.report(error)
        markup.caption("", "The question and its answer work without the picture.")
    return settings


def _question(step: LessonStep, first: int | None) -> None:
    st.markdown(f"**{step.question}**")
    picked = None if first is None else view.chosen(_OPTION, range(len(step.options)), first)
    buttons = (
        controls.button(
            option.text,
            send="answer",
            value=[step.number, index],
            classes="right" if option.right and picked is not None else "",
            **controls.pressed(index == picked),
        )
        for index, option in enumerate(step.options)
    )
    group = tag("div", *buttons, classes="options", role="group", aria_label="Your prediction")
    components.live("lesson-options", group, answer=lambda chosen: _answer(*chosen))
    if picked is not None:
        option = step.options[picked]
        verdict, show = ("Right.", st.success) if option.right else ("Not so.", st.warning)
        show(f"**{verdict}** {option.reply}")


def _way_on(lesson: Lesson, step: LessonStep, settings: Settings, answers: dict[int, int]) -> None:
    order = list(STEPS.values())
    at = order.index(step)
    buttons = [_go_button("Back", order[at - 1])] if at else []
    buttons.append(controls.button("Open the full page", send="full"))
    if step is lesson.steps[-1]:
        right = sum(answers.get(one.number) == one.right for one in lesson.steps)
        markup.caption(f"You predicted {right} of {len(lesson.steps)} at the first try.")
    if at + 1 < len(order):
        label = "Next lesson" if step is lesson.steps[-1] else "Next"
        buttons.append(_go_button(label, order[at + 1], classes="primary", data_to_top=True))
    else:
        buttons.append(controls.button("Homework", send="homework", classes="primary"))
    components.live(
        "lesson-way-on",
        tag("div", *buttons, classes="course-row"),
        step=partial(view.choose, STEP),
        full=lambda _: _open_full_page(step, settings),
        homework=lambda _: view.go_to("homework"),
    )


def _draw() -> None:
    step = STEPS[view.chosen(STEP)]
    lesson = next(one for one in LESSONS if step in one.steps)
    answers = _first_answers()
    _navigation(lesson, step, answers)
    # In reading order, as a phone shows them. The style sheet puts the picture beside the others.
    with st.container(key="course"):
        with st.container(key="course-words"):
            st.subheader(f"{lesson.steps.index(step) + 1}. {step.title}", anchor=False)
            st.markdown(step.explanation)
        with st.container(key="course-picture"):
            settings = _picture(step, step.number in answers)
        with st.container(key="question"):
            _question(step, answers.get(step.number))
            _way_on(lesson, step, settings, answers)


TAB = Tab("", "", _draw, (STEP, _WAY, _TYPED, _OPTION))
