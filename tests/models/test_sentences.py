"""The shipped English -> French models, on model-labelled sentences of our own."""

import re

import pytest
import sacrebleu

import explorer_core as ex
from explorer_core.catalog import cards, loading
from explorer_core.tasks.sentences import Sentences
from explorer_core.training.sentences.stages import SENTENCE_TOKENS

MODELS = ["en-fr-gru", "en-fr-attention", "en-fr-transformer"]
PAIRS = [
    ("My sister wants a small cat.", "Ma sœur veut un petit chat."),
    ("We like this old house.", "Nous aimons cette vieille maison."),
    ("He bought a red car yesterday.", "Il a acheté une voiture rouge hier."),
    ("The children are in the kitchen.", "Les enfants sont dans la cuisine."),
    ("I do not know this woman.", "Je ne connais pas cette femme."),
    ("Two dogs are running on the beach.", "Deux chiens courent sur la plage."),
    ("She speaks with my brother.", "Elle parle avec mon frère."),
    ("This water is very cold.", "Cette eau est très froide."),
    ("I think that my father is tired.", "Je pense que mon père est fatigué."),
    ("A man is reading a book in a park.", "Un homme lit un livre dans un parc."),
    ("They live near the hospital.", "Ils vivent près de l'hôpital."),
    ("My mother needs a new hat.", "Ma mère a besoin d'un nouveau chapeau."),
]
ENGLISH, FRENCH = map(list, zip(*PAIRS, strict=True))


def words(text):
    return re.findall(r"\w+", text.lower())


@pytest.mark.parametrize(("name", "least"), list(zip(MODELS, (50, 70, 70), strict=True)))
def test_everyday_sentences_come_out_in_french(load, name, least):
    assert sacrebleu.corpus_bleu(ex.translate(load(name), ENGLISH, 4), [FRENCH]).score > least


@pytest.mark.parametrize("name", MODELS)
def test_careless_typing_gives_the_same_words(load, name):
    typed = [
        "The house is blue.",
        "the house is blue",
        "THE HOUSE IS BLUE.",
        "  The  house is blue. ",
    ]
    assert list(map(words, ex.translate(load(name), typed))) == [words("la maison est bleue")] * 4


@pytest.mark.parametrize("name", MODELS[1:])
def test_a_new_name_and_a_number_are_carried_over(load, name):
    trace = ex.decode(load(name), "My name is Priya and I am 23 years old.")
    assert {"Priya", "23"} <= set(re.findall(r"\w+", trace.text))
    assert trace.notices == ["Never seen in training: “Priya”."]


@pytest.mark.parametrize("name", MODELS[1:])
@pytest.mark.parametrize(
    ("example", "french"),
    [
        ("Priya is 23 years old.", "Priya a 23 ans."),
        ("The girls in my class are happy.", "Les filles de ma classe sont heureuses."),
        ("This cake is unbelievably good.", "Ce gâteau est incroyablement bon."),
    ],
)
def test_the_examples_of_a_name_an_agreement_and_a_long_word_show_them(load, name, example, french):
    assert any(example in examples for examples in Sentences.examples_by_topic.values())
    assert ex.decode(load(name), example).text == french


def test_a_hard_case_passes_its_own_french_but_not_a_broken_clause_around_the_right_word():
    def passes(output):
        return any(re.search(pattern, output) for *_, pattern in Sentences.hard_cases)

    assert all(re.search(pattern, wanted) for _, wanted, pattern in Sentences.hard_cases)
    assert passes("Le chien que le chat poursuivit s'est enfui.")
    assert not passes("Le chien que le chat s'est enfuié.")
    assert not passes("Les clés que mon frère ont perdu étaient vieilles.")


def test_only_the_gru_falls_apart_when_sentences_are_joined(load):
    def joined(texts):
        return [" ".join(texts[at : at + 4]) for at in range(0, len(texts), 4)]

    def kept(model):
        alone, together = joined(ex.translate(model, ENGLISH)), ex.translate(model, joined(ENGLISH))
        return sacrebleu.corpus_bleu(together, [alone]).score

    gru, attention, transformer = (kept(load(name)) for name in MODELS)
    assert gru < 50 and min(attention, transformer) > 70


def test_the_contest_is_fair(load):
    models = list(map(load, MODELS))
    sizes = [model.network.parameter_count() for model in models]
    assert max(sizes) <= 1.25 * min(sizes)
    assert len({model.tokenizer.pieces for model in models}) == 1
    (tokens,) = {cards.read(model, "training")["tokens"] for model in models}
    assert tokens == pytest.approx(SENTENCE_TOKENS, abs=12_000)  # each stage ends on a whole step


def test_the_weights_fit_their_budget():
    files = (loading.ROOT / "pretrained").glob("*/*")
    assert sum(file.stat().st_size for file in files) < 45_000_000
