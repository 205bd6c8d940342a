"""A page's equations, with the places where the model departs from its paper."""

from explorer_core.models.model import Model
from explorer_core.ui import markup
from explorer_core.ui.widgets import differences


def departures(model: Model, *parts: str) -> str:
    """Markdown, to follow the text beside a formula. Empty where those parts are as published."""
    found = (model.network.departures.get(part) for part in parts)
    text = " ".join(markup.literal(sentence, len(sentence)) for sentence in found if sentence)
    return text and f"\n\n**Unlike the paper.** {text}"


def of_cell(model: Model, reading: str) -> None:
    assert model.sites.cell
    about = model.sites.cell.about
    text = f"{about.explanation} {reading}{differences.note(model)}{departures(model, 'cell')}"
    markup.how_to_read(text, about.equations)
