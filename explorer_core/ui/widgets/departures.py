"""Each model's translation of a long input, and what it lost by taking the input whole."""

from explorer_core.analysis import effects
from explorer_core.analysis.growing import Departure
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.glossary import english_words
from explorer_core.text.numbers import percent
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import glosses

HOW = (
    "Highlighted words depart from the same model's translation of one sentence at a time. A word "
    "is lost if its French stands in that translation, but nowhere in this one."
)


def lost(model: Model, source: str, found: Departure) -> Html:
    """List the source's words that the translation dropped, by the model's word list."""
    listed = glosses.glossary(model, source)
    missing = {listed.get(word, word).lower() for word in found.missing}
    kept = {listed.get(word, word).lower() for word in found.written}
    words = [word for word in dict.fromkeys(english_words(source)) if word in missing - kept]
    listing = ", ".join(words)
    return (
        tag("p", tag("b", "Lost: "), listing, classes="aside lost", title=listing)
        if words
        else Html()
    )


def highlighted(model: Model, source: str, found: Departure) -> Html:
    return glosses.under(model, ((f"{word} ", is_new) for word, is_new in found.whole), source)


def _card(model: Model, parts: tuple[str, ...], found: Departure, edited: bool) -> Html:
    source = " ".join(parts)
    by_sentence = tag("p", markup.marked(found.by_clause, " ", "u"))
    return markup.card(
        f"{library.title(model)}, edited" if edited else library.title(model),
        model.network.colour,
        lost(model, source, found),
        tag("p", highlighted(model, source, found)),
        tag("details", tag("summary", "One sentence at a time"), by_sentence, classes="aside")
        if len(parts) > 1
        else "",
        # A lone sentence would be compared with itself.
        note=f"keeps {percent(found.kept)} of its words" if len(parts) > 1 else "",
    )


def departures(run: Run, parts: tuple[str, ...], stacked: bool = False) -> None:
    try:
        edits = effects.fitting(run.model, run.view.edits, parts)
        models = {model: edits if model is run.model else () for model in run.family}
        found = results.departures(models, parts, run.view.beam, run.view.length_penalty)
    except InputError as error:
        markup.notices([str(error)])
        return
    drawn = (_card(model, parts, found[model], bool(own)) for model, own in models.items())
    markup.card_row(drawn, "stacked" if stacked else "")
    notes = [
        HOW if len(parts) > 1 else "",
        glosses.NOTE if glosses.shown() and glosses.glossary(run.model) else "",
        "" if edits == run.view.edits else "An edit that does not fit every sentence is left out.",
    ]
    markup.caption("", " ".join(filter(None, notes)))
