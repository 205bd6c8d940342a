"""Each model's translation of a long input, beside its translation clause by clause."""

from explorer_core.analysis import effects
from explorer_core.analysis.growing import Departure
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import glosses


def _card(model: Model, source: str, found: Departure, edited: bool) -> Html:
    whole = glosses.under(model, ((f"{word} ", is_new) for word, is_new in found.whole), source)
    by_clause = markup.marked(found.by_clause, " ", "u")
    return markup.card(
        f"{library.title(model)}, edited" if edited else library.title(model),
        model.network.colour,
        tag("p", whole),
        tag("p", tag("b", "Clause by clause: "), by_clause, classes="aside"),
        note=f"keeps {percent(found.kept)} of its clause-by-clause words",
    )


def departures(run: Run, parts: tuple[str, ...], stacked: bool = False) -> None:
    try:
        edits = effects.fitting(run.model, run.view.edits, parts)
        models = {model: edits if model is run.model else () for model in run.family}
        found = results.departures(models, parts, run.view.beam, run.view.length_penalty)
        drawn = [
            _card(model, " ".join(parts), found[model], bool(own)) for model, own in models.items()
        ]
    except InputError as error:
        markup.notices([str(error)])
        return
    markup.card_row(drawn, "stacked" if stacked else "")
    notes = [
        "Highlighted words depart from the same model's translation of one clause at a time; "
        "underlined ones were lost.",
        glosses.NOTE if glosses.shown() and glosses.glossary(run.model) else "",
        "" if edits == run.view.edits else "An edit that does not fit every clause is left out.",
    ]
    markup.caption("", " ".join(filter(None, notes)))
