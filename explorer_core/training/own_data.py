"""Training data and a recipe from a user's own pairs."""

import heapq
import math
import random
import zlib
from statistics import mean

from explorer_core.errors import InputError
from explorer_core.limits import MAX_TOKENS, OUTPUT_SLACK
from explorer_core.tasks.own_pairs import TASK_PREFIX
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.normalize import as_written
from explorer_core.text.progress import counted
from explorer_core.text.scripts import WHOLE_WORD, count_words
from explorer_core.text.tables.table import Row, Table
from explorer_core.text.tokenizer import SourceCase, Tokenizer, Unit, fold_case, learn_pieces
from explorer_core.training.recipe import Budget, Data, Pair, Recipe, fingerprint

FEWEST_PAIRS = 10
MOST_HELD_OUT = 500
SAMPLES = 600
MOST_AT_ONCE = 100_000  # pairs that the pieces are learned from, or that are batched together


def own_data(table: Table, name: str, unit: Unit | None) -> Data:
    """Rows past the token limit move from ``table.rows`` to its problems."""
    if (count := len(table.rows)) < FEWEST_PAIRS:
        raise InputError(f"Training needs at least {FEWEST_PAIRS} pairs; {name} has {count}.")
    rows = counted(table.rows, "Tidying")
    table.rows = [Row(row.line, as_written(row.source), as_written(row.target)) for row in rows]
    held_out = _held_out_sources(table)
    tokenizer = _tokenizer(
        [(r.source, r.target) for r in table.rows if r.source not in held_out], unit
    )
    slack = _keep_what_fits(table, tokenizer)
    train, dev = list[Pair](), list[Pair]()
    for row in table.rows:
        (dev if row.source in held_out else train).append((row.source, row.target))
    if not train:
        raise InputError(f"Every row of {name} is over the limit of {MAX_TOKENS} tokens.")
    parts = _parts(train)
    return Data(
        task=TASK_PREFIX + name,
        tokenizer=tokenizer,
        draw=lambda seed: parts[seed % len(parts)],  # seeds count up, so each part has its turn
        dev=dev,
        description=f"{len(train):,} pairs from {name}; {len(dev):,} more were held out.",
        fingerprint=f"{fingerprint(tokenizer.labels)} {fingerprint(counted(train, 'Hashing'))}",
        output_slack=slack,
    )


def sample_rows(table: Table, data: Data) -> list[Row]:
    """The rows for the pages' examples and length curves, held-out ones first."""
    held_out = {source for source, _ in data.dev}
    dev = [row for row in table.rows if row.source in held_out]
    train = [row for row in table.rows if row.source not in held_out]
    return (dev + random.Random(0).sample(train, min(SAMPLES, len(train))))[:SAMPLES]


def _held_out_sources(table: Table) -> set[str]:
    """A twentieth of the sources, whatever the order of the file."""
    sources = {row.source for row in table.rows}
    count = min(len(sources) // 20, MOST_HELD_OUT)
    return set(heapq.nsmallest(count, sources, key=lambda s: (zlib.crc32(s.encode()), s)))


def _parts(pairs: list[Pair]) -> list[list[Pair]]:
    """Fair samples that make up the whole, so that training starts before all is tokenised."""
    count = math.ceil(len(pairs) / MOST_AT_ONCE)
    if count == 1:
        return [pairs]
    shuffled = random.Random(0).sample(pairs, len(pairs))
    return [shuffled[first::count] for first in range(count)]


def _tokenizer(pairs: list[Pair], unit: Unit | None) -> Tokenizer:
    """Its pieces come from a sample, but it has every character and lists every word."""
    sample = _parts(pairs)[0]
    if unit is None:
        words = (mean(map(count_words, side)) for side in zip(*sample, strict=True))
        unit = "piece" if min(words) >= 3 else "character"
    by_piece = unit == "piece"
    # In sentences, letter case is noise. In names and codes it may be the point.
    case: SourceCase = "usual" if by_piece else "keep"
    sources = (source for source, _ in counted(pairs, "Listing words"))
    lexicon = Lexicon.count(sources, WHOLE_WORD) if by_piece else None
    characters = set("".join(lexicon.usual.values()) if lexicon else "")
    for source, target in counted(pairs, "Listing characters"):
        characters.update(source, target)
    texts = [
        text
        for x, y in counted(sample, "Learning pieces")
        for text in (fold_case(x, case, lexicon), y)
    ]
    texts += sorted(characters.difference(*texts))
    size = len(characters) + 20 + (min(max(len(pairs) // 4, 200), 4000) if by_piece else 0)
    return Tokenizer(learn_pieces(texts, unit, size), unit, case, lexicon, keeps_spelling=True)


def _keep_what_fits(table: Table, tokenizer: Tokenizer) -> int:
    """Returns the room that outputs need: numbers in words are far more than twice their digits."""
    kept, excess = [], 0
    for row in counted(table.rows, "Checking lengths"):
        target = len(tokenizer.target_ids(row.target))
        # Folding the source's case is slow, and its words and characters bound its tokens.
        source = row.source.count(" ") + 2
        if target - 2 * source > excess or len(row.source) + 2 > MAX_TOKENS:
            source = len(tokenizer.source_ids(row.source))
        if (tokens := max(source, target)) > MAX_TOKENS:
            table.leave_out(row.line, f"it has {tokens:,} tokens, and the limit is {MAX_TOKENS}")
        else:
            kept.append(row)
            excess = max(excess, target - 2 * source)
    table.rows = kept
    return OUTPUT_SLACK + excess


def own_recipe(architecture: str) -> Recipe:
    budget = Budget(minutes=3)
    return Recipe(architecture, "small", budget, batch_tokens=500, warmup_steps=30)
