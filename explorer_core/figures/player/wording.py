"""A run in words: its output with glosses, and what was changed in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer_core.text.glossary import french_words, gloss
from explorer_core.text.words import is_special, joined, word_groups
from explorer_core.trace import Trace


@dataclass(frozen=True)
class Word:
    text: str  # with the space before it, if there is one
    start: int  # the steps that wrote it
    stop: int
    gloss: str
    unsure: bool


def words(trace: Trace, glossary: Mapping[str, str], threshold: float) -> list[Word]:
    """Split the output into words. One whose probability is below ``threshold`` is unsure."""
    found = []
    for group in word_groups(trace.output_tokens):
        text = joined(trace.output_tokens[group.start : group.stop])
        if not is_special(text):
            unsure = bool(french_words(text) and np.exp(trace.log_probs[group].sum()) < threshold)
            found.append(Word(text, group.start, group.stop, gloss(glossary, text), unsure))
    return found


def changes(trace: Trace) -> str:
    """Name the run's edits, forced start and sampling, for every export. Empty if it has none."""
    if trace.observed:  # teacher forcing is no change to a user's own run
        return ""
    start = joined(trace.output_tokens[: trace.forced]).strip()
    forced = [f"forced start “{start}”"] if trace.forced else []
    sampled = [f"sampled at {trace.sampling.describe()}"] if trace.sampling else []
    return "; ".join([*trace.edits, *forced, *sampled])


def candidates(trace: Trace, glossary: Mapping[str, str]) -> dict[str, str]:
    """Gloss each candidate that opens a word, as if it were the whole of that word."""
    tokens = {token for step in trace.candidates for token, _ in step if token.startswith(" ")}
    return {token: english for token in sorted(tokens) if (english := gloss(glossary, token))}
