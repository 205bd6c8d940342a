"""What the parts share: their inputs, a fair comparison, and a line of the report."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from statistics import median
from time import perf_counter

from benchmarks import tables
from explorer_core.catalog.hub.store import T5
from explorer_core.catalog.loading import load
from explorer_core.tasks import clauses
from explorer_core.tasks.pretrained import T5_PREFIX
from explorer_core.ui.screens import SITE

PAGES = sorted(SITE.pages)
MAIN_PAGES = ("", "gates", "context", "attention")
SENTENCE_MODELS = ("en-fr-gru", "en-fr-attention", "en-fr-transformer")
TWENTY_WORDS = (
    "My sister bought a small house near the river, and her two children play in the garden every "
    "single day."
)
_load = cache(load)


def sentences(seed: int) -> Iterator[str]:
    """Twenty words each, and in practice never the same twice, so that no cache can answer."""
    rng, long, short = random.Random(seed), *map(clauses.sentences, (clauses.LONG, clauses.SHORT))
    while True:
        yield " ".join([*rng.sample(long, 2), rng.choice(short)])


def long_text(name: str, seed: int, tokens: int = 500) -> str:
    """As many words of ``sentences`` as make at most ``tokens`` for the model of this name."""
    model = _load(name)
    words = " ".join(islice(sentences(seed), tokens // 20)).split()
    start = T5_PREFIX if name == T5 else ""
    texts = (start + " ".join(words[:count]) for count in range(len(words), 0, -1))
    return next(text for text in texts if len(model.tokenizer.source(text).ids) <= tokens)


def milliseconds(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return 1000 * (perf_counter() - began)


def by_turns(rounds: int, *calls: Callable[[], object]) -> list[float]:
    """Each call's median time. They take turns, so that all meet the same noise."""
    times = [[milliseconds(call) for call in calls] for _ in range(rounds + 1)][1:]
    return [median(some) for some in zip(*times, strict=True)]


def heading(text: str) -> None:
    print(text, flush=True)
    tables.ROWS.append((f"*{text}*", "", ""))


def report(what: str, value: float, unit: str, most: float | None = None) -> None:
    """An indented ``what`` carries on from the line above."""
    figure = f"{value:,.{0 if value >= 100 or isinstance(value, int) else 2}f} {unit}".strip()
    target = "" if most is None else f"{most:.4g} {unit}".strip()
    missed = most is not None and value > most
    verdict = target and f"{'MISSED' if missed else 'met'} (≤ {target})"
    print(f"{what:<70}{figure:>12}  {verdict}", flush=True)
    label = f"… {what.strip()}" if what.startswith(" ") else what
    tables.ROWS.append((label, f"**{figure}**" if missed else figure, target))
