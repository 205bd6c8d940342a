"""What sets the Transformer's families apart: their masks, their uses and their cost."""

import re

import numpy as np

from explorer_core.decoding.inputs import clean
from explorer_core.errors import InputError
from explorer_core.trace import Array

MOST_CHARACTERS = 200
_GAP = re.compile(r"\[\s*mask\s*\]|<\s*mask\s*>|<extra_id_0>|_{2,}", re.IGNORECASE)
# What a user wants -> the family that suits it, and why.
USES = {
    "Sort texts into classes": (
        "encoder",
        "The whole text is there from the start and the answer is one label, so every token "
        "should see every other, and nothing needs writing.",
    ),
    "Mark names or answers in a text": (
        "encoder",
        "The answer is a label on each token, and the words on both sides of it are evidence.",
    ),
    "Search by meaning": (
        "encoder",
        "Each text becomes one vector, computed once and compared many times.",
    ),
    "Continue a text, or chat": (
        "decoder",
        "No fixed source stands apart from the output. Each new token joins the context, and the "
        "causal mask lets all earlier work be reused.",
    ),
    "Translate": (
        "encoder–decoder",
        "The source is complete before writing starts, so it can be read in both directions, and "
        "cross-attention ties each output token to it.",
    ),
    "Summarise or rewrite": (
        "encoder–decoder",
        "The output must stay true to a given text. That is encoded once and consulted at every "
        "step. A large decoder can do it too, at a higher cost.",
    ),
}


def around_gap(sentence: str) -> tuple[str, str]:
    """The text before and after its gap. With none marked, the last word is the gap."""
    if len(sentence := clean(sentence)) > MOST_CHARACTERS:
        raise InputError(
            f"The sentence has {len(sentence):,} characters. Here the limit is {MOST_CHARACTERS}."
        )
    gaps = list(_GAP.finditer(sentence)) or list(re.finditer(r"\w[\w'’]*", sentence))[-1:]
    if len(gaps) != 1:
        raise InputError("Type a sentence with one [MASK] in place of a word.")
    return sentence[: gaps[0].start()].rstrip(), sentence[gaps[0].end() :]


def hidden_word(sentence: str) -> str:
    """The word that ``around_gap`` takes for the gap, or nothing if the sentence marks its own."""
    sentence, (before, after) = clean(sentence), around_gap(sentence)
    return (
        "" if _GAP.search(sentence) else sentence[len(before) : len(sentence) - len(after)].strip()
    )


def mask(queries: int, keys: int, open_keys: int) -> Array:
    """[query, key], 1 where looking is allowed: at the first ``open_keys``, and never ahead."""
    return np.maximum(np.tri(queries, keys), np.arange(keys) < open_keys)


def multiplications(tokens: int, width: int) -> dict[str, int]:
    """For one layer to read a whole input."""
    return {
        "Self-attention": 4 * tokens * width**2 + 2 * tokens**2 * width,
        "GRU": 6 * tokens * width**2,
    }
