"""Hard inputs, written and model-labelled for this project, and which of them a model fails."""

import re
from dataclasses import dataclass

from explorer_core.catalog import cards
from explorer_core.decoding.generation import translate
from explorer_core.models.model import Model

# The input, a right output, and a pattern that any right output matches.
_CHALLENGES = {
    "en-fr": (
        (
            "The old man kicked the bucket.",
            "Le vieil homme a cassé sa pipe.",
            "pipe|mort|mourut|décédé|arme",
        ),
        (
            "We sat on the bank of the river.",
            "Nous nous sommes assis sur la rive.",
            r"rive\b|bord|berge",
        ),
        ("The glacier melts in spring.", "Le glacier fond au printemps.", r"glacier fond\b"),
        (
            "The keys that my brother lost were old.",
            "Les clés que mon frère a perdues étaient vieilles.",
            "étaient (vieilles|anciennes)",
        ),
        (
            "She can fish, and he cans fish.",
            "Elle sait pêcher, et il met du poisson en conserve.",
            "conserve|boîte",
        ),
        (
            "My plants miss the sun.",
            "Le soleil manque à mes plantes.",
            "soleil manque|manquent de soleil",
        ),
        (
            "The dog that the cat chased ran away.",
            "Le chien que le chat a poursuivi s'est enfui.",
            "chien que le chat.*(enfui|sauvé|fuite|échappé)",
        ),
    ),
    "dates": (
        ("Decmber 25, 2026", "2026-12-25", "2026-12-25"),
        ("25 Dezember 2026", "2026-12-25", "2026-12-25"),
        ("Christmas Day 2026", "2026-12-25", "2026-12-25"),
        ("25 December 2026 at 10:30", "2026-12-25", "2026-12-25"),
        ("le quatorze juillet 1789", "1789-07-14", "1789-07-14"),
        ("25 December 800", "0800-12-25", "0800-12-25"),
        ("4 July 3010", "3010-07-04", "3010-07-04"),
    ),
}
OWN_PAIRS = 60


@dataclass(frozen=True)
class Failure:
    source: str
    output: str
    wanted: str


def failures(model: Model) -> tuple[list[Failure], int]:
    """Those that the model fails, and how many it was given. A user's model gets its own pairs."""
    cases = _CHALLENGES.get(model.task) or [
        (source, target, rf"\A{re.escape(target)}\Z")
        for source, target in cards.samples(model)[:OWN_PAIRS]
    ]
    outputs = translate(model, [source for source, *_ in cases])
    failed = [
        Failure(source, output, wanted)
        for (source, wanted, pattern), output in zip(cases, outputs, strict=True)
        if not re.search(pattern, output)
    ]
    return failed, len(cases)
