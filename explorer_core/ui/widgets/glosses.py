"""English under French words, from the word list that is stored with a model."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from explorer_core.catalog import cards
from explorer_core.figures.player import wording
from explorer_core.models.model import Model
from explorer_core.text.glossary import ForSource, english_words, gloss
from explorer_core.trace import Trace
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.site import switch

GLOSSES = switch("glosses", default=True)
NOTE = "The English under each word is a dictionary's, not the model's."


@results.shared(32, keyed=1)
def _read(content: bytes, model: Model) -> dict[str, Any]:
    """Models that were trained on the same pairs share one copy."""
    return cards.read(model, "glossary")


@results.shared(32)
def _stored(model: Model) -> dict[str, Any]:
    file = model.folder and model.folder / "glossary.json"
    return _read(file.read_bytes(), model) if file and file.exists() else {}


def glossary(model: Model, source: str = "") -> Mapping[str, str]:
    """Of a word's senses, it gives the one that ``source`` has, or else the usual."""
    words, senses = (_stored(model).get(part, {}) for part in ("words", "senses"))
    return ForSource(words, senses, frozenset(english_words(source)))


@results.shared(32)
def _threshold(model: Model) -> float:
    return cards.read(model, "metrics").get("unsure", {}).get("threshold", 0.0)


def shown() -> bool:
    return view.chosen(GLOSSES)


def show(wanted: object) -> None:
    view.choose(GLOSSES, bool(wanted))


def words(model: Model, trace: Trace) -> list[wording.Word]:
    """Empty for a model that has neither a word list nor a measured threshold."""
    if not glossary(model) and not _threshold(model):
        return []
    return wording.words(trace, glossary(model, trace.source), _threshold(model))


def under(model: Model, pieces: Iterable[tuple[str, bool]], source: str = "") -> Html:
    """Pieces of French, highlighted or not, with each word over its gloss."""
    drawn: list[str] = []
    listed = glossary(model, source) if shown() else {}
    for piece, is_marked in pieces:
        for word in re.split(r"(\s+)", piece):
            if word.strip():
                french, english = tag("mark", word) if is_marked else word, gloss(listed, word)
                # The gloss is drawn by the style sheet, so that copying the text leaves it out.
                drawn.append(tag("span", french, classes="glossed", data_gloss=english))
            else:
                drawn.append(word)
    return tag("span", *drawn)
