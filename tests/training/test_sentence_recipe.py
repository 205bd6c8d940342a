"""The English to French recipe, on small corpora that are written here."""

import gzip
import json
import random
from dataclasses import replace
from itertools import islice, product

import pytest
import torch

import explorer_core as ex
from explorer_core import tasks
from explorer_core.catalog import cards
from explorer_core.cli import main
from explorer_core.course import pages, shelf
from explorer_core.text.glossary import ForSource, english_words, gloss
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.tokenizer import UNKNOWN
from explorer_core.training import run
from explorer_core.training.recipe import Budget
from explorer_core.training.sentences import (
    dictionary,
    filters,
    glosses,
    packages,
    sources,
    stages,
    teacher,
)
from explorer_core.training.sentences.glosses import derive_glossary
from explorer_core.training.sentences.mixture import Mixture
from explorer_core.training.tasks import generated_data, generated_recipe, learn_tokenizer
from explorer_core.training.warm_start import carry_over

NOUNS = {"cat": "chat", "dog": "chien", "boat": "bateau", "book": "livre"}
VERBS = {"see": "vois", "want": "veux", "draw": "dessine", "sell": "vends", "keep": "garde"}
OWNERS = {"my": "mon", "your": "ton", "our": "notre", "their": "leur", "a": "un", "the": "le"}
PAIRS = [
    (f"I {verb} {owner} {noun}.", f"Je {VERBS[verb]} {OWNERS[owner]} {NOUNS[noun]}.")
    for verb, owner, noun in product(VERBS, OWNERS, NOUNS)
]
TAGGED = [[*pair, "n", "m"] for pair in (NOUNS | {"volcano": "volcan"}).items()]
UNWANTED = [
    ("THE HOUSE IS BLUE", "La maison est bleue."),
    ("Look. My roommate ate my pizza!", "Regarde. Mon coloc a mangé ma pizza !"),
    ("This kettle is shit.", "Cette bouilloire est nulle."),
    ("This kettle is bad.", "Cette bouilloire est merdique."),
    ("The gate squeaks at dawn.", "Le portail grince à l'aube."),  # the dev set has it
]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")

    def write(name, rows):
        (path := folder / name).parent.mkdir(exist_ok=True)
        content = "".join("\t".join(row) + "\n" for row in rows).encode()
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)

    write("tatoeba/fra.txt", PAIRS)
    for part, (side, language) in product(
        ("train", "val", "test_2016_flickr"), enumerate(("en", "fr"))
    ):
        write(f"multi30k/{part}.{language}.gz", [[(f"A {part} van.", f"Un {part} van.")[side]]])
    write("typed/dev.tsv", UNWANTED[-1:])
    write("sentences/diabla.tsv.gz", [*UNWANTED, ("my kettle sings", "ma bouilloire chante")])
    write("words/wiktionary-en.tsv.gz", TAGGED)
    return folder


@pytest.fixture
def few_written(monkeypatch):
    rows = sources.written_rows()[::100]
    monkeypatch.setattr(sources, "written_rows", lambda: rows)


def test_shown_tested_and_obscene_sentences_stay_out(corpora, few_written, tmp_path):
    mixture = Mixture(corpora, 0, tmp_path)
    text = " ".join(x for seed in range(3) for x, _ in mixture.draw(seed, 0.5)).lower()
    assert ("my kettle sings", "Ma bouilloire chante") in mixture.pairs
    assert "volcano" in text
    assert not [x for x, _ in UNWANTED if x.lower().rstrip(".!") in text]


def test_every_example_hard_case_and_lesson_input_counts_as_shown():
    task, shown = tasks.BUNDLED["en-fr"], filters.shown_sentences()
    texts = [text for examples in task.examples_by_topic.values() for text in examples]
    texts += [*task.lines, *(case.source for case in task.hard_cases)]
    links = [one.link for lesson in shelf.offered()[0] for one in pages.pictures(lesson)]
    in_lessons = [link["text"][0] for link in links if "en-fr" in link["model"][0]]
    assert "My uncle wants a black hat." in in_lessons
    texts += in_lessons
    assert len(texts) > 20 and all(filters.holds_any(text, shown) for text in texts)


def test_the_written_pairs_are_pairs():
    rows = sources.written_rows()
    assert len(rows) > 2000 and all(len(row) == 2 and all(row) for row in rows)


def test_the_literary_past_is_told_from_other_tenses():
    literary = filters.LiteraryPast(["manger", "commencer", "camérer"], ["caméra"])
    assert all(map(literary, ["Il mangea.", "Je commençai.", "Ce fut long.", "Ils dansèrent."]))
    assert not any(map(literary, ["Il a mangé.", "Il mangera.", "Ma caméra.", "Il dit oui."]))


def test_a_rare_word_takes_the_place_of_a_common_one_in_both_numbers():
    plurals = [
        (f"They {verb} two {x}s.", f"Deux {y}s.") for verb in VERBS for x, y in NOUNS.items()
    ]
    forms = dictionary.forms(dictionary.best_translations([TAGGED]), TAGGED)
    swapped = list(dictionary.Swapper(forms, PAIRS + 5 * plurals).draw(random.Random(0)))
    assert {(x.split()[-1], y.split()[-1]) for x, y in swapped} == {
        ("volcano.", "volcan."),
        ("volcanoes.", "volcans."),
    }


def test_the_teacher_gets_new_words_first_and_translates_each_once(monkeypatch, tmp_path):
    english = ["i see the cat", "do you see the tractor", "we saw Star Wars Nine", "a qzxv is here"]
    ranked = list(islice(teacher.most_instructive(english, ["I see the cat. Do you?"] * 999), 3))
    assert ranked == ["Do you see the tractor?", "I see the cat."]
    asked = []

    def translate(texts, name, _):
        asked.extend((text, name) for text in texts)
        yield [(text, text.upper(), -2.0 if "cat" in text else -0.1) for text in texts]

    monkeypatch.setattr(teacher, "_translate", translate)
    monkeypatch.setattr(teacher, "HARDEST", 1)
    teacher.translations(ranked[:1], tmp_path)
    assert teacher.translations(ranked, tmp_path) == [(ranked[0], ranked[0].upper())]
    assert asked == [(ranked[0], teacher.TEACHER), (ranked[1], teacher.QUICK_TEACHER)]


def test_a_teacher_leaves_every_core_to_the_work_that_follows(downloaded, monkeypatch, tmp_path):
    downloaded(teacher.QUICK_TEACHER)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    torch.set_num_threads(2)
    try:
        taught = teacher._by(teacher.QUICK_TEACHER, ["The house is blue."], tmp_path)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)
    assert taught == [("The house is blue.", "La maison est bleue.")]


def test_the_glossary_finds_each_word_s_translation():
    glossary = derive_glossary(PAIRS, Lexicon(["I"]))["words"]
    wanted = {french: english for english, french in (NOUNS | VERBS | OWNERS).items()}
    assert glossary == wanted | {"je": "I"}
    assert (gloss(glossary, " Chat"), gloss(glossary, "d'chien"), gloss(glossary, "42")) == (
        "cat",
        "? dog",
        "",
    )


def test_a_word_gets_its_other_sense_only_where_the_source_has_that(monkeypatch):
    monkeypatch.setattr(glosses, "_COMMONEST", 2)
    pairs = [(f"{x} bed.", f"{y} lit.") for x, y in OWNERS.items()] * 4
    pairs += [(f"The {x} reads.", f"Le {y} lit.") for x, y in list(NOUNS.items())[:3]]
    stored = derive_glossary(PAIRS + pairs, Lexicon(["I"]))

    def sense(source):
        words = frozenset(english_words(source))
        return gloss(ForSource(stored["words"], stored["senses"], words), "lit")

    found = map(sense, ["She reads.", "She sleeps.", "She reads in bed."])
    assert list(found) == ["reads", "bed", "bed"]


def test_elided_and_contracted_words_are_glossed_as_their_full_forms():
    pairs = [
        (f"{who} {x}.", f"{qui} {y}.")
        for who, qui in [("I've", "J'ai"), ("I have", "J'ai"), ("It's", "C'est"), ("Eat", "Mange")]
        for x, y in NOUNS.items()
    ]
    glossary = derive_glossary(2 * PAIRS + pairs, Lexicon(["I"]))["words"]
    assert [gloss(glossary, french) for french in ("j'ai", "C'est")] == ["I have", "it is"]
    words = {"si": "if", "se": "", "il": "he", "a": "has", "à": "to", "le": "the", "aide": "help"}
    words |= {"après-midi": "afternoon", "moi": "me"}
    found = [gloss(words, one) for one in "s'il s'aide a-t-il au l'après-midi aide-moi se".split()]
    assert found == ["if he", "help", "has he", "to the", "the afternoon", "help me", ""]


def test_a_new_piece_starts_between_the_old_pieces_that_spell_it(build):
    start = build("gru")
    tokenizer = learn_tokenizer([("abc abc abc", "abc z")], "piece", "keep", 40)
    network = type(start.network)(type(start.network.sizes)(len(tokenizer), 8, 12))
    carry_over(start, network, tokenizer)
    old, new = start.network.embedding.weight, network.embedding.weight
    letters = [start.tokenizer.id_of[letter] for letter in " abc"]
    torch.testing.assert_close(new[tokenizer.id_of["a"]], old[letters[1]].half().float())
    torch.testing.assert_close(new[tokenizer.id_of[" abc"]], old[letters].half().float().mean(0))
    torch.testing.assert_close(network.V.weight, start.network.V.weight.half().float())


def test_the_command_goes_from_corpora_to_weights_and_carries_on(corpora, few_written, tmp_path):
    command = ["train", "--task", "en-fr", "--data", str(corpora), "--arch", "gru", "--steps", "2"]
    first, second = tmp_path / "first", tmp_path / "second"
    assert main([*command, "--size", "small", "--out", str(first)]) == 0
    assert main([*command, "--start", str(first), "--out", str(second)]) == 0
    model = ex.load(second)
    training = cards.read(model, "training")
    assert (
        training["earlier"][0]["tokens"]
        == json.loads((first / "training.json").read_text())["tokens"]
    )
    assert "DiaBLa" in training["terms"] and "XNLI" not in training["terms"]
    assert cards.read(model, "glossary")["words"]["bateau"] == "boat"
    assert UNKNOWN not in model.tokenizer.source("José and María saw Łódź").ids
    assert main([*command, "--start", "date-attention", "--out", str(tmp_path / "third")]) != 0


def test_a_full_vocabulary_is_kept_and_a_smaller_one_grows(
    corpora, few_written, tmp_path, monkeypatch
):
    start = learn_tokenizer([("abc abc abc", "abc z")], "piece", "keep", 40)
    recipe = replace(stages.sentence_recipe("gru"), budget=Budget(tokens=100))

    def tokenizer():
        return stages.sentence_stages(corpora, recipe, tmp_path, start)[0][0].tokenizer

    assert len(tokenizer()) > len(start)
    monkeypatch.setattr(stages, "PIECES", len(start))
    assert tokenizer().labels == start.labels


def test_the_finished_weights_are_a_mean_with_the_start_s(tmp_path):
    data = generated_data(tasks.BUNDLED["dates"])
    recipe = replace(generated_recipe("gru"), budget=Budget(steps=2), warmup_steps=1)
    pairs = data.dev[:40]
    start, found = ex.load("date-gru"), {}
    for share in (0.0, 0.25):
        stage = replace(data, start_share=share, draw=lambda _: pairs, dev=[]), recipe
        run.train([stage], tmp_path / str(share), "train", start=start)
        found[share] = ex.load(tmp_path / str(share)).network.V.weight
    assert (found[0.0] - start.network.V.weight).abs().mean() > 2e-4
    wanted = 0.75 * found[0.0] + 0.25 * start.network.V.weight
    assert (found[0.25] - wanted).abs().mean() < 4e-5


def test_a_missing_package_is_named_with_its_remedy():
    with pytest.raises(ex.InputError, match=r"needs no_such_package\..*install no_such_package"):
        packages.require("json", "no_such_package")
