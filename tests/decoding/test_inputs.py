"""Text as people type and paste it."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import explorer_core as ex
from explorer_core.decoding.notices import unseen_tokens
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.normalize import normalize

HOSTILE = 'a<b "c" </s> $5 *x* :red[y] <img src=x onerror=alert(1)>'


@pytest.mark.parametrize(
    "pasted",
    [
        "1er aou\u0302t 2001",
        "\ufeff1er août 2001",
        "1er\u00a0août\u202f2001",
        "1er ao\u200bût 2001\n",
        "1ER AOÛT 2001",
    ],
)
def test_a_paste_reads_as_the_clean_text(load, pasted):
    clean, trace = (ex.decode(load("date-gru"), text) for text in ("1er août 2001", pasted))
    assert_array_equal(trace.log_probs, clean.log_probs)
    assert trace.notices == []


@given(st.text(max_size=40).filter(normalize))
def test_labels_spell_what_was_typed(load, text):
    for name in ("date-gru", "en-fr-gru"):
        tokens = load(name).tokenizer.source(normalize(text))
        assert "".join(tokens.labels[:-1]).strip() == normalize(text)
        assert len(tokens.ids) == len(tokens.labels)


def test_a_missing_character_is_named(load):
    trace = ex.decode(load("en-fr-transformer"), "Rodríguez’s café 🙂")
    assert "".join(trace.source_tokens) == " Rodríguez's café 🙂⟨end⟩"
    assert any("🙂" in notice for notice in trace.notices)


def test_a_typed_end_token_is_only_text(load):
    trace = ex.decode(load("en-fr-transformer"), HOSTILE)
    assert "".join(trace.source_tokens[:-1]).strip() == HOSTILE


def test_unseen_words_are_named_and_marked(load):
    model = load("en-fr-gru")
    trace = ex.decode(model, "The xylotomist is happy.")
    marks = unseen_tokens(model, trace.source_tokens)
    assert (
        "".join(t for t, mark in zip(trace.source_tokens, marks, strict=True) if mark).strip()
        == "xylotomist"
    )
    assert trace.notices[0] == "Never seen in training: “xylotomist”."


def test_french_gets_a_notice_and_english_does_not(load):
    assert "looks like French" in ex.decode(load("en-fr-gru"), "La maison est bleue.").notices[0]
    assert ex.decode(load("en-fr-gru"), "The house is blue.").notices == []


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("THE BILL IS TOM'S.", "the bill is Tom's."),
        ("the bill is tom's", "the bill is Tom's"),
        ("The Bill Is Here", "the bill is Here"),
        ("The bill is Bill's. Is it?", "the bill is Bill's. is it?"),
        ("IS IT PRIYA", "is it Priya"),
    ],
)
def test_truecasing(typed, read):
    assert Lexicon.count(["The bill is Tom's, is it not?"]).truecase(typed) == read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Type something"),
        (" \u200b\ufeff\t", "Type something"),
        ("a" * 600, "601 tokens.*limit is 512"),
        ("a" * 1_000_000, "limit is 10,000"),
        (None, "must be text"),
    ],
    ids=["empty", "invisible", "600 tokens", "1 MB", "None"],
)
def test_bad_input_is_refused_by_every_entry_point(tiny, text, message):
    for call in (ex.decode, ex.stream, lambda model, text: ex.translate(model, [text])):
        with pytest.raises(ex.InputError, match=message):
            call(tiny, text)


@pytest.mark.parametrize("beam", [0, 11, 2.5, "4"])
def test_the_beam_has_limits(tiny, beam):
    with pytest.raises(ex.InputError, match="1 to 10"):
        ex.decode(tiny, "abc", beam=beam)


def test_a_long_input_is_read_whole_with_a_notice(load):
    trace = ex.decode(load("en-fr-transformer"), "the cat " * 250, target="Le chat.")
    assert trace.cross_attention.shape[-1] == 501
    assert any("longer than any in training" in notice for notice in trace.notices)


def test_the_package_imports_no_interface():
    check = "from explorer_core import *; import sys; "
    check += "assert not {'streamlit', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
