"""Pages that stand alone: a lesson as one file, the presenter's screen and the phones' ballot."""

from html import escape
from pathlib import Path
from string import Template
from typing import Any

from plotly.offline import get_plotlyjs

from explorer_core.course.lesson import Draw, Lesson, LessonError, Picture, Preset, Scene, Step
from explorer_core.errors import InputError, for_visitors
from explorer_core.figures import scripts

WEB = Path(__file__).with_name("web")
_PAGE = Template((WEB / "page.html").read_text("utf-8"))
Data = dict[str, Any]


def _page(name: str, title: str, data: object, figures: bool = True, library: str = "") -> str:
    sheets = ((WEB / f"{sheet}.css").read_text("utf-8") for sheet in ("course", name))
    return _PAGE.substitute(
        title=escape(title),
        style="".join([scripts.THEME, scripts.STYLE if figures else "", *sheets]),
        library=library,
        script=scripts.script(WEB / f"{name}.js"),
        data=scripts.for_script(data),
    )


def pictures(lesson: Lesson) -> list[Picture]:
    """List each of a lesson's pictures once. The pages name them by their place in this list."""
    return list(dict.fromkeys(picture for step in lesson.steps for picture in step.pictures()))


def scenes(lesson: Lesson, draw: Draw) -> list[Scene]:
    """Compute every picture. Raises LessonError with the line of each one that fails."""
    found: dict[Picture, Scene] = {}
    problems = []
    for step in lesson.steps:
        said = set()  # a fault in a figure's link is in its presets' too
        for picture in step.pictures():
            try:
                found[picture] = found.get(picture) or draw(picture)
            except InputError as error:
                if (problem := for_visitors(error)) not in said:
                    problems.append((picture.line, problem))
                said.add(problem)
    if problems:
        raise LessonError(problems)
    return [found[picture] for picture in pictures(lesson)]


def scene_data(scene: Scene) -> Data:
    figure = scene.figure
    words = {"caption": scene.caption, "outputs": scene.outputs, "notices": scene.notices}
    return words | {"script": figure.script, "data": figure.offline_payload()}


def _lesson_data(lesson: Lesson) -> Data:
    places = {picture: place for place, picture in enumerate(pictures(lesson))}

    def preset(one: Preset | None) -> Data | None:
        if not one:
            return None
        return {"title": one.title, "scene": places[one.picture], "typed": one.picture.takes_text}

    def step(one: Step) -> Data:
        options = [vars(option) | {"shows": preset(one.shown_by(option))} for option in one.options]
        return vars(one) | {"presets": list(map(preset, one.presets)), "options": options}

    return {"name": lesson.name, "title": lesson.title, "steps": list(map(step, lesson.steps))}


def handout(lesson: Lesson, draw: Draw) -> str:
    """Write a lesson as one HTML file that needs no Python, server or network."""
    computed = scenes(lesson, draw)
    used = {scene.figure.script for scene in computed}
    data = _lesson_data(lesson) | {
        "scenes": list(map(scene_data, computed)),
        "scripts": {name: figure_script(name) for name in sorted(used)},
    }
    return _page("handout", lesson.title, data, library=get_plotlyjs() if "plot" in used else "")


def figure_script(name: str) -> str:
    return scripts.script(scripts.FILES[name])


def presenter(lesson: Lesson, opening: Step | None, edition: str) -> str:
    """Write the presenter's page, which asks the server for its scenes and the tally."""
    data = _lesson_data(lesson) | {"opening": opening and opening.name, "edition": edition}
    return _page("present", lesson.title, data)


def ballot() -> str:
    return _page("vote", "Vote", None, figures=False)
