"""The one glossary of the field's terms, and where a sentence uses them."""

import re
from collections.abc import Iterator

TERMS = {
    "beam search": "Decoding that keeps the few likeliest unfinished outputs at each step, and "
    "picks the best finished one. The beam's width is how many it keeps.",
    "BLEU": "A score from 0 to 100 for how many words, and runs of words, a model's translations "
    "share with a person's.",
    "chrF": "A score from 0 to 100 like BLEU, but counted on runs of letters.",
    "context vector": "The list of numbers, written c, that tells the decoder about the input.",
    "cosine": "How nearly two lists of numbers point the same way: 1 for the same direction, 0 "
    "for unrelated ones and −1 for opposite ones.",
    "embedding": "The list of numbers that a model has learnt for one token.",
    "gradient": "How much a result would change if each number that went into it were nudged. "
    "Training follows it.",
    "greedy": "Writing the one likeliest token at each step, and never going back.",
    "head": "One of the attention mechanisms that a Transformer's layer runs side by side. Each "
    "can look at different tokens. L1 H2 is head 2 of layer 1, counting from 0.",
    "held out": "Kept out of training or of a search, so that it can test the result fairly.",
    "log p": "The natural logarithm of a probability: 0 for certainty, −0.7 for a half and −4.6 "
    "for one in a hundred.",
    "logit": "A token's raw score, before softmax turns the scores into probabilities. A lead of "
    "1 makes a token 2.7 times as likely as its rival.",
    "loss": "How surprised the model is by the right token: minus the logarithm of the "
    "probability that it gave it. Training lowers it.",
    "nat": "The unit of a natural logarithm. One more nat of loss makes the right answer 2.7 "
    "times less likely.",
    "softmax": "A formula that turns any scores into positive weights that sum to 1.",
    "teacher forcing": "Feeding the decoder the right token at each step, whatever it would "
    "have written itself.",
}
_BY_SPELLING = {term.lower(): term for term in TERMS}
_SPELLINGS = "|".join(term.replace(" ", "[ -]") for term in TERMS)
# Words in quotation marks are an input's, and no terms.
_FOUND = re.compile(rf"“[^”]*”|\b({_SPELLINGS})(?:e?s)?\b", re.IGNORECASE)


def split(sentence: str) -> Iterator[tuple[str, str | None]]:
    """Yield ``sentence`` in pieces. The first use of each term is a piece, and comes with it."""
    start, seen = 0, set()
    for match in _FOUND.finditer(sentence):
        term = match[1] and _BY_SPELLING.get(match[1].lower().replace("-", " "))
        if term and term not in seen:
            seen.add(term)
            yield sentence[start : match.start()], None
            yield match[0], term
            start = match.end()
    yield sentence[start:], None
