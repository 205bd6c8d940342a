"""Which source word an output word translates, where a word list leaves no doubt."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from explorer_core import tasks
from explorer_core.catalog import cards, loading
from explorer_core.models.model import Model
from explorer_core.tasks.minimal_pairs import Link
from explorer_core.tasks.sentences import Sentences

_WORD = re.compile(r"[^\W\d_]+")


@cache
def _word_list() -> Mapping[str, str]:
    """French -> English. It was derived from the training pairs, and owes nothing to attention."""
    return dict(cards.read(loading.load("en-fr-transformer"), "glossary")["words"])


def _single(words: Sequence[tuple[str, range]]) -> dict[str, range]:
    counts = Counter(word for word, _ in words)
    return {word: at for word, at in words if counts[word] == 1}


def by_word_list(source: str, output: str, english_of: Mapping[str, str]) -> list[Link]:
    """Link each output word to its English, if each side has that word just once.

    Only an output word's first letter is linked: its later pieces seldom need the source.
    """
    english = [(word[0].lower(), range(*word.span())) for word in _WORD.finditer(source)]
    glossed = [
        (english_of.get(word[0].lower(), "").lower(), range(word.start(), word.start() + 1))
        for word in _WORD.finditer(output)
    ]
    in_source, in_output = _single(english), _single(glossed)
    return [Link(in_source[word], at) for word, at in in_output.items() if word in in_source]


def links(model: Model, source: str, output: str) -> dict[str, list[Link]]:
    """Give the known links by the name of their field, or under "" where they have none."""
    task = tasks.of(model)
    if fields := task.fields(source):
        return {field.name: [Link(field.characters, field.steps)] for field in fields}
    if task.compared_with != Sentences.name:
        return {}
    # The words that name T5's task are no part of the sentence.
    bare = task.bare(source)
    return {"": by_word_list(bare.rjust(len(source)), output, _word_list())}
