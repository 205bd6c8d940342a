"""Training data and a recipe from a user's own pairs."""

import random
import zlib
from statistics import mean

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS, OUTPUT_SLACK
from explorer_core.tasks.own_pairs import TASK_PREFIX
from explorer_core.text.tables.files import Table
from explorer_core.text.tokenizer import SourceCase, Unit
from explorer_core.training.recipe import Budget, Data, Pair, Recipe, fingerprint
from explorer_core.training.tasks import learn_tokenizer

FEWEST_PAIRS = 10
MOST_HELD_OUT = 500
SAMPLES = 600


def own_data(table: Table, name: str, unit: Unit | None) -> Data:
    """Rows past the token limit join ``table.problems``."""
    pairs = [(row.source, row.target) for row in table.rows]
    if len(pairs) < FEWEST_PAIRS:
        raise InputError(f"Training needs at least {FEWEST_PAIRS} pairs; {name} has {len(pairs)}.")
    held_out = _held_out_sources(pairs)
    seen = [pair for pair in pairs if pair[0] not in held_out]
    if unit is None:
        unit = "piece" if min(_mean_words(seen)) >= 3 else "character"
    characters = len({character for pair in seen for side in pair for character in side})
    pieces = min(max(len(seen) // 4, 200), 4000) if unit == "piece" else 0
    # In sentences, letter case is noise. In names and codes it may be the point.
    case: SourceCase = "usual" if unit == "piece" else "keep"
    tokenizer = learn_tokenizer(seen, unit, case, pieces + characters + 20)
    train, dev = list[Pair](), list[Pair]()
    excess = 0  # numbers in words, say, are far longer than twice their digits
    for row in table.rows:
        source, target = tokenizer.source_ids(row.source), tokenizer.target_ids(row.target)
        if (tokens := max(len(source), len(target))) > MAX_TOKENS:
            table.leave_out(row.line, f"it has {tokens:,} tokens, and the limit is {MAX_TOKENS}")
        else:
            (dev if row.source in held_out else train).append((row.source, row.target))
            excess = max(excess, len(target) - 2 * len(source))
    if not train:
        raise InputError(f"Every row of {name} is over the limit of {MAX_TOKENS} tokens.")
    return Data(
        task=TASK_PREFIX + name,
        tokenizer=tokenizer,
        draw=lambda seed: train,
        dev=dev,
        description=f"{len(train):,} pairs from {name}; {len(dev):,} more were held out.",
        fingerprint=f"{unit} {fingerprint(pairs)}",
        output_slack=OUTPUT_SLACK + excess,
        samples=(dev + random.Random(0).sample(train, min(SAMPLES, len(train))))[:SAMPLES],
    )


def _mean_words(pairs: list[Pair]) -> list[float]:
    return [mean(len(text.split()) for text in side) for side in zip(*pairs, strict=True)]


def _held_out_sources(pairs: list[Pair]) -> set[str]:
    """A twentieth of the sources, whatever the order of the file."""
    sources = sorted({source for source, _ in pairs}, key=lambda s: (zlib.crc32(s.encode()), s))
    return set(sources[: min(len(sources) // 20, MOST_HELD_OUT)])


def own_recipe(architecture: str) -> Recipe:
    budget = Budget(minutes=3)
    return Recipe(architecture, "small", budget, batch_tokens=500, warmup_steps=30)
