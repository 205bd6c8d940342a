"""Pretrained folders as people publish them: each works as in transformers, or says why not."""

import json
import shutil

import pytest
import safetensors.torch
import tiny_pretrained
import torch

import explorer_core as ex


@pytest.fixture
def changed(tiny_folder, tmp_path):
    """A copy of a tiny folder, with entries of its JSON files set or, by None, removed."""

    def copy(kind, files=("generation_config.json",), **entries):
        folder = shutil.copytree(tiny_folder(kind), tmp_path / kind)
        for path in (folder / file for file in files):
            content = json.loads(path.read_text()) | entries
            path.write_text(json.dumps({k: v for k, v in content.items() if v is not None}))
        return folder

    return copy


def test_byt5_equals_generate_and_spells_whole_characters(tiny_folder, tiny_oracle):
    model = ex.load(tiny_folder("byt5"))
    trace = ex.decode(model, "à tʰé")
    tiny_oracle("byt5").check(model, trace)
    assert trace.source_tokens == ["⋯", "à", " ", "t", "⋯", "ʰ", "⋯", "é", "⟨end⟩"]
    assert ex.decode(model, "a </s>", target="voilà ça").text == "voilà ça"


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_begin_suppress_tokens_is_applied(any_tiny, changed, kind):
    step = int(kind == "bart")  # whose first token is forced
    plain = any_tiny(kind)
    barred = plain.tokenizer.theirs[ex.decode(plain, "a bed")._output_ids[step]]
    folder = changed(kind, begin_suppress_tokens=[barred])
    model = ex.load(folder)
    trace = ex.decode(model, "a bed")
    tiny_pretrained.Oracle(folder).check(model, trace)
    assert trace.overruled[step] == "begin_suppress_tokens"


def test_a_decaying_length_penalty_is_applied(changed):
    folder = changed("t5", exponential_decay_length_penalty=[1, 3.0])
    model = ex.load(folder)
    trace = ex.decode(model, "a bed")
    tiny_pretrained.Oracle(folder).check(model, trace)
    assert "exponential_decay_length_penalty" in trace.overruled.values()


def test_settings_that_are_not_applied_are_named(any_tiny, changed):
    settings = {"encoder_no_repeat_ngram_size": 2, "num_beams": 4, "max_length": 9}
    notice = ex.decode(ex.load(changed("t5", **settings)), "a bed").notices[-1]
    assert all(f"{name} = {value}" in notice for name, value in settings.items())
    assert not any("Not applied" in text for text in ex.decode(any_tiny("t5"), "a bed").notices)


def test_t5_without_a_start_token_starts_from_padding(any_tiny, changed):
    folder = changed("t5", ("config.json", "generation_config.json"), decoder_start_token_id=None)
    found, wanted = (ex.decode(model, "a bed") for model in (ex.load(folder), any_tiny("t5")))
    assert found.log_probs.tolist() == wanted.log_probs.tolist()


def test_bart_without_a_start_token_starts_as_generate_does(changed):
    folder = changed("bart", decoder_start_token_id=None, _from_model_config=None)
    model = ex.load(folder)
    tiny_pretrained.Oracle(folder).check(model, ex.decode(model, "a bed"))


def test_a_classifier_is_refused(changed):
    folder = changed("bart", ["config.json"], architectures=["BartForSequenceClassification"])
    with pytest.raises(ex.InputError, match="BartForSequenceClassification, which was not trained"):
        ex.load(folder)


def test_the_remedy_for_pickled_weights_works(any_tiny, changed, tmp_path, monkeypatch):
    weights = changed("marian") / "model.safetensors"
    torch.save(safetensors.torch.load_file(weights), weights.with_name("pytorch_model.bin"))
    weights.unlink()
    with pytest.raises(ex.InputError, match="convert them") as refusal:
        ex.load(weights.parent)
    monkeypatch.chdir(tmp_path)
    exec(str(refusal.value).partition("“converted”: ")[2], {})
    found, wanted = (ex.decode(m, "a bed") for m in (ex.load("converted"), any_tiny("marian")))
    assert found.log_probs.tolist() == wanted.log_probs.tolist()
