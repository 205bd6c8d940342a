"""The real pretrained models, for those that are on disk. ``--every-input`` tries 56 on each."""

import numpy as np
import pytest
from tiny_pretrained import Oracle

import explorer_core as ex
from explorer_core.analysis import attention, families
from explorer_core.catalog.hub import halves, store
from explorer_core.tasks import clauses

MODELS = [store.T5, "google/flan-t5-small", "facebook/bart-base"]
FORMS = (
    "translate English to French: {a}", "{a} {b}", "cola sentence: {a}",
    "stsb sentence1: {a} sentence2: {b}", "summarize: {a} {b} {c}",
    "translate English to German: {a} {b}", "{a} We <mask> <extra_id_0> there.", "{a} {a} {a}",
)  # fmt: skip
ODD = [
    "Rodríguez’s café 🙂", "x", "THE HOUSE IS BLUE", "3.14 + 2,718 = ?", "Où est la gare ?",
    "the cat " * 20, "unbelievably", "東京 is in Japan; a<b & $5",
]  # fmt: skip


def inputs(every):
    sentences = iter(clauses.sentences(clauses.LONG) + clauses.sentences(clauses.SHORT))
    parts = [*sentences]
    made = [FORMS[n % 8].format(a=parts[n], b=parts[-n], c=parts[n + 50]) for n in range(48)]
    return made + ODD if every else [made[0], made[6], made[7], ODD[0]]


@pytest.mark.parametrize("name", MODELS)
def test_greedy_decoding_equals_generate(downloaded, load, name, pytestconfig):
    oracle = Oracle(downloaded(name))
    for text in inputs(pytestconfig.getoption("every_input")):
        oracle.check(load(name), ex.decode(load(name), text))


def test_t5_translates_with_48_heads_that_matter(downloaded, load):
    downloaded(store.T5)
    model, text = load(store.T5), "translate English to French: The house is blue."
    trace = ex.decode(model, text)
    assert (trace.text, trace.cross_attention.shape[:2]) == ("La maison est bleue.", (6, 8))
    off = [ex.AblateHead(5, head) for head in range(8)]
    assert ex.score(model, [(text, trace.text)], edits=off)[0].sum() < trace.log_probs.sum() - 0.3
    words = attention.maps(ex.decode(model, "unbelievably", target="x"), "cross", words=True)
    assert words.columns.labels == [" unbelievably", "⟨end⟩"]


def test_bart_fills_a_typed_mask(downloaded, load):
    downloaded(MODELS[2])
    trace = ex.decode(load(MODELS[2]), "Paris is the <mask> of France.")
    assert round(load(MODELS[2]).network.parameter_count() / 1e6) == 139
    assert trace.text == "Paris is the capital of France."
    assert [notice for notice in trace.notices if "num_beams = 4" not in notice] == []


def test_each_half_attends_within_its_mask(downloaded):
    before, after = families.around_gap("The capital of France is [MASK] [SEP].")
    filled = halves.fill(downloaded(store.ENCODER), before, after)
    continued = halves.continue_from(downloaded(store.DECODER), before)
    assert filled.tokens.count("[SEP]") == 1 and "paris" in dict(filled.guesses)
    assert continued.continuation.startswith(continued.guesses[0][0])
    for reading, open_keys in ((filled, len(filled.tokens)), (continued, 0)):
        size = len(reading.tokens)
        used = reading.attention.max(axis=(0, 1)) > 0
        assert np.array_equal(used, families.mask(size, size, open_keys))
