"""Temperature, top-k and top-p, against transformers' own and against counted draws."""

import json
from collections import Counter

import numpy as np
import pytest
import torch
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.cli import main
from explorer_core.decoding import generation
from explorer_core.decoding.strategy import Strategy, chances
from explorer_core.trace import Sampling

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(st.integers(0, 99), st.floats(0.2, 3), st.integers(1, 40), st.floats(0.05, 0.99))
def test_each_stage_equals_transformers(seed, temperature, k, p):
    scores = 3 * torch.randn(1, 30, generator=torch.Generator().manual_seed(seed)).double()
    found = chances(scores[0], Sampling(temperature, k, p))
    warpers = (
        hf.TemperatureLogitsWarper(temperature),
        hf.TopKLogitsWarper(k),
        hf.TopPLogitsWarper(p),
    )
    for stage, warper in zip(found, warpers, strict=True):
        scores = warper(None, scores)
        assert_allclose(stage, scores[0].softmax(dim=-1), atol=1e-9)


def test_tokens_are_drawn_as_often_as_the_trace_says(build):
    model, settings = build("transformer"), {"temperature": 3, "top_k": 4, "max_tokens": 1}
    trace = ex.decode(model, "bed", **settings)
    counts = Counter(ex.translate(model, ["bed"] * 2000, seed=0, **settings))
    texts = [token.replace("⟨end⟩", "").strip() for token, _ in trace.candidates[0]]
    assert len(set(texts)) == 5 and len(counts) == 4
    assert_allclose([counts[text] / 2000 for text in texts], trace.chances[0, -1, :5], atol=0.03)
    assert trace.candidates == ex.decode(model, "bed", max_tokens=1).candidates


@pytest.mark.parametrize("kind", ["gru", "transformer", "bart"])
def test_a_seed_gives_one_output_in_every_call(any_tiny, kind):
    model, settings = any_tiny(kind), {"temperature": 4, "top_p": 0.95}
    traces = [ex.decode(model, "bed", seed=seed, **settings) for seed in (7, 8, 9)]
    texts = [trace.text for trace in traces]
    assert len(set(texts)) > 1
    batch = ex.translate(model, ["bed", "a fad", "bed", "bed"], seed=7, **settings)
    assert [batch[0], *batch[2:]] == texts
    assert generation.draws(model, "bed", Strategy(sampling=traces[0].sampling), 3) == texts
    first = traces[0]
    assert [
        step.token for step in ex.stream(model, "bed", seed=7, **settings)
    ] == first.output_tokens
    start = [model.tokenizer.labels[id_] for id_ in first._output_ids[:2]]
    assert ex.decode(model, "bed", prefix=start, seed=7, **settings).text == first.text
    fresh = ex.decode(model, "bed", **settings)
    assert ex.decode(model, "bed", seed=fresh.sampling.seed, **settings).text == fresh.text


def test_the_coldest_settings_are_greedy_and_a_models_rules_hold(any_tiny):
    model = any_tiny("bart")
    greedy = ex.decode(model, "a bed").output_tokens
    for settings in ({"temperature": 0}, {"top_k": 1}, {"top_p": 1e-9}, {"temperature": 1e-300}):
        assert ex.decode(model, "a bed", **settings).output_tokens == greedy
    assert ex.decode(model, "a bed", temperature=10, seed=1).output_tokens[0] == "<s>"


def test_max_tokens_raises_or_lowers_the_limit(build):
    model = build("transformer")  # which never ends this one
    usual = ex.decode(model, "bed")
    assert len(usual.output_tokens) == 2 * 4 + 16
    for most in (3, 60):
        trace = ex.decode(model, "bed", max_tokens=most)
        assert len(trace.output_tokens) == most and f"limit of {most}" in trace.notices[0]
        assert ex.translate(model, "bed", max_tokens=most) == [trace.text]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"temperature": -1}, "between 0 and 10"),
        ({"temperature": float("nan")}, "between 0 and 10"),
        ({"top_k": 0.5}, "Top-k"),
        ({"top_p": 90}, "Top-p"),
        ({"top_k": 2, "seed": "one"}, "seed"),
        ({"top_k": 2, "beam": 2}, "no beam"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_tokens": 2, "target": "faded"}, "more than max_tokens"),
    ],
)
def test_bad_settings_are_named(build, settings, message):
    with pytest.raises(ex.InputError, match=message):
        ex.decode(build("gru"), "bed", **settings)


def test_a_saved_trace_keeps_its_sampling(build, tmp_path):
    trace = ex.decode(build("gru"), "bed", top_k=np.int64(3), seed=2)
    ex.save_trace(trace, path := tmp_path / "one.json")
    opened = ex.load_trace(path)
    assert opened.sampling == Sampling(1.0, 3, None, 2)
    assert_allclose(opened.chances, trace.chances)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sampling": {"top_k": "<b>"}}))
    with pytest.raises(ex.InputError, match="damaged"):
        ex.load_trace(path)


def test_a_files_repeats_get_new_draws_across_batches(load, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("explorer_core.cli.decode.LINES_A_BATCH", 2)
    (file := tmp_path / "five.txt").write_text("1 May 2000\n" * 5)
    assert main(["translate", "date-gru", "--file", str(file), "--temperature", "5"]) == 0
    printed, said = capsys.readouterr()
    seed = int(said.split("--seed ")[1].split(".")[0])
    wanted = ex.translate(load("date-gru"), ["1 May 2000"] * 5, temperature=5, seed=seed)
    assert printed.splitlines() == wanted
