from explorer_core.text import terms
from explorer_core.text.glossary import ForSource, english_words, gloss
from explorer_core.text.words import changed


def test_a_term_is_found_once_and_never_inside_a_quoted_input():
    sentence = "“my head” has held-out heads, a head and 3 nats ahead."
    pieces = list(terms.split(sentence))
    assert "".join(piece for piece, _ in pieces) == sentence
    found = [(piece, term) for piece, term in pieces if term]
    assert found == [("held-out", "held out"), ("heads", "head"), ("nats", "nat")]


def test_fields_that_changed_in_place_are_the_ones_marked():
    before, after = (["2004", "-", month, "-", day] for month, day in (("03", "07"), ("02", "03")))
    assert changed(before, after) == [False, False, True, False, True]
    assert changed("abcd", "xabc") == [True, False, False, False]


def test_a_grammatical_word_has_no_gloss_that_the_source_lacks():
    words, senses = {"ce": "it", "cet": "this", "soir": "evening", "de": "of"}, {"soir": "tonight"}

    def glossed(source, french):
        listed = ForSource(words, senses, frozenset(english_words(source)))
        return [gloss(listed, word) for word in french.split()]

    assert glossed("It is cold tonight.", "ce soir de") == ["", "tonight", ""]
    assert glossed("It is this evening.", "c' ce soir") == ["it", "this", "evening"]
