"""Folders as peft and Trainer leave them."""

import json
import shutil
import sys

import peft
import pytest
import safetensors.torch
import tiny_pretrained
import torch
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.catalog import loading
from explorer_core.catalog.hub import store
from explorer_core.catalog.hub.families import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def base(tiny_folder, tmp_path):
    return lambda kind="t5": shutil.copytree(tiny_folder(kind), tmp_path / "base")


def adapt(base, folder, added=(), stated="base", **settings):
    """Save a random adapter for ``base`` in ``folder``, and give peft's own model of it."""
    oracle = tiny_pretrained.Oracle(base)
    torch.manual_seed(4)
    if added:
        oracle.tokenizer.add_tokens(added)
        oracle.module.resize_token_embeddings(len(oracle.tokenizer), mean_resizing=False)
        oracle.tokenizer.save_pretrained(folder)
    settings = {"target_modules": "all-linear", "init_lora_weights": False, "r": 2} | settings
    tuned = peft.get_peft_model(oracle.module, peft.LoraConfig(**settings)).eval()
    for name, parameter in tuned.named_parameters():
        if "modules_to_save" in name or "trainable_tokens_delta" in name:
            parameter.data += torch.randn_like(parameter)
    tuned.save_pretrained(folder, save_embedding_layers=bool(added))
    configure(folder, base_model_name_or_path=stated)
    oracle.module = tuned
    return oracle


def configure(folder, **changes):
    path = folder / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("t5", {}),
        ("marian", {"use_dora": True}),
        ("t5", {"target_modules": ["q", "v"], "modules_to_save": ["lm_head"]}),
        ("t5", {"target_modules": ["k", "lm_head"]}),
        ("bart", {"added": ["cafe"]}),
        ("bart", {"added": ["cafe"], "modules_to_save": ["shared", "lm_head"]}),
        ("bart", {"added": ["cafe"], "modules_to_save": ["embed_tokens", "lm_head"]}),
        ("bart", {"added": ["cafe"], "trainable_token_indices": {"shared": [5]}}),
    ],
)
def test_an_adapter_gives_pefts_numbers(base, tmp_path, kind, settings):
    oracle = adapt(folder := base(kind), tmp_path / "tuned", **settings)
    with pytest.warns(UserWarning, match="tuned is a LoRA adapter, applied to base"):
        model = ex.load(tmp_path / "tuned")
    oracle.check(model, trace := ex.decode(model, "a cafe bed"))
    assert_allclose(ex.logit_lens(model, trace).chosen[-1], 2.718282**trace.log_probs, atol=1e-4)
    with pytest.raises(ex.InputError, match="not made by base, but by tuned"):
        ex.attribute(ex.load(folder), trace)


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_an_adapter_beside_the_weights_is_applied_once(base, kind):
    oracle = adapt(folder := base(kind), folder, stated="somewhere/else")
    model = ex.load(folder)
    oracle.check(model, trace := ex.decode(model, "a bed"))
    assert "The LoRA adapter in base is applied to the weights beside it." in trace.notices


def test_without_peft_an_adapter_is_refused_and_never_ignored(base, monkeypatch):
    adapt(folder := base(), folder)
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ex.InputError, match="pip install peft"):
        ex.load(folder)


@pytest.mark.parametrize("stated", ["/content/drive/base", r"C:\runs\base", "./base", "t5-small"])
def test_a_base_is_found_beside_the_adapter_or_among_the_downloads(
    base, tmp_path, monkeypatch, stated
):
    oracle = adapt(folder := base(), tmp_path / "tuned", stated=stated)
    monkeypatch.setattr(store, "on_disk", {store.T5: folder}.get)
    model = ex.load(tmp_path / "tuned")
    oracle.check(model, ex.decode(model, "a"))


def without_a_tensor(path):
    tensors = safetensors.torch.load_file(path)
    del tensors[min(tensors)]
    safetensors.torch.save_file(tensors, path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: configure(f, base_model_name_or_path="my/t5"), "LoRA adapter.*“my/t5” is not"),
        (lambda f: configure(f, peft_type="PREFIX_TUNING"), "PREFIX_TUNING adapter"),
        (lambda f: configure(f, r=3), "does not fit"),
        (lambda f: configure(f, target_modules=["q_proj"]), "does not fit"),
        (lambda f: configure(f, target_modules=["q"]), "only one of them has"),
        (lambda f: without_a_tensor(f / "adapter_model.safetensors"), "only one of them has"),
        (lambda f: (f / "adapter_model.safetensors").unlink(), "lacks its adapter_model"),
        (lambda f: (f / "adapter_config.json").write_text("{"), "damaged"),
    ],
)
def test_an_unusable_adapter_is_refused(base, tmp_path, damage, message):
    adapt(base(), tmp_path / "tuned")
    damage(tmp_path / "tuned")
    with pytest.raises(ex.InputError, match=message):
        ex.load(tmp_path / "tuned")


def test_an_adapter_hides_no_missing_weight_of_its_base(base):
    adapt(folder := base(), folder)
    without_a_tensor(folder / "model.safetensors")
    with pytest.raises(ex.InputError, match="The weights in base lack"):
        ex.load(folder)


@pytest.fixture
def run(tiny_folder, tmp_path):
    """The tokenizer above, and checkpoints without one."""
    weights = ("*config.json", "model.safetensors")
    shutil.copytree(tiny_folder("t5"), tmp_path / "run", ignore=shutil.ignore_patterns(*weights))
    shutil.copy(tiny_folder("t5") / "tokenizer_config.json", tmp_path / "run")
    for step in (1000, 500):
        folder = tmp_path / "run" / f"checkpoint-{step}"
        shutil.copytree(tiny_folder("t5"), folder, ignore=shutil.ignore_patterns("tokenizer*"))
        (folder / "training_args.bin").write_bytes(b"never opened")
    return tmp_path / "run"


def test_a_training_run_names_its_checkpoints_and_the_app_lists_them(run, monkeypatch):
    with pytest.raises(ex.InputError, match="checkpoint-500, checkpoint-1000"):
        ex.load(run)
    monkeypatch.setenv(loading.MODELS_VARIABLE, str(run.parent))
    assert loading.listed()["run-checkpoint-500"] == run / "checkpoint-500"


def test_a_checkpoint_takes_the_tokenizer_from_above_and_says_so(run, tiny_oracle):
    with pytest.warns(UserWarning, match="takes that of the folder above, run"):
        model = ex.load(run / "checkpoint-500")
    tiny_oracle("t5").check(model, trace := ex.decode(model, "a bed"))
    assert "the folder above" in trace.notices[-1]


def test_a_missing_shard_is_named(base, tiny_oracle):
    (folder := base()).joinpath("model.safetensors").unlink()
    tiny_oracle("t5").module.save_pretrained(folder, max_shard_size="20KB")
    assert ex.translate(ex.load(folder), "a")
    (shard := sorted(folder.glob("model-*"))[1]).unlink()
    with pytest.raises(ex.InputError, match=f"{shard.name} is missing"):
        ex.load(folder)


def test_a_family_comes_from_the_config_and_never_from_the_name(base, tmp_path, monkeypatch):
    adapt(folder := base("bart"), tmp_path / "t5-like")
    monkeypatch.setattr(store, "on_disk", {"me/not-t5": folder}.get)
    assert store.family_of("t5-like", tmp_path / "t5-like") is FAMILIES["bart"]
    assert store.family_of("me/not-t5", None) is FAMILIES["bart"]
    assert store.family_of("me/t5-bart", None) is None
    assert store.family_of(store.T5, None) is FAMILIES["t5"]
