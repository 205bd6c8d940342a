"""What lies on users' disks: earlier releases' files, edited folders, and a disk that is full."""

import errno
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

import explorer_core as ex
from explorer_core.analysis.findings import store
from explorer_core.catalog import cards, commands, loading
from explorer_core.training.checkpoint import Checkpoint, TrainingState

# Trained, decoded and saved by commit 0d22a00. Never write these again.
RELEASE_1 = Path(__file__).parents[1] / "data" / "release-1"
RELEASE_2 = RELEASE_1.with_name("release-2")  # the same, by commit 5ab03d9


@pytest.mark.parametrize("name", ["gru", "attention", "transformer"])
def test_a_folder_and_a_trace_of_the_first_release_open_whole_and_agree(name):
    model, stored = ex.load(RELEASE_1 / name), ex.load_trace(RELEASE_1 / f"{name}.json")
    edit = ex.AblateHead(0, 1) if name == "transformer" else ex.ClampGate("encoder", "reset", 0.5)
    trace = ex.decode(model, "TAKE 7² “च\u200cाय”", target="Prends 7²", edits=[edit])
    for field in ("source", "text", "source_tokens", "output_tokens", "notices", "edits"):
        assert getattr(trace, field) == getattr(stored, field)
    for field in ("log_probs", "contexts", "cross_attention", "decoder_attention"):
        if getattr(trace, field) is not None:
            np.testing.assert_allclose(getattr(trace, field), getattr(stored, field), atol=1e-5)
    for gate, values in trace.encoder_gates.items():
        np.testing.assert_allclose(values, stored.encoder_gates[gate], atol=1e-5)
    assert len(model.samples()) == 20
    assert cards.read(model, "training")["steps"] == 3
    assert "Held-out pairs" in cards.read(model, "metrics")["scores"]


def test_a_folder_of_format_2_opens_whole():
    model, stored = (
        ex.load(RELEASE_2 / "transformer"),
        ex.load_trace(RELEASE_2 / "transformer.json"),
    )
    trace = ex.decode(model, "TAKE 7² “च\u200cाय”", target="Prends 7²", edits=[ex.AblateHead(0, 1)])
    for field in ("source", "text", "source_tokens", "output_tokens", "notices"):
        assert getattr(trace, field) == getattr(stored, field)
    np.testing.assert_allclose(trace.log_probs, stored.log_probs, atol=1e-5)
    assert len(model.samples()) == 40
    assert ("Take 7² of “चाय”", "Prends 7² de thé") in model.samples()
    assert cards.read(model, "training")["steps"] == 3
    assert "Held-out pairs" in cards.read(model, "metrics")["scores"]
    assert [head.label for head in store.read(model).heads] == ["rests on the start"]


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"width": 2**20}, "larger than the weights"),
        ({"encoder_layers": 10**9}, "larger than the weights"),
        ({"feed_forward": 4}, r"is \[4, 8\], but in model.safetensors it is \[8, 8\]"),
        ({"heads": 0}, "heads is 0"),
        ({"heads": 5}, "5 heads cannot share a width of 8"),
        ({"width": "8"}, "not a whole number"),
    ],
)
def test_sizes_are_checked_against_the_weights(tmp_path, sizes, message):
    path = shutil.copytree(RELEASE_1 / "transformer", tmp_path / "m") / "config.json"
    config = json.loads(path.read_text())
    loading.write_json(path, config | {"sizes": config["sizes"] | sizes})
    with pytest.raises(ex.InputError, match=f"config.json is damaged: .*{message}"):
        ex.load(path.parent)


@pytest.mark.parametrize("name", ["run.json", "run.html"])
def test_a_full_disk_leaves_the_old_trace(tmp_path, monkeypatch, name):
    def full(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / name).write_text("good")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=f"No space left.*{name}"):
        ex.save_trace(ex.load_trace(RELEASE_1 / "gru.json"), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "good")]


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="needs Linux's list of maps")
def test_a_resumed_run_maps_no_checkpoint_since_windows_could_not_replace_it(tmp_path):
    network = torch.nn.Linear(64, 64)
    optimizer = torch.optim.AdamW(network.parameters())
    network(torch.ones(64)).sum().backward()
    optimizer.step()
    checkpoint = Checkpoint(tmp_path / "0.safetensors", "", network, [optimizer])
    checkpoint.save(TrainingState(steps=1))
    assert checkpoint.restore().steps == 1
    assert str(checkpoint.path) not in Path("/proc/self/maps").read_text()


def test_the_hint_for_a_users_model_runs_as_it_is_shown(tmp_path, monkeypatch):
    folder = shutil.copytree(RELEASE_1 / "gru", tmp_path / "my models" / "squares")
    (folder / "metrics.json").unlink()
    (tmp_path / "FILE").write_text("Take 1\tPrends 1\n")
    monkeypatch.setenv(loading.MODELS_VARIABLE, str(folder.parent))
    monkeypatch.setenv("PATH", os.defpath)  # as after `make run`
    monkeypatch.chdir(tmp_path)
    subprocess.run(shlex.split(commands.to_evaluate(ex.load(folder))), check=True)
    assert "FILE" in cards.read(ex.load(folder), "metrics")["scores"]
