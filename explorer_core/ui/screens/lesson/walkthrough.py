"""The lesson: predict, reveal, then open the full page in that state."""

import streamlit as st

from explorer_core.charts import diagram
from explorer_core.errors import InputError
from explorer_core.models.base import Network
from explorer_core.ui import frame, markup, widgets
from explorer_core.ui.frame import sharing
from explorer_core.ui.screens.lesson.lesson_evidence import EVIDENCE
from explorer_core.ui.screens.lesson.lesson_steps import STEPS, LessonStep
from explorer_core.ui.state import library, links, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures

NAMES = list(STEPS)


def _link(step: LessonStep) -> view.Link:
    return {key: [value] for key, value in step.link.items()}


def _open_full_page(number: int, step: LessonStep) -> None:
    view.follow(_link(step) | {"lesson": [str(number)]}, step.page)
    frame.open_page(step.page)


def _navigation() -> int:
    numbers = {number: str(number) for number in range(1, len(STEPS) + 1)}
    with st.container(horizontal=True, vertical_alignment="center"):
        number = widgets.pick("Step", numbers, "lesson")
        st.button(
            "Back", disabled=number == 1, on_click=widgets.remember, args=("lesson", number - 1)
        )
        st.button(
            "Next",
            disabled=number == len(STEPS),
            on_click=widgets.remember,
            args=("lesson", number + 1),
        )
        with st.container():
            markup.caption("", "Predict first. Then a real model shows you the answer.")
        sharing.copy_link()
    return number


def _ask(number: int, step: LessonStep, revealed: bool) -> None:
    guesses = st.session_state["guesses"]
    st.subheader(f"{number}. {step.title}", anchor=False)
    st.markdown(step.setup)
    if not revealed:
        options = range(len(step.options))
        question = f"**{step.question}**"
        st.radio(question, options, None, step.options.__getitem__, key=f"guess {number}")
        # Read on the click itself, which may overtake the rerun that the guess began.
        st.button(
            "Reveal",
            type="primary",
            on_click=lambda: guesses.update({number: st.session_state[f"guess {number}"]}),
        )
        return
    guess = guesses[number]
    said = "" if guess is None else f" You said: *{step.options[guess]}*."
    st.markdown(f"**{step.question}**{said}")
    verdict = (
        "**Right.**" if guess == step.right else f"**The answer: {step.options[step.right]}.**"
    )
    (st.success if guess == step.right else st.info)(f"{verdict} {step.answer}")
    st.button("Open the full page in this state", on_click=_open_full_page, args=(number, step))
    if number == len(STEPS):
        right = sum(guesses.get(at) == one.right for at, one in enumerate(STEPS.values(), 1))
        st.markdown(f"That is the end. You predicted {right} of {len(STEPS)}.")


def _preview(network: Network, text: str) -> None:
    markup.caption(f"{network.title} ({network.paper}).", f"Its input: {text}")
    chart = diagram.flow(network.diagram(), network.colour, upright=True)
    figures.show(chart, "diagram", "The model's data flow", height=540)


def show() -> None:
    number = _navigation()
    name, guesses = NAMES[number - 1], st.session_state.setdefault("guesses", {})
    step = STEPS[name]
    words, picture = st.columns([2, 3], gap="large")
    with words, st.container(key="question"):
        _ask(number, step, number in guesses)
    with picture:
        try:
            with st.spinner("Opening the model."):
                model = library.model(step.link["model"])
            if number in guesses:
                asked, _ = links.read(_link(step), library.available()[0])
                EVIDENCE[name](
                    Run(model, library.family(model), asked, results.trace(model, asked))
                )
            else:
                _preview(model.network, step.link["text"])
        except InputError as error:
            frame.report(error)
            markup.caption("", "The question and its answer work without it.")
