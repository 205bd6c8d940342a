"""Corpus scores with bootstrap intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from explorer_core.trace import Array

RESAMPLES = 1000
Metrics = dict[str, Any]


def _with_interval(statistics: Array, score: Callable[[Array], float]) -> Metrics:
    """``statistics`` [sentence, n] add up over a corpus. The interval is a 95% percentile one."""
    count = len(statistics)
    rng = np.random.default_rng(0)
    draws = (statistics[rng.integers(count, size=count)].sum(axis=0) for _ in range(RESAMPLES))
    low, high = np.percentile([score(draw) for draw in draws], [2.5, 97.5]).tolist()
    figures = {"value": score(statistics.sum(axis=0)), "low": low, "high": high}
    return {name: round(float(figure), 2) for name, figure in figures.items()} | {"count": count}


def share(hits: Sequence[bool]) -> Metrics:
    """In percent."""
    return _with_interval(
        np.array([[hit, 1.0] for hit in hits]), lambda sums: 100 * sums[0] / sums[1]
    )


def exact_match(outputs: Sequence[str], references: Sequence[str]) -> Metrics:
    return share([a == b for a, b in zip(outputs, references, strict=True)])


def bleu(outputs: Sequence[str], references: Sequence[str]) -> Metrics:
    """sacreBLEU's default BLEU, resampled by sentence."""
    counter = BLEU(effective_order=True)  # only its counts are used, which the option leaves alone
    sentences = (counter.sentence_score(a, [b]) for a, b in zip(outputs, references, strict=True))
    statistics = np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in sentences])

    def score(sums: Array) -> float:
        counts = [int(count) for count in sums]
        return BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], "exp").score

    return _with_interval(statistics, score)


def standard_scores(outputs: Sequence[str], references: Sequence[str]) -> Metrics:
    """BLEU and chrF with sacreBLEU's defaults and signatures."""
    found = {}
    for name, metric in (("BLEU", BLEU(force=True)), ("chrF", CHRF())):
        value = round(metric.corpus_score(outputs, [references]).score, 2)
        found[name] = {
            "value": value,
            "count": len(outputs),
            "signature": str(metric.get_signature()),
        }
    found["BLEU"] |= bleu(outputs, references)
    return found


def lowercased_tokenised_bleu(outputs: Sequence[str], references: Sequence[str]) -> Metrics:
    """On the terms of the WMT17 multimodal task: lower case, and split as Moses splits French."""
    from sacremoses import MosesPunctNormalizer, MosesTokenizer  # slow to import, and only for this

    normalizer, tokenizer = MosesPunctNormalizer("fr"), MosesTokenizer("fr")
    hypotheses, targets = (
        [tokenizer.tokenize(normalizer.normalize(text.lower()), return_str=True) for text in side]
        for side in (outputs, references)
    )
    metric = BLEU(tokenize="none", force=True)
    value = round(metric.corpus_score(hypotheses, [targets]).score, 2)
    return {"value": value, "count": len(outputs), "signature": str(metric.get_signature())}
