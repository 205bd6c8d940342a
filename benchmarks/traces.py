"""A full trace beside the same decode unrecorded, and how it grows with length."""

from functools import partial

import explorer_core as ex
from benchmarks.measuring import TWENTY_WORDS, by_turns, report
from explorer_core.catalog.loading import BUNDLED
from explorer_core.trace import size_in_bytes

INPUTS = {"dates": "Friday, December 25, 2026", "en-fr": TWENTY_WORDS}


def main() -> None:
    models = list(map(ex.load, BUNDLED))
    for model in models:
        text = INPUTS[model.task]
        calls = partial(ex.decode, model, text), partial(ex.translate, model, [text])
        traced, plain = by_turns(40, *calls)
        report(f"{model.name}: full trace", traced, "ms", 60)
        report("  against the same decode unrecorded", traced / plain, "×", 1.3)
    # The output is forced, so that it is ten times as long too. Attention itself grows 100-fold.
    for model in (model for model in models if model.task == "en-fr"):
        french = ex.translate(model, [TWENTY_WORDS])[0]
        sizes = tuple(
            partial(ex.decode, model, f"{TWENTY_WORDS} " * times, target=f"{french} " * times)
            for times in (1, 10)
        )
        usual, long = by_turns(5, *sizes)
        report(f"{model.name} at ten times the length: time", long / usual, "×", 100)
        small, large = (size_in_bytes(call()) for call in sizes)
        report("  memory of the trace", large / small, "×", 100)
