"""Telling inputs for each page, written for this project."""

from explorer_core.analysis.probe_set import T5_PREFIX
from explorer_core.catalog import cards
from explorer_core.models.model import PRETRAINED, Model
from explorer_core.ui.state.library import Offer

_LONG = (
    "My sister bought a small house near the river. She painted the kitchen yellow. "
    "Her children play in the garden, and the dog sleeps all day."
)
_EXAMPLES = {
    "dates": {
        "decoding": (
            "25 December 2026", "the 4th of July 1776", "1er août 2001", "12/25/2026", "03/04/2026",
            "31 February 2026",
        ),
        "gates": (
            "25 December 2026", "Friday, December 25, 2026", "2026-12-25", "22 February 2022",
            "14 juillet 1789",
        ),
        "context": (
            "25 December 2026", "1/2/1999", "Wednesday, the twenty-third of September 1846",
            "14 juillet 1789",
        ),
        "attention": (
            "25 December 2026", "March 14th, 1879", "12/25/2026", "25/12/2026", "22 February 2022",
        ),
        "search": ("03/04/2026", "25 December 2026", "March 2026", "3 March 26"),
    },
    "en-fr": {
        "decoding": (
            "The house is blue.", "She gave me a red apple.",
            "My name is Priya and I am 23 years old.", "I do not know where he lives.", _LONG,
        ),
        "gates": (
            "The house is blue.", "The cat saw the cat.", "She does not like cold tea.",
            "The girls who live next door are happy.",
        ),
        "context": (
            "The house is blue.", "My brother drives an old green truck to work.", _LONG,
        ),
        "attention": (
            "The house is blue.", "He wears a black hat and white shoes.", "I miss your mother.",
            "The cat saw the cat.", "That is unbelievably good.",
        ),
        "search": (
            "The house is blue.", "You look tired tonight.", "She left the bank early.",
            "Can you help my friend?",
        ),
    },
}  # fmt: skip
_PRETRAINED = {
    "t5": (
        f"{T5_PREFIX}The house is blue.",
        "cola sentence: The children have painted the fence.",
        "stsb sentence1: A boy is feeding the ducks. sentence2: A boy feeds some ducks.",
        "summarize: The town library closed on Monday after a pipe burst on the second floor. "
        "Volunteers carried two thousand books to the school next door. The mayor said that "
        "repairs will take three weeks.",
    ),
    "bart": (
        "The cat <mask> on the sofa all day.", "Paris is the <mask> of France.",
        "We took the <mask> to the coast and <mask> there.", "He was born <mask> a small town.",
    ),
}  # fmt: skip
_LINES = {
    "dates": (
        "1/2/1999", "25/12/2026", "25 Dec 2026", "4 July 1776", "25 December 2026",
        "14 juillet 1789", "Friday, December 25, 2026", "the fourth of July, 1776",
    ),
    "en-fr": (
        "The cat sleeps.", "The dog sleeps.", "Rents rose again.", "My mother is cooking dinner.",
        "We missed the last train to Paris.", _LONG,
        "The old doctor walked to the station in the rain. He had lost his keys, so he waited for "
        "his wife. She arrived after midnight.",
    ),
}  # fmt: skip
_CANDIDATES = {
    "The house is blue.": (
        "La maison est bleue.", "La maison est bleu.", "Cette maison est bleue.",
        "La voiture est rouge.",
    ),
    "25 December 2026": ("2026-12-25", "2026-12-26", "2025-12-25", "2026-25-12"),
    "03/04/2026": ("2026-04-03", "2026-03-04", "2026-04-04"),
}  # fmt: skip


def for_page(offer: Offer, page: str) -> tuple[str, ...]:
    if offer.task == PRETRAINED:  # not opened yet, so its name is all that there is to go by
        known = (texts for name, texts in _PRETRAINED.items() if name in offer.name.lower())
        return next(known, _EXAMPLES["en-fr"]["decoding"])
    if offer.task in _EXAMPLES:
        return _EXAMPLES[offer.task].get(page, _EXAMPLES[offer.task]["decoding"])
    return lines(offer.open())[:4]


def default_text(offer: Offer) -> str:
    return next(iter(for_page(offer, "decoding")), "")


def lines(model: Model) -> tuple[str, ...]:
    """Something to start the similarity map with."""
    if model.task == PRETRAINED:
        return tuple(T5_PREFIX * model.sites.position_bias + line for line in _LINES["en-fr"])
    own = () if model.task in _LINES else dict.fromkeys(x for x, _ in cards.samples(model))
    return _LINES.get(model.task, tuple(own)[:8])


def candidates(text: str) -> tuple[str, ...]:
    return _CANDIDATES.get(text, ())
