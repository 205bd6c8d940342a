"""A user's data is learned as it is written, in any script, and at any size."""

import hashlib

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import explorer_core as ex
from explorer_core.cli import main
from explorer_core.text.normalize import as_written, normalize
from explorer_core.text.tables.table import Row, Table
from explorer_core.text.words import word_groups
from explorer_core.training import measures, own_data
from explorer_core.training.recipe import fingerprint

WRITTEN = ["2³", "tʰ a", "می\u200cروم", "ㄱㅏ", "好，走吧！", "मुझे चाय पसंद", "“½”", "👩\u200d🔬"]


def data_of(pairs, unit=None):
    table = Table(rows=[Row(line, x, y) for line, (x, y) in enumerate(pairs, 1)])
    return own_data.own_data(table, "pairs", unit), table


@pytest.mark.parametrize("unit", ["character", "piece"])
def test_a_new_model_reads_and_writes_its_data_as_written(tmp_path, unit):
    path = tmp_path / "p.tsv"
    path.write_text("".join(f"{text}\t{text}\n" for text in WRITTEN * 2), "utf-8")
    recipe = f"train --arch gru --steps 1 --unit {unit}".split()
    assert main([*recipe, "--pairs", str(path), "--out", str(tmp_path / "m")]) == 0
    model = ex.load(tmp_path / "m")
    for text in WRITTEN:
        trace = ex.decode(model, f"\ufeff{text}\u200b", target=text)
        assert (trace.source, trace.text, trace.notices) == (text, text, [])
    if unit == "piece":
        assert "चाय" in model.tokenizer.lexicon
        assert ex.decode(model, "चाये", target="2").notices == ["Never seen in training: “चाये”."]


@given(st.text("a³ʰ\u200c\u200d\u200b\ufeff’é\u0301， \xa0\tﬁ"))
def test_an_earlier_model_reads_as_it_did(build, text):
    assert build("gru").tokenizer.normalize(text) == normalize(text) == normalize(as_written(text))


def test_a_typed_curly_quote_reaches_a_model_that_knows_only_straight_ones():
    data, _ = data_of([(f"l'{n}", "x") for n in range(12)])
    assert data.tokenizer.normalize("l’1") == "l'1"


def test_merged_words_hold_their_vowel_signs_and_joiners():
    tokens = [" च", "ा", "य", " प", "स", "ं", "द", "।", " می", "\u200c", "روم", " 下", "雪"]
    words = ["".join(tokens[at] for at in group).strip() for group in word_groups(tokens)]
    assert words == ["चाय", "पसंद", "।", "می\u200cروم", "下", "雪"]


@pytest.mark.parametrize(
    ("output", "reference", "splitting"),
    [
        ("今天山上下了小雪。", "今天山上下了大雪。", "zh"),
        ("きょうは雨がふりました。", "きょうは雪がふりました。", "char"),
        ("วันนี้ฝนตกหนัก", "วันนี้ฝนตกเบา", "char"),
        ("Le signe 雪 veut dire pluie.", "Le signe 雪 veut dire neige.", "13a"),
    ],
)
def test_bleu_splits_as_the_script_needs(output, reference, splitting):
    found = measures.standard_scores([output], [reference])["BLEU"]
    wanted = sacrebleu.corpus_bleu([output], [[reference]], tokenize=splitting).score
    assert found["value"] == round(wanted, 6) > 30
    assert f"tok:{splitting}" in found["signature"]


def test_sentences_without_spaces_are_still_sentences():
    data, _ = data_of([("今天山上下了大雪。", f"It snowed {n} times.") for n in range(12)])
    assert (data.tokenizer.unit, data.tokenizer.length("山上，下雪。")) == ("piece", 4)


def test_a_large_corpus_is_drawn_in_parts_that_miss_nothing(monkeypatch):
    monkeypatch.setattr(own_data, "MOST_AT_ONCE", 50)
    pairs = [
        (f"word number {chr(0x3B1 + n % 17)} {n}", f"a b {chr(0x4E00 + n)}") for n in range(200)
    ]
    data, table = data_of([*pairs, ("x" * 9 + " y" * 600, "z"), ("x", "z " * 40 + "z")])
    drawn = [pair for seed in range(7, 11) for pair in data.draw(seed)]
    assert max(len(data.draw(seed)) for seed in range(4)) <= 50
    assert sorted(drawn + data.dev) == sorted((row.source, row.target) for row in table.rows)
    assert not any(data.tokenizer.target(y).unknown_characters() for _, y in drawn)
    assert [line for line, _ in table.left_out] == [201]
    lengths = [
        (data.tokenizer.source_ids(x), data.tokenizer.target_ids(y)) for x, y in drawn + data.dev
    ]
    assert data.output_slack == 16 + max(len(y) - 2 * len(x) for x, y in lengths)


@given(st.lists(st.tuples(st.text(), st.text())))
def test_a_fingerprint_is_that_of_the_whole_list(pairs):
    assert fingerprint(pairs) == hashlib.sha256(repr(pairs).encode()).hexdigest()
