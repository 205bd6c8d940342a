"""The two rows above a page: what it is for, the task, the input, and the menus."""

from explorer_core.ui.frame import picker, room, sharing
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library, view
from explorer_core.ui.state.actions import Offers, View
from explorer_core.ui.state.site import Page, Site
from explorer_core.ui.state.visitor import current
from explorer_core.ui.widgets import controls

MOST_TASK_LETTERS = 45  # more than these are folded into a menu


def show(site: Site, page: Page, offers: Offers) -> None:
    now = view.get()
    task = offers[now.model].task
    box = controls.text(now.text, "text", placeholder="Type here, then press Enter")
    if not task.trained_here:  # our own models read a line break as a space
        hint = "Type here, then press Enter. Shift+Enter starts a new line"
        box = controls.text_with_breaks(now.text, "text", placeholder=hint)
    examples = (
        controls.button(text, send="example", value=text, **controls.pressed(text == now.text))
        for text in task.examples(page.topic(current().tab))
    )
    heading = tag(
        "div",
        tag("h1", (page is site.home and task.goal) or page.purpose),
        *_ways_back(site),
        _failure(offers) if page is site.home else picker.names(offers[now.model]),
        room.button(page.name),
        sharing.menu(),
        classes="row",
    )
    entry = tag(
        "div",
        _tasks(offers, task.name),
        tag("label", task.input_label, box, classes="input", data_key="input"),
        controls.menu("Examples", *examples, classes="examples"),
        tag("details", tag("summary", _edit_title(now)), classes="opens-editor"),
        classes="row",
    )
    components.live(
        "bar",
        tag("div", heading, entry, classes="bar"),
        task=view.choose_task,
        model=view.choose_model,
        text=lambda typed: view.change(text=typed[1]),
        example=lambda text: view.change(text=text),
        back=lambda name: view.go_to(site.pages[name].name),
        failure=_show_failure,
        download=lambda asked: sharing.download(*asked),
    )


def _ways_back(site: Site) -> list[Html]:
    return [
        controls.button(page.way_back[1], send="back", value=page.name)
        for page in site.pages.values()
        if page.way_back and view.is_set(page.way_back[0])
    ]


def _tasks(offers: Offers, chosen: str) -> Html:
    titles = {offer.task.name: offer.task.title for offer in offers.values()}
    buttons = controls.one_of("Task", titles, chosen, "task")
    if len("".join(titles.values())) > MOST_TASK_LETTERS:
        return controls.menu(titles[chosen], buttons, classes="tasks")
    return buttons


def _edit_title(now: View) -> str:
    return "Edit" if now.beam == 1 else f"Edit · beam {now.beam}"


def _failure(offers: Offers) -> str:
    for offer in offers.values():
        if offer.task.too_long_for_one_vector and offer.model and offer.model.sites.fixed_context:
            label = f"Watch the {offer.title} fail"
            return controls.button(label, send="failure", value=offer.name, classes="failure")
    return ""


def _show_failure(name: str) -> None:
    view.choose_model(name)
    if offer := library.available()[0].get(name):
        view.change(text=offer.task.too_long_for_one_vector, edits=(), prefix="", sampling=None)
