"""The phrase table: its extraction, its file, and its reranking."""

import math
from itertools import product

import pytest

import explorer_core as ex
from explorer_core.analysis import phrases as reranking
from explorer_core.text import phrases
from explorer_core.training.sentences import filters, phrase_table
from explorer_core.training.sentences.word_alignment import grown


@pytest.fixture(scope="module")
def table():
    return phrases.StoredTable(reranking.TABLE_FILE)


def test_a_phrase_is_a_span_that_no_link_leaves():
    english, french = "a black hat .".split(), "un chapeau noir .".split()
    assert set(phrase_table.extract(english, french, [(0, 0), (1, 2), (2, 1), (3, 3)])) == {
        ("a", "un"),
        ("black", "noir"),
        ("hat", "chapeau"),
        ("black hat", "chapeau noir"),
        ("a black hat", "un chapeau noir"),
    }


def test_links_grow_only_to_neighbours_that_have_a_free_word():
    possible = [(3, 3), (2, 2), (0, 1), (6, 6)]
    assert sorted(grown([(0, 0), (1, 1)], possible)) == [(0, 0), (1, 1), (2, 2), (3, 3)]


def test_a_table_is_learned_from_training_pairs_alone_and_survives_its_file(tmp_path):
    nouns = {"cat": "chat", "dog": "chien", "hat": "chapeau", "book": "livre"}
    verbs = {"see": "vois", "want": "veux", "sell": "vends"}
    pairs = [(f"I {v} my {n}.", f"Je {verbs[v]} mon {nouns[n]}.") for v, n in product(verbs, nouns)]
    counts, (held_out,) = phrase_table.phrase_pairs(pairs, [("My dog.", "Mon chien.")])
    table = phrase_table.table_of(counts)
    assert table["my dog"] == phrases.Entry(3, {"mon chien": 3})
    assert ("my dog", "mon chien") in held_out and "i see my cat" not in table  # seen once
    (path := tmp_path / "table.gz").write_bytes(phrases.packed(table))
    assert dict(phrases.StoredTable(path)) == table


def test_the_bundled_table_is_small_and_filtered(table):
    assert reranking.TABLE_FILE.stat().st_size <= 2_000_000
    assert max(len(phrase.split()) for phrase in table) == 4
    rows = ((phrase, " ; ".join(entry.translations)) for phrase, entry in table.items())
    assert [row for row in rows if not filters.is_clean(row)] == []
    assert next(iter(table["the water"].translations)) == "l'eau"


@pytest.mark.parametrize("typed", ["A piece of cake", " a  piece of cake. ", "“a piece of cake”"])
def test_a_phrase_is_found_as_people_type_it(typed):
    assert phrases.as_phrase(typed) == "a piece of cake"
    assert phrases.as_phrase(f"just {typed}") == ""


def test_the_mixture_weighs_relative_frequency_against_the_models_score(table, load):
    model, entry = load("en-fr-gru"), table["the bank"]
    first, *_ = reranking.listed(model, table, ["the bank"])["the bank"]
    (log_probs,) = ex.score(model, [("the bank", first.french)])
    by_table = math.log(entry.translations[first.french] / entry.seen)
    assert first.mixture(0.25) == pytest.approx(0.75 * log_probs.sum() + 0.25 * by_table, abs=1e-3)
