"""The Lessons page. A student's answers stay in their browser."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import streamlit as st
from cachetools import TTLCache

from explorer_core import cooperative
from explorer_core.course import pages, shelf
from explorer_core.course.lesson import Lesson, Option, Picture, Preset, Step
from explorer_core.errors import InputError
from explorer_core.figures.figure import CsvRow
from explorer_core.ui import frame, markup
from explorer_core.ui.frame import sharing
from explorer_core.ui.glue import components, files
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.lesson import scenes
from explorer_core.ui.state import hosting, view, visitor
from explorer_core.ui.state.site import Choice, Site, Tab
from explorer_core.ui.widgets import controls, figures

STEP = Choice("lesson", shelf.BUNDLED[0])
# What was tried and picked at the open step.
_PRESET = Choice("preset", 0, belongs_to=(STEP,), linked=False)
_TYPED = Choice("typed", "", belongs_to=(STEP,), linked=False)
_OPTION = Choice("option", "", belongs_to=(STEP,), linked=False)
SCENE_COLOUR = "#8a8f9c"


def _option(step: Step, id_: str | None) -> Option | None:
    return next((option for option in step.options if option.id == id_), None)


def _first_answer(step: Step) -> Option | None:
    return _option(step, view.draft(f"answer {step.name}"))


def _picked(step: Step) -> Option | None:
    first = _first_answer(step)
    return first and (_option(step, view.typed(_OPTION)) or first)


def _answer(step: Step, id_: str) -> None:
    """Any option can be tried for its reply, but the first one counts."""
    if not _first_answer(step):
        view.keep_draft(f"answer {step.name}", id_)
    _play(step.name, None)
    view.choose(_OPTION, id_)


def _start_again(lesson: Lesson) -> None:
    for step in lesson.steps:
        view.keep_draft(f"answer {step.name}", None)
    _play(lesson.steps[0].name, None)


def _play(step: str, preset: int | None) -> None:
    for choice, value in ((STEP, step), (_PRESET, preset), (_TYPED, None)):
        view.choose(choice, value)


def _type(step: str, text: str) -> None:
    view.choose(STEP, step)
    view.choose(_TYPED, text)


def _presets(step: Step) -> tuple[list[Preset], int]:
    """Give the presets, with the one that the answer shows, and the place of the chosen one."""
    presets, default = list(step.presets), 0
    if (picked := _picked(step)) and (shown := step.shown_by(picked)):
        if all(preset.picture != shown.picture for preset in presets):
            presets.append(shown)
        default = [preset.picture for preset in presets].index(shown.picture)
    return presets, view.chosen(_PRESET, range(len(presets)), default)


def _open_full_page(step: Step, picture: Picture) -> None:
    site = visitor.current().site
    page = scenes.page_of(site, picture).name
    view.follow(scenes.page_link(site, picture) | {STEP.name: [step.name]}, page)
    view.go_to(page)


@cooperative.cached(TTLCache(4, ttl=600), keyed=1)
def _handout(lesson: Lesson, site: Site) -> bytes:
    return pages.handout(lesson, partial(scenes.draw, site)).encode()


def _download(lesson: Lesson) -> None:
    try:
        files.save(f"{lesson.name}.html", _handout(lesson, visitor.current().site))
    except InputError as error:
        view.notify(f"Nothing was downloaded. {error}")


def _go_button(label: str, step: Step, **attributes: object) -> Html:
    return controls.button(label, send="step", value=step.name, **attributes)


def _navigation(lessons: list[Lesson], lesson: Lesson, step: Step) -> None:
    def progress(one: Step) -> str:
        first = _first_answer(one)
        return "" if not first else "right" if first.right else "answered"

    titles = {one.steps[0].name: f"{at}. {one.title}" for at, one in enumerate(lessons, 1)}
    others = (
        controls.button(title, send="step", value=name, **controls.pressed(one is lesson))
        for one, (name, title) in zip(lessons, titles.items(), strict=True)
    )
    steps = (
        _go_button(
            str(index),
            one,
            title=one.title,
            aria_label=f"Step {index}: {one.title}",
            classes=progress(one),
            **controls.pressed(one is step),
        )
        for index, one in enumerate(lesson.steps, 1)
    )
    opening = urlencode({"lesson": lesson.name if step is lesson.steps[0] else step.name})
    present = tag("a", "Present", href=f"present?{opening}", target="_blank", classes="button")
    parts = [
        controls.menu(f"Lesson {titles[lesson.steps[0].name]}", *others, classes="lessons"),
        tag("div", *steps, classes="one-of", role="group", aria_label="Step"),
        controls.button("Start again", send="again") if any(map(progress, lesson.steps)) else "",
        sharing.link_button(),
        controls.button("Download as one file", send="download"),
        present if hosting.is_host() else tag("a", "Vote", href="vote", classes="button"),
    ]
    components.live(
        "lesson-steps",
        tag("div", *parts, classes="course-row"),
        step=partial(view.choose, STEP),
        again=lambda _: _start_again(lesson),
        download=lambda _: _download(lesson),
    )


def _numbers(site: Site, picture: Picture, shown: object) -> Iterable[CsvRow]:
    return scenes.draw(site, picture).figure.numbers(shown)


def _show_scene(picture: Picture, key: str) -> None:
    site = visitor.current().site
    scene = scenes.draw(site, picture)
    markup.notices(scene.notices)
    if scene.outputs:
        said = ((title, tag("p", text, classes="output")) for title, text in scene.outputs)
        markup.card_row((markup.card(title, SCENE_COLOUR, text) for title, text in said), "small")
    if scene.caption:
        markup.caption("", scene.caption)
    # A handler outlives its drawing, so it finds the trace again and does not hold it.
    figures.show_afresh(replace(scene.figure, numbers=partial(_numbers, site, picture)), key)


def _picture(step: Step) -> Picture:
    presets, chosen = _presets(step)
    picture, typed = presets[chosen].picture, view.typed(_TYPED)
    if typed.strip() and picture.takes_text:
        picture = picture.reading(typed.strip())
    buttons = (
        controls.button(
            preset.title, send="play", value=[step.name, at], **controls.pressed(at == chosen)
        )
        for at, preset in enumerate(presets)
    )
    group = tag("div", *buttons, classes="one-of", role="group", aria_label="Try", data_one_of=True)
    box = controls.text(
        typed, "typed", step.name, placeholder="Type an input", aria_label="Your own input"
    )
    offered = [group if len(presets) > 1 else "", box if picture.takes_text else ""]
    components.live(
        "lesson-play",
        tag(
            "div",
            tag("b", "Try") if any(offered) else "",
            *offered,
            classes="course-row",
            data_figure_address=picture.address,
        ),
        play=lambda sent: _play(*sent),
        typed=lambda sent: _type(*sent),
    )
    try:
        _show_scene(picture, f"{step.name} {picture.address}")
    except InputError as error:
        frame.report(error)
        markup.caption("", "The rest of this step works without the picture.")
    return picture


def _question(step: Step) -> None:
    picked = _picked(step)
    buttons = (
        controls.button(
            Html(option.text),
            send="answer",
            value=option.id,
            classes="right" if option.right and picked else "",
            **controls.pressed(option is picked),
        )
        for option in step.options
    )
    group = tag("div", *buttons, classes="options", role="group", aria_label="Your prediction")
    verdict = "right" if picked and picked.right else "wrong"
    reply = (
        [tag("b", "Right. " if picked.right else "Not so. "), Html(picked.reply)] if picked else []
    )
    parts = (
        tag("p", tag("b", Html(step.question))),
        group,
        tag("div", *reply, classes=f"reply {verdict}", role="status"),
    )
    html = tag("div", *parts, classes="prose", data_key=step.name)
    components.live("lesson-options", html, answer=partial(_answer, step))


def _way_on(lessons: list[Lesson], lesson: Lesson, step: Step, picture: Picture | None) -> None:
    order = [one for each in lessons for one in each.steps]
    at = order.index(step)
    buttons = [_go_button("Back", order[at - 1])] if at else []
    if picture:
        buttons.append(controls.button("Open the full page", send="full"))
    if step is lesson.steps[-1] and (asked := [one for one in lesson.steps if one.options]):
        right = sum(first.right for first in map(_first_answer, asked) if first)
        markup.caption(f"You predicted {right} of {len(asked)} at the first try.")
    if step is lesson.steps[-1] and lesson.name == shelf.BUNDLED[-1]:
        buttons.append(controls.button("Homework", send="homework", classes="primary"))
    elif at + 1 < len(order):
        label = "Next lesson" if step is lesson.steps[-1] else "Next"
        buttons.append(_go_button(label, order[at + 1], classes="primary", data_to_top=True))
    components.live(
        "lesson-way-on",
        tag("div", *buttons, classes="course-row"),
        step=partial(view.choose, STEP),
        full=lambda _: _open_full_page(step, picture) if picture else None,
        homework=lambda _: view.go_to("homework"),
    )


def _draw() -> None:
    lessons, problems = shelf.offered()
    places = shelf.places(lessons)
    lesson, step = places[view.chosen(STEP, places)]
    _navigation(lessons, lesson, step)
    markup.notices(problems if hosting.is_host() else [])
    picture = None
    # In reading order, as a phone shows them. The style sheet puts the picture beside the others.
    with st.container(key="course"):
        with st.container(key="course-words"):
            heading = tag("h3", f"{lesson.steps.index(step) + 1}. {step.title}")
            words = tag("div", heading, Html(step.explanation), classes="prose")
            components.live("lesson-words", words)
        if step.presets:
            with st.container(key="course-picture"):
                picture = _picture(step)
        with st.container(key="question"):
            if step.options:
                _question(step)
            _way_on(lessons, lesson, step, picture)


TAB = Tab("", "", _draw, (STEP, _PRESET, _TYPED, _OPTION))
