"""What must hold of every architecture, whatever its weights."""

import dataclasses
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import explorer_core as ex
from explorer_core.analysis.beam_tree import beam_tree
from explorer_core.decoding import search, strategy
from explorer_core.decoding.scoring import replay
from explorer_core.models.base import pad, shifted_right
from explorer_core.probe import PASS_THROUGH, Probe
from explorer_core.text.tokenizer import END
from explorer_core.training.batches import make_batches, summed_loss

words = st.text("abcdef", min_size=1, max_size=9)


def logits_of(model, sources, targets, probe=PASS_THROUGH):
    network, tokenizer = model.network, model.tokenizer
    state = network.start(pad([tokenizer.source_ids(text) for text in sources]), probe)
    inputs = shifted_right(pad([tokenizer.target_ids(text) for text in targets]))
    return network.step(state, inputs, probe)[0]


def assert_same_recordings(a, b):
    assert a.output_tokens == b.output_tokens
    for name in (
        "log_probs",
        "contexts",
        "cross_attention",
        "encoder_attention",
        "decoder_attention",
    ):
        if getattr(a, name) is not None:
            assert_allclose(getattr(a, name), getattr(b, name), atol=1e-4)
    for name, values in a.decoder_gates.items():
        assert_allclose(values, b.decoder_gates[name], atol=1e-4)


@given(words, words)
def test_stepwise_logits_equal_teacher_forced_ones(tiny, source, target):
    state = tiny.network.start(pad([tiny.tokenizer.source_ids(source)]), PASS_THROUGH)
    steps = []
    for token in shifted_right(pad([tiny.tokenizer.target_ids(target)])).split(1, dim=1):
        logits, state = tiny.network.step(state, token, PASS_THROUGH)
        steps.append(logits)
    assert_allclose(torch.cat(steps, dim=1), logits_of(tiny, [source], [target]), atol=1e-4)


@given(words, words)
def test_recording_changes_nothing(tiny, source, target):
    recorded = logits_of(tiny, [source], [target], Probe(record=True))
    assert_array_equal(recorded, logits_of(tiny, [source], [target]))


@given(words, words)
def test_padding_changes_nothing(tiny, source, target):
    alone, batched = ex.decode(tiny, source, target=target), Probe(record=True)
    logits = logits_of(tiny, [source, "abcdef" * 3], [target, "fedcba" * 2], batched)
    steps = len(target) + 1
    assert_allclose(logits[0, :steps], logits_of(tiny, [source], [target])[0], atol=1e-4)
    pairs = [
        (tiny.tokenizer.source_ids(x), tiny.tokenizer.target_ids(target))
        for x in (source, "f" * 20)
    ]
    assert_allclose(
        replay(tiny.network, pairs, contexts=True)[0].contexts, alone.contexts, atol=1e-4
    )
    if alone.cross_attention is not None:
        weights = torch.cat(list(batched.seen["cross.0.weights"].values()), dim=2)[0, :, :steps]
        assert_allclose(weights[..., : len(source) + 1], alone.cross_attention[0], atol=1e-5)
        assert not weights[..., len(source) + 1 :].any()


@given(words, words)
def test_no_look_ahead(tiny, source, start):
    a, b = (logits_of(tiny, [source], [start + rest])[0] for rest in ("aaa", "fed"))
    assert_allclose(a[: len(start) + 1], b[: len(start) + 1], atol=1e-6)
    assert not torch.allclose(a[len(start) + 1], b[len(start) + 1])


@pytest.mark.parametrize("beam", [1, 3])
def test_a_batch_translates_as_its_texts_do_alone(tiny, beam):
    texts = ["abc", "f", "dead beef", "abc", "cab bed fade"]
    assert ex.translate(tiny, texts, beam) == [ex.decode(tiny, text, beam).text for text in texts]
    assert ex.translate(tiny, []) == []


def test_threads_sharing_a_model_get_their_own_results(tiny):
    edit = ex.ClampGate("encoder", "state", 0.5) if tiny.sites.gates else ex.AblateHead(0, 1)
    jobs = list(itertools.product(["abc", "fade", "dead beef", "c"], [(), (edit,)])) * 2

    def run(job):
        return ex.decode(tiny, job[0], beam=2, edits=job[1])

    alone = list(map(run, jobs))
    with ThreadPoolExecutor(8) as pool:
        for together, expected in zip(pool.map(run, jobs), alone, strict=True):
            assert_same_recordings(together, expected)


@pytest.mark.parametrize("name", ["en-fr-gru", "en-fr-attention", "en-fr-transformer"])
def test_a_beams_recordings_equal_a_forced_replay(load, name):
    for text in ("You look tired tonight.", "She left the bank early, and nobody saw her."):
        trace = ex.decode(load(name), text, beam=4)
        assert_same_recordings(trace, ex.decode(load(name), text, target=trace.output_tokens))


@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_a_wide_beam_equals_exhaustive_search(tiny, monkeypatch, penalty):
    monkeypatch.setattr(strategy, "MAX_BEAM", width := len(tiny.tokenizer) ** 3)
    source, others = tiny.tokenizer.source_ids("face"), set(range(len(tiny.tokenizer))) - {END}
    every = [[*ids, END] for length in range(3) for ids in itertools.product(others, repeat=length)]
    totals = [
        result.log_probs.sum() for result in replay(tiny.network, [(source, y) for y in every])
    ]
    expected = sorted(zip(totals, every, strict=True), key=lambda p: -p[0] / len(p[1]) ** penalty)
    wide = search.Search(tiny, [source], strategy.Strategy(width, max_tokens=3))
    list(wide)
    found = wide.beams[0].ranked(penalty)[:10]
    assert [hypothesis.ids() for hypothesis in found] == [ids for _, ids in expected[:10]]


def test_the_tree_is_the_search(load):
    model, text = load("en-fr-transformer"), "You look tired tonight."
    tree = beam_tree(model, text, 4, 1.0)
    assert len(tree.endings) == 4
    assert tree.endings[0].text == ex.decode(model, text, beam=4).text
    for ending in tree.endings:
        place, tokens = ending.place, []
        for column in reversed(tree.columns[: len(ending.tokens)]):
            tokens.insert(0, column[place].token)
            place = column[place].parent
        assert tuple(tokens) == ending.tokens
        assert ending.total == pytest.approx(ex.score(model, [(text, tokens)])[0].sum(), abs=1e-3)


@given(words, words)
def test_scores_equal_the_training_loss(tiny, source, target):
    (batch,) = make_batches([(source, target)], tiny.tokenizer, 100, seed=0)
    (scores,) = ex.score(tiny, [(source, target)])
    assert_allclose(-scores.sum(), summed_loss(tiny.network, batch), rtol=1e-4)
    assert_allclose(scores, ex.decode(tiny, source, target=target).log_probs, atol=1e-4)


def test_a_prefix_keeps_the_real_probabilities(tiny):
    trace = ex.decode(tiny, "abc", prefix="fe", beam=2)
    assert trace.text.startswith("fe")
    assert_allclose(trace.log_probs[:2], ex.score(tiny, [("abc", "fe")])[0][:2], atol=1e-4)


def test_stream_gives_the_traces_steps_and_leaves_autograd_on(tiny):
    trace, count = ex.decode(tiny, "fade"), 0
    for count, step in enumerate(ex.stream(tiny, "fade"), 1):
        assert torch.is_grad_enabled()
        assert step.token == trace.output_tokens[count - 1]
        assert_allclose(step.context, trace.contexts[count - 1])
        if step.cross_attention is not None:
            assert_allclose(step.cross_attention, trace.cross_attention[:, :, count - 1])
    assert count == len(trace.output_tokens)


def test_a_trace_is_frozen(tiny):
    trace = ex.decode(tiny, "abc")
    with pytest.raises(dataclasses.FrozenInstanceError):
        trace.text = ""
    with pytest.raises(ValueError, match="read-only"):
        np.copyto(trace.contexts, 0)


def test_an_output_that_loops_stops_at_its_limit_and_says_so(build):
    frozen = ex.ClampGate("decoder", "update", 0.0)
    trace = ex.decode(build("gru"), "abc", edits=[frozen])
    assert len(trace.output_tokens) == 2 * 4 + 16
    assert "repeating itself" in trace.notices[-1]


@pytest.mark.parametrize("shape", [(1, 12_000), (9, 12_000), (3, 32_128), (5, 9_001), (400, 96)])
def test_the_largest_are_those_of_topk(shape):
    values = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    values[:, :3] += 9  # several of the best side by side
    torch.testing.assert_close(tuple(search.largest(values, 11)), tuple(values.topk(11)))
