"""Pretrained architectures through our loop, against transformers itself. No network."""

import gc
import json
import os
import shutil
import socket
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.torch
import tiny_pretrained
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis import attention
from explorer_core.catalog import loading
from explorer_core.catalog.hub import store, weights

texts = st.lists(st.text("abcdef", min_size=1, max_size=4), min_size=1, max_size=3).map(" ".join)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("pretrained")
    return {kind: tiny_pretrained.write(kind, root / kind) for kind in tiny_pretrained.KINDS}


@pytest.fixture(scope="module", params=list(tiny_pretrained.KINDS))
def both(request, folders):
    return ex.load(folders[request.param]), tiny_pretrained.Oracle(folders[request.param])


@settings(max_examples=8)
@given(texts)
def test_greedy_decoding_equals_generate(both, text):
    model, oracle = both
    oracle.check(model, ex.decode(model, text))


def test_an_overruled_step_names_the_setting_and_keeps_the_raw_probability(folders):
    model = ex.load(folders["bart"])
    trace = ex.decode(model, "a bed")
    assert (trace.output_tokens[0], trace.overruled[0]) == ("<s>", "forced_bos_token_id")
    assert np.exp(trace.log_probs[0]) < trace.candidates[0][0][1]
    assert any("forced_bos_token_id" in notice for notice in trace.notices)
    steps = list(ex.stream(model, "a bed"))
    assert [step.token for step in steps] == trace.output_tokens
    assert steps[0].overruled_by == "forced_bos_token_id"


def test_a_beams_recordings_equal_a_forced_replay(both):
    model, _ = both
    found = ex.decode(model, "fade a cab", beam=3)
    replayed = ex.decode(
        model, "fade a cab", prefix=[model.tokenizer.labels[i] for i in found._output_ids]
    )
    steps = len(found.output_tokens)
    assert_allclose(found.cross_attention, replayed.cross_attention[:, :, :steps], atol=1e-4)
    assert_allclose(found.contexts, replayed.contexts[:steps], atol=1e-3)


def test_padding_and_other_threads_change_nothing(both):
    model, _ = both
    inputs = ["a", "bead face", "dad a cafe bed"]
    alone = [ex.decode(model, text, target="bad a") for text in inputs]
    for trace, scores in zip(alone, ex.score(model, [(x, "bad a") for x in inputs]), strict=True):
        assert_allclose(scores, trace.log_probs, atol=1e-4)
    assert ex.translate(model, inputs) == [ex.decode(model, text).text for text in inputs]
    with ThreadPoolExecutor(4) as pool:
        edited = [pool.submit(ex.decode, model, "a", edits=[ex.AblateHead(0, 0)]) for _ in range(2)]
        together = list(pool.map(lambda text: ex.decode(model, text, target="bad a"), inputs))
    assert all(job.result().edits for job in edited)
    for one, other in zip(alone, together, strict=True):
        assert_allclose(one.cross_attention, other.cross_attention, atol=1e-6)


def test_a_head_switched_off_equals_zeroing_its_output_weights(folders):
    oracle, model = tiny_pretrained.Oracle(folders["t5"]), ex.load(folders["t5"])
    oracle.module.decoder.block[1].layer[1].EncDecAttention.o.weight.data[:, 8:12] = 0
    batch = oracle.tokenizer("a bed", text_target="face", return_tensors="pt")
    (scores,) = ex.score(model, [("a bed", "face")], edits=[ex.AblateHead(1, 2)])
    assert -scores.mean() == pytest.approx(oracle.module(**batch).loss.item(), abs=1e-4)
    assert abs(scores - ex.score(model, [("a bed", "face")])[0]).max() > 1e-3


def test_gradient_times_input_equals_autograd_through_transformers(both):
    model, oracle = both
    trace = ex.decode(model, "a bed", target="fad")
    batch, seen = oracle.tokenizer("a bed", text_target="fad", return_tensors="pt"), []
    table = oracle.module.get_encoder().embed_tokens
    with table.register_forward_hook(lambda _, __, output: seen.append(output)):
        log_probs = oracle.module(**batch).logits[0].log_softmax(dim=-1)
    (gradient,) = torch.autograd.grad(log_probs[2, batch.labels[0, 2]], seen[0])
    wanted = (gradient * seen[0]).sum(dim=-1)[0].detach()
    assert_allclose(ex.attribute(model, trace)["gradient_times_input"][2], wanted, atol=1e-3)


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
def test_a_worked_cell_adds_up(both, kind):
    model, _ = both
    cell = attention.work_cell(model, ex.decode(model, "faded", target="cabbed"), kind, 1, 1, 3, 2)
    assert cell.terms.sum() * cell.scale + cell.bias == pytest.approx(cell.score, abs=1e-3)
    assert cell.softmax == pytest.approx(cell.weight, abs=1e-5)
    assert (abs(cell.bias) > 1e-3) == (model.network.title == "T5" and kind != "cross")


def test_typed_special_tokens_are_text_unless_they_are_meant_to_be_typed(folders):
    t5, bart = ex.load(folders["t5"]), ex.load(folders["bart"])
    for model, typed in ((t5, "<extra_id_0>"), (bart, "<mask>")):
        tokens = ex.decode(model, f"a </s> {typed} <pad>").source_tokens
        assert f" {typed}" in tokens and tokens.count("⟨end⟩") == 1
        assert "</s>" in "".join(tokens) and "⟨pad⟩" not in tokens
    assert "“🙂”" in ex.decode(t5, "a 🙂").notices[0]


def test_split_characters_are_readable_merge_into_words_and_can_be_forced_again(folders):
    model, text = ex.load(folders["bart"]), "Rodríguez’s café 🙂 unbelievably"
    trace = ex.decode(model, text, target=text)
    assert trace.text == trace.source
    assert not set("".join(trace.source_tokens)) & set("Ġ▁Ã\ufffd")
    maps = attention.maps(trace, "cross", words=True)
    assert maps.columns.labels == ["<s>", "Rodríguez’s", " café", " 🙂", " unbelievably", "⟨end⟩"]
    assert_allclose(maps.weights.sum(axis=-1), 1, atol=1e-5)
    assert_allclose(ex.score(model, [(text, trace.output_tokens)])[0], trace.log_probs, atol=1e-3)
    hiding = attention.maps(trace, "cross", hide_special=True)
    assert_allclose(
        hiding.hidden, trace.cross_attention[:, :, 1:-1, [0, -1]].sum(-1).mean(-1), atol=1e-6
    )


def pickled(folder):
    torch.save(
        safetensors.torch.load_file(folder / "model.safetensors"), folder / "pytorch_model.bin"
    )
    (folder / "model.safetensors").unlink()


def incomplete(folder):
    tensors = safetensors.torch.load_file(folder / "model.safetensors")
    del tensors["encoder.final_layer_norm.weight"]
    safetensors.torch.save_file(tensors, folder / "model.safetensors", {"format": "pt"})


def configured(**changes):
    def change(folder):
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (pickled, "no model.safetensors"),
        (incomplete, "lack encoder.final_layer_norm"),
        (configured(model_type="gpt2"), "Only T5, BART, Marian, mT5, mBART, M2M100 and Pegasus"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"half"), "damaged"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer"),
    ],
)
def test_an_unusable_folder_is_refused(folders, tmp_path, damage, message):
    damage(folder := shutil.copytree(folders["t5"], tmp_path / "copy"))
    with pytest.raises(ex.InputError, match=message):
        ex.load(folder)


def test_a_models_own_code_never_runs(folders, tmp_path):
    folder = shutil.copytree(folders["t5"], tmp_path / "copy")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    configured(auto_map={"AutoConfig": "own.C", "AutoModelForSeq2SeqLM": "own.M"})(folder)
    assert ex.load(folder).network.title == "T5"
    assert not (tmp_path / "ran").exists()


def test_only_the_most_recent_weights_stay_in_memory(folders, tmp_path):
    copies = [
        shutil.copytree(folders["t5"], tmp_path / str(n)) for n in range(weights.MOST_RESIDENT + 1)
    ]
    first = loading.load_pretrained("first", copies[0], evictable=True)
    before, module = ex.decode(first, "a bed"), weakref.ref(first.network._module())
    for folder in copies[1:]:
        loading.load_pretrained("other", folder, evictable=True)
    gc.collect()
    assert module() is None
    assert_allclose(ex.decode(first, "a bed").log_probs, before.log_probs)
    assert ex.attribute(first, before)["gradient_times_input"].any()


def test_the_host_adds_models_by_id_or_folder(folders, monkeypatch):
    monkeypatch.setenv(store.HUB_VARIABLE, f" someone/model ,{folders['marian']}")
    listed = loading.listed()
    assert (listed["someone/model"], listed["marian"]) == (None, folders["marian"])
    assert not store.is_hub_id("tests/mistyped")


def test_offline_a_download_fails_in_one_line(tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
        }
        command = [sys.executable, "-m", "explorer_core", "translate", store.T5, "Hello"]
        done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "offline" in done.stderr
