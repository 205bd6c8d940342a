"""An output with the parts marked that another one lacks."""

import re

from explorer_core.text.words import changed
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag

_WORD = re.compile(r"\w+|\W")


def marked(before: str, after: str) -> Html:
    words = _WORD.findall(after)
    marks = changed(_WORD.findall(before), words)
    return tag("b", markup.marked(zip(words, marks, strict=True)) or "(nothing)")
