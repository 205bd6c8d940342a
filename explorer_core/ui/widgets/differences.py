"""An output with the parts marked that another one lacks."""

import re

from explorer_core.models.model import Model
from explorer_core.text.words import changed
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.widgets import glosses

_PIECE = re.compile(r"\w+|\W")


def marked(model: Model, before: str, after: str, glossed: bool = True) -> Html:
    """French stands over its English, where the model has a word list."""
    if after and glossed and glosses.shown() and glosses.glossary(model):
        words = after.split()
        marks = changed(before.split(), words)
        return tag("b", glosses.under(model, zip((f"{w} " for w in words), marks, strict=True)))
    pieces = _PIECE.findall(after)
    marks = changed(_PIECE.findall(before), pieces)
    return tag("b", markup.marked(zip(pieces, marks, strict=True)) or "(nothing)")


def note(model: Model) -> str:
    """To follow a caption."""
    return f" {glosses.NOTE}" if glosses.shown() and glosses.glossary(model) else ""
