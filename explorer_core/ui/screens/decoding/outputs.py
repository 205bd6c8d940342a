"""Every model's output for the input, on cards that also choose the model."""

from explorer_core.analysis import growing
from explorer_core.catalog.loading import BUNDLED
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.ui import frame, markup
from explorer_core.ui.frame import picker
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.screens.decoding import pretrained, reading
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.library import Offer
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Tab
from explorer_core.ui.widgets import controls, departures, glosses, player

LONG_OUTPUT = 40  # characters; past this the cards use smaller type
_MARKS = {
    None: "",
    True: tag("span", "✓ right", classes="verdict"),
    False: tag("span", "✗ wrong", classes="verdict wrong"),
}


def _draw() -> None:
    run = frame.current()
    player.show(run)
    _cards(run)  # they stand above the player, which should not wait for the other models
    markup.how_to_read(*reading.guide(run.trace.wiring), title="How to read this")


def _cards(run: Run) -> None:
    chosen = library.available()[0][run.model.name]
    shown = picker.beside(chosen)
    # A pretrained model takes seconds to open, so it runs only once it is chosen.
    models = {offer.name: offer.model for offer in shown} | {run.model.name: run.model}
    others = [model for model in models.values() if model and model is not run.model]
    outputs = results.outputs(others, run.view.text, run.view.beam, run.view.length_penalty)
    texts = {run.model.name: run.trace.text} | {
        model.name: f"({output})" if isinstance(output, InputError) else output
        for model, output in outputs.items()
    }
    texts = {name: text.replace("\n", "↵") for name, text in texts.items()}  # a card is short
    size = "output long" if max(map(len, texts.values())) > LONG_OUTPUT else "output"
    drawn = (
        _card(run, model, texts[offer.name], size)
        if (model := models[offer.name])
        else _shut(offer)
        for offer in shown
    )
    with frame.cards_area():
        components.live("cards", picker.row(chosen, drawn, "cards"), model=view.choose_model)
        if not run.task.trained_here:
            pretrained.show(run)


def _button(name: str, title: str, note: str, body: Html, colour: str, classes: str) -> Html:
    return controls.button(
        tag("header", tag("b", title), tag("span", note)),
        body,
        send="model",
        value=name,
        classes=f"card {classes}",
        style=f"--model: {colour}",
        data_key=name,
        **controls.pressed(classes == "chosen"),
    )


def _card(run: Run, model: Model, text: str, size: str) -> Html:
    network, chosen = model.network, model is run.model
    right = run.task.verdict(run.trace.source, text)
    words, lost = _glossed(model, text, run.trace.source), Html()
    if found := _departure(run, model):
        words = departures.highlighted(model, run.trace.source, found)
        lost = departures.lost(model, run.trace.source, found)
    output = Html(lost + tag("p", words, _MARKS[right], classes=size))
    roomy = model.name in BUNDLED and len(run.family) <= 3
    title = network.title if roomy else library.title(model)
    note = "edited" if chosen and run.view != run.view.untouched() else network.paper
    return _button(model.name, title, note, output, network.colour, "chosen" if chosen else "")


def _departure(run: Run, model: Model) -> growing.Departure | None:
    """Compare what one vector made of several sentences with what it makes of each alone."""
    parts, untouched = tuple(growing.sentences(run.trace.source)), run.view == run.view.untouched()
    if not (run.task.grows and model.sites.fixed_context and len(parts) > 1 and untouched):
        return None
    try:
        return results.departures({model: ()}, parts, run.view.beam, run.view.length_penalty)[model]
    except InputError:
        return None


def _glossed(model: Model, text: str, source: str) -> str:
    if not text or not glosses.glossary(model) or not glosses.shown():
        return text or "(nothing)"
    return tag("span", glosses.under(model, [(text, False)], source), title=glosses.NOTE)


def _shut(offer: Offer) -> Html:
    body = tag("p", "Click to run it", classes="aside")
    return _button(offer.name, offer.title, "", body, "#808898", "unopened")


_CHOICES = player.HEAD, player.STEP, player.LOOK, pretrained.DAMAGE
TAB = Tab("", "", _draw, _CHOICES, opens_on=("date-attention",))
