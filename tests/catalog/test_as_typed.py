"""A pretrained model reads what was typed: ids, scores and outputs are those of transformers."""

import io
import json
import shutil
from functools import cache

import pytest
import sentencepiece
import tiny_pretrained
import torch
import transformers as hf
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis.findings import head_labels
from explorer_core.catalog.hub import store
from explorer_core.decoding.inputs import read_source, read_target

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
KINDS = ["t5", "bart", "marian", "byt5"]
ADDED = ["cafed", " <", " <=", "<url>", "’", "\n"]
SEPARATOR = "<sep>"
PARTS = [
    *"abcdef", "a", "bed", " ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u200b", "\ufeff", "’",
    "'", "“", "–", "²", "ﬁ", "…", "é", "e\u0301", "你", "🙂", " ?", ".", "<mask>", "<extra_id_0>",
    "<unk>", SEPARATOR, *ADDED,
]  # fmt: skip
awkward = st.lists(st.sampled_from(PARTS), max_size=6).map("".join)
sources = st.tuples(awkward, st.sampled_from("abc"), awkward).map("".join)


def split_targets_differently(folder):
    """Real Marian models have a SentencePiece model for each side."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["abc def", "fed cba"]),
        model_writer=model,
        model_type="char",
        add_dummy_prefix=False,
        minloglevel=2,
    )
    (folder / "target.spm").write_bytes(model.getvalue())


@pytest.fixture(scope="module")
def tuned(tiny_folder, tmp_path_factory):
    """Kind -> our model and transformers' own, with tokens added as for a fine-tuning."""

    def make(kind):
        folder = shutil.copytree(tiny_folder(kind), tmp_path_factory.mktemp(kind) / kind)
        if kind == "marian":
            split_targets_differently(folder)
        oracle = tiny_pretrained.Oracle(folder)
        oracle.tokenizer.add_tokens(ADDED)
        oracle.tokenizer.add_tokens([SEPARATOR], special_tokens=True)
        torch.manual_seed(2)
        oracle.module.resize_token_embeddings(len(oracle.tokenizer), mean_resizing=False)
        # Training leaves its truncation in the tokenizer's file.
        oracle.tokenizer("a bed", truncation=True, max_length=3)
        oracle.module.save_pretrained(folder)
        oracle.tokenizer.save_pretrained(folder)
        return ex.load(folder), tiny_pretrained.Oracle(folder)

    return cache(make)


def scored(oracle, source, target):
    """[step]: transformers' log p of each of the target's tokens."""
    batch = oracle.tokenizer(source, text_target=target, return_tensors="pt")
    with torch.no_grad():
        log_probs = oracle.module(**batch).logits[0].log_softmax(dim=-1)
    return log_probs.gather(1, batch.labels.T)[:, 0]


def text_of(model, tokenizer, ids):
    frame = {tokenizer.pad_token_id, *tokenizer("").input_ids}
    theirs = (model.tokenizer.theirs[id_] for id_ in ids)
    return tokenizer.decode([id_ for id_ in theirs if id_ not in frame])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(source=sources, target=awkward)
@example(source="a <= b\nc ", target="a <url> cafed’ <")
@example(source=" a", target="")
def test_ids_scores_and_text_equal_transformers_on_the_raw_text(tuned, kind, source, target):
    model, oracle = tuned(kind)
    wanted = oracle.tokenizer(source, text_target=target)
    read, forced = read_source(model, source).ids, read_target(model, target).ids
    assert [model.tokenizer.theirs[id_] for id_ in read] == wanted.input_ids
    assert [model.tokenizer.theirs[id_] for id_ in forced] == wanted.labels
    assert model.tokenizer.text(forced) == text_of(model, oracle.tokenizer, forced)
    (scores,) = ex.score(model, [(source, target)])
    assert_allclose(scores, scored(oracle, source, target), atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3)
@given(source=sources)
@example(source=" a’\n<url>")
def test_outputs_equal_generate_on_the_raw_text(tuned, kind, source):
    model, oracle = tuned(kind)
    trace = ex.decode(model, source)
    assert trace.source == source
    oracle.check(model, trace)
    assert trace.text == text_of(model, oracle.tokenizer, trace._output_ids)


def test_an_added_token_has_the_spacing_that_was_typed(tuned):
    bart, t5 = tuned("bart")[0], tuned("t5")[0]
    trace = ex.decode(bart, "a-cafed", target="b-cafed a")
    assert ("".join(trace.source_tokens[1:-1]), trace.text) == ("a-cafed", "b-cafed a")
    assert ex.decode(t5, "a cafed <= a").source_tokens == [" a", " cafed", " <=", " a", "⟨end⟩"]
    assert not any("no token" in notice for notice in ex.decode(t5, "a <= a").notices)


def test_a_notice_says_where_the_reading_differs_from_the_text(any_tiny):
    def noted(kind, text):
        return " ".join(ex.decode(any_tiny(kind), text, target="a").notices)

    assert "keeps no line breaks" in noted("t5", "a\nb")
    assert "respells or drops “ａ”" in noted("marian", "ａ b")
    assert "“</s>” is read as plain text" in noted("bart", "a </s> b")
    assert noted("bart", "a\nｂ ² <unk>") == ""


@pytest.mark.parametrize("text", ["", " \n", "\u200b\ufeff", "a\udce9"])
def test_text_with_nothing_to_read_gets_a_message(any_tiny, text):
    with pytest.raises(ex.InputError, match=r"Type something|no character"):
        ex.decode(any_tiny("bart"), text)


def test_a_token_past_the_embeddings_is_named(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder("bart"), tmp_path / "bart")
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<gap>"])
    tokenizer.save_pretrained(folder)
    model = ex.load(folder)
    for source, target in (("a <gap>", "a"), ("a", "<gap>")):
        with pytest.raises(ex.InputError, match=r"“<gap>”.*no embedding"):
            ex.decode(model, source, target=target)


def test_a_tokenizer_that_adds_no_end_token_is_noted(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder("t5"), tmp_path / "t5")
    changes = {
        "tokenizer.json": {"post_processor": None},
        "tokenizer_config.json": {"tokenizer_class": "PreTrainedTokenizerFast"},
    }
    for name, change in changes.items():
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_bytes()) | change))
    assert "gets an end token here" in ex.decode(ex.load(folder), "a bed").notices[0]


def test_bart_tells_a_curly_apostrophe_from_a_straight_one(downloaded, load):
    downloaded(name := "facebook/bart-base")
    model, typed = load(name), "The room is 20 m² and it’s “quiet”."
    assert ex.translate(model, typed) == [typed]
    scores = ex.score(model, [("It’s a dog.", "It's a dog."), ("It’s a dog.", "It’s a dog.")])
    assert [one.sum() for one in scores] == pytest.approx([-14.918, -0.004], abs=2e-3)


def test_t5_reads_an_en_dash_and_names_what_it_cannot_write(downloaded, load):
    oracle, model = tiny_pretrained.Oracle(downloaded(store.T5)), load(store.T5)
    trace = ex.decode(model, "translate English to French: The war – a long one – ended.")
    assert "–" in trace.source_tokens
    oracle.check(model, trace)
    source = "translate English to French: Are you ready?"
    with pytest.warns(UserWarning) as caught:
        ex.score(model, [(source, "Êtes-vous prêt ?"), (source, "你好吗tes-vous prêt ?")])
    assert [str(one.message) for one in caught] == [
        "pairs[0]: The model cannot write “Ê”: “unknown” is forced there.",
        "pairs[1]: The model cannot write “你”, “好”, “吗”: “unknown” is forced there.",
    ]


def test_t5s_stored_head_labels_are_found_again(downloaded, load):
    """One of its outputs has an unknown token, whose text and label differ in length."""
    downloaded(store.T5)
    assert head_labels.label_heads(load(store.T5)) == list(ex.findings(load(store.T5)).heads)
