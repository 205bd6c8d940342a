"""Corpus scores with bootstrap intervals."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from explorer_core.text.scripts import HAN, KANA, LETTER, UNSPACED
from explorer_core.trace import Array

DECIMALS = 6  # far more than pages show, so that their rounding is the only one that counts
RESAMPLES = 1000
Metrics = dict[str, Any]
Reference = str | tuple[str, ...]  # several are all right for one source


def _each(reference: Reference) -> tuple[str, ...]:
    return (reference,) if isinstance(reference, str) else reference


def splitting_for(references: Sequence[Reference]) -> str:
    """The name of sacreBLEU's tokeniser for their script. Its default needs spaces."""
    text = "".join(_each(reference)[0] for reference in references[:2000])
    letters, unspaced, han, kana = (
        len(kind.findall(text)) for kind in (LETTER, UNSPACED, HAN, KANA)
    )
    if unspaced <= letters / 4:
        return "13a"
    return "zh" if han > unspaced / 2 and kana < han / 20 else "char"


def _with_interval(statistics: Array, score: Callable[[Array], float]) -> Metrics:
    """``statistics`` [sentence, n] add up over a corpus. The interval is a 95% percentile one."""
    count = len(statistics)
    rng = np.random.default_rng(0)
    draws = (statistics[rng.integers(count, size=count)].sum(axis=0) for _ in range(RESAMPLES))
    low, high = np.percentile([score(draw) for draw in draws], [2.5, 97.5]).tolist()
    figures = {"value": score(statistics.sum(axis=0)), "low": low, "high": high}
    return {name: round(float(one), DECIMALS) for name, one in figures.items()} | {"count": count}


def share(hits: Sequence[bool]) -> Metrics:
    """In percent."""
    return _with_interval(
        np.array([[hit, 1.0] for hit in hits]), lambda sums: 100 * sums[0] / sums[1]
    )


def exact_match(outputs: Sequence[str], references: Sequence[Reference]) -> Metrics:
    return share([a in _each(b) for a, b in zip(outputs, references, strict=True)])


def bleu(
    outputs: Sequence[str], references: Sequence[Reference], *, splitting: str = "13a"
) -> Metrics:
    """sacreBLEU's BLEU, resampled by sentence."""
    # Only its counts are used, which the effective order leaves alone.
    counter = BLEU(tokenize=splitting, effective_order=True)
    sentences = (
        counter.sentence_score(a, _each(b)) for a, b in zip(outputs, references, strict=True)
    )
    statistics = np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in sentences])

    def score(sums: Array) -> float:
        counts = [int(count) for count in sums]
        return BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], "exp").score

    return _with_interval(statistics, score)


def standard_scores(outputs: Sequence[str], references: Sequence[Reference]) -> Metrics:
    """BLEU and chrF with sacreBLEU's defaults for the script, and its signatures."""
    found, splitting = {}, splitting_for(references)
    streams = list(zip_longest(*map(_each, references)))
    for name, metric in (("BLEU", BLEU(force=True, tokenize=splitting)), ("chrF", CHRF())):
        value = round(metric.corpus_score(outputs, streams).score, DECIMALS)
        found[name] = {
            "value": value,
            "count": len(outputs),
            "signature": str(metric.get_signature()),
        }
    found["BLEU"] |= bleu(outputs, references, splitting=splitting)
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
    value = round(metric.corpus_score(hypotheses, [targets]).score, DECIMALS)
    return {"value": value, "count": len(outputs), "signature": str(metric.get_signature())}
