"""Training on a user's pairs, from the command line to a folder that loads."""

import copy
import gzip
import json
import random
import shutil

import pytest
import torch

import explorer_core as ex
from explorer_core.catalog import cards, loading
from explorer_core.cli import main
from explorer_core.tasks import clauses
from explorer_core.text.lexicon import Lexicon
from explorer_core.training import loop
from explorer_core.training.batches import make_batches, summed_loss
from explorer_core.training.muon import orthogonalize
from explorer_core.training.sentences import augment, corpora


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "reverse.csv"
    path.write_text(
        "source;target\n" + "".join(f"{n};{str(n)[::-1]}\n" for n in range(1000)) + "odd\n"
    )
    return path


def train(pairs, out, *more, arch="gru", steps=6):
    return main(
        [
            "train",
            "--arch",
            arch,
            "--pairs",
            str(pairs),
            "--out",
            str(out),
            "--steps",
            str(steps),
            *more,
        ]
    )


@pytest.fixture(scope="module")
def trained(pairs, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "reverse"
    assert train(pairs, out) == 0
    return out


def test_a_model_learns_a_users_pairs(pairs, tmp_path, capsys):
    assert train(pairs, tmp_path / "m", arch="attention", steps=120) == 0
    assert "Line 1002 is left out" in capsys.readouterr().err
    model = ex.load(tmp_path / "m")
    assert cards.read(model, "metrics")["scores"]["Held-out pairs"]["exact match"]["value"] > 70
    assert ex.decode(model, "123").text == "321"
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_an_interrupted_run_resumes_to_the_same_weights(pairs, trained, tmp_path, monkeypatch):
    update, calls = loop._update, []

    def dies_once(*arguments):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return update(*arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "_update", dies_once)
    assert train(pairs, tmp_path / "m") == 130
    assert not (tmp_path / "m").exists()
    assert train(pairs, tmp_path / "m", "--seed", "1") == 2
    assert train(pairs, tmp_path / "m") == 0
    assert len(calls) == 7
    assert (tmp_path / "m/model.safetensors").read_bytes() == (
        trained / "model.safetensors"
    ).read_bytes()


def test_targets_far_longer_than_their_sources_are_not_cut(tmp_path):
    (tmp_path / "tally.csv").write_text("".join(f"{n},{'i' * n}\n" for n in range(1, 61)))
    assert train(tmp_path / "tally.csv", tmp_path / "m", steps=1) == 0
    model = ex.load(tmp_path / "m")
    model.network.output_bias[model.tokenizer.id_of["i"]] = 100  # so that it never ends
    assert len(ex.decode(model, "60").text) > 60


def test_nothing_is_overwritten_unasked(pairs, trained, tmp_path, capsys):
    out = shutil.copytree(trained, tmp_path / "m")
    assert train(pairs, out) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert train(pairs, out, "--overwrite", arch="transformer", steps=1) == 0
    assert ex.load(out).sites.attention
    assert train(pairs, tmp_path, "--overwrite") == 2
    assert out.exists()


def test_evaluate_writes_a_users_metrics(pairs, trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "m")
    assert main(["evaluate", str(out), "--pairs", str(pairs), "--beam", "1"]) == 0
    scores = json.loads((out / "metrics.json").read_text())["scores"]["reverse.csv"]
    assert scores["exact match"]["count"] == 1000
    assert "tok:13a" in scores["BLEU"]["signature"]


@pytest.mark.parametrize("file", ["config.json", "tokenizer.model", "model.safetensors"])
@pytest.mark.parametrize("damage", ["cut", "empty", "gone"])
def test_a_damaged_folder_names_the_file(trained, tmp_path, file, damage):
    path = shutil.copytree(trained, tmp_path / "m") / file
    path.write_bytes(path.read_bytes()[: 40 * (damage == "cut")])
    if damage == "gone":
        path.unlink()
    with pytest.raises(ex.InputError, match=file):
        ex.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer release"),
        ({"architecture": "GRU"}, "'GRU', not one of .*gru"),
    ],
)
def test_a_config_that_cannot_be_followed_says_why(trained, tmp_path, change, message):
    path = shutil.copytree(trained, tmp_path / "m") / "config.json"
    loading.write_json(path, json.loads(path.read_text()) | change)
    with pytest.raises(ex.InputError, match=message):
        ex.load(tmp_path / "m")


def test_orthogonalize_keeps_the_directions_and_levels_their_sizes():
    matrix = torch.randn(60, 20, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    core = left.T @ orthogonalize(matrix) @ right.T
    assert torch.allclose(core, core.diag().diag(), atol=1e-4)
    assert 0.6 < core.diag().min() <= core.diag().max() < 1.25


def test_the_sampled_softmax_estimates_the_full_one(tiny):
    (batch,) = make_batches([("abc", "fed")], tiny.tokenizer, 100, seed=0)
    torch.manual_seed(0)
    draws = torch.stack([summed_loss(tiny.network, batch, negatives=5) for _ in range(100)])
    assert draws.std() > 0
    assert draws.mean().item() == pytest.approx(summed_loss(tiny.network, batch).item(), rel=0.08)


def test_variations_keep_the_two_sides_in_step():
    rng = random.Random(0)
    renamed = augment.rename(
        ("Mary's kite hit Tomas.", "Le cerf-volant de Marie a touché Tomas."), ["Ada"], rng
    )
    assert renamed == ("Ada's kite hit Tomas.", "Le cerf-volant d'Ada a touché Tomas.")
    english, french = augment.renumber(
        ("Lift 40 crates onto three carts.", "Mets 40 caisses sur trois chariots."), rng
    )
    assert english.split()[1::3] == french.split()[1::3] != ["40", "three"]
    joined = augment.join_runs([(f"a{n} b c d e f g", f"x{n}") for n in range(400)], 0.5, rng)
    assert max(len(x.split()) for x, _ in joined) == 56
    assert all(x.replace(" b c d e f g", "").replace("a", "x") == y for x, y in joined)


def test_a_name_replaces_only_a_personal_subject():
    rng = random.Random(0)
    assert augment.name_the_subject(("She knits.", "Elle tricote."), ["Ada"], rng) == (
        "Ada knits.",
        "Ada tricote.",
    )
    impersonal = ("He needs yarn.", "Il lui faut du fil.")
    assert augment.name_the_subject(impersonal, ["Ada"], rng) == impersonal


def test_the_sentence_recipe_runs_and_is_evaluated(tmp_path):
    english = clauses.sentences(clauses.SHORT) + [f"Tom owns {n} kites." for n in range(2, 400)]
    pairs = [(text, text.upper().replace("TOM", "Tom")) for text in english]
    for folder in ("tatoeba", "multi30k", "hansards"):
        (tmp_path / folder).mkdir()
    (tmp_path / "tatoeba/fra.txt").write_text("".join(f"{x}\t{y}\tnote\n" for x, y in pairs))
    for split in ("train", "val", "test_2016_flickr"):
        for side, language in enumerate(("en", "fr")):
            lines = "\n".join(pair[side] for pair in pairs[:4])
            (tmp_path / f"multi30k/{split}.{language}.gz").write_bytes(
                gzip.compress(lines.encode())
            )
    (tmp_path / "hansards/alignments.tsv").write_text("we sing .\tWE SING .\t1-1 2-2 3p3\n" * 2)
    out, data = str(tmp_path / "m"), ["--data", str(tmp_path)]
    recipe = "train --task en-fr --arch attention --size small --steps 3".split()
    assert main([*recipe, *data, "--out", out]) == 0
    assert main(["evaluate", out, *data]) == 0
    training, metrics = (cards.read(ex.load(out), name) for name in ("training", "metrics"))
    assert [recipe["budget"]["steps"] for recipe in training["recipes"]] == [2, 1]
    assert training["curve"][-1]["tokens"] == training["tokens"]
    assert [point["sentences"] for point in metrics["by_length"]["joined"]] == list(range(1, 9))
    assert metrics["alignment"]["diagonal"] == 0


def test_test_names_are_never_trained_on():
    trained_on, held_out = augment.first_names(Lexicon(["Anna"]))
    assert len(held_out) > 100
    assert not {"Priya", "Anna", *held_out} & set(trained_on)


def test_a_sentence_falls_on_one_side_however_it_is_spelled():
    splits = [corpora.tatoeba_split(f"Kite number {n}.") for n in range(3000)]
    assert splits == [corpora.tatoeba_split(f"KITE, number {n}!") for n in range(3000)]
    assert 15 < splits.count("test") < 50 > splits.count("dev") > 15


@pytest.mark.parametrize("architecture", ["gru", "attention", "transformer"])
def test_mixed_precision_gives_nearly_the_same_gradient(architecture):
    model = loading.load(f"en-fr-{architecture}")
    network = copy.deepcopy(model.network).requires_grad_()
    pairs = [("The cat is asleep.", "Le chien aboie."), ("Good evening", "Bonne nuit, Paul")]
    batches = make_batches(pairs, model.tokenizer, size=100, seed=0)

    def gradient(bfloat16):
        loop._update(network, [], batches, 0.0, 0, bfloat16)
        return torch.cat([weights.grad.flatten() for weights in network.parameters()]).double()

    assert 0 < (gradient(True) - gradient(False)).norm() < 0.1  # of a gradient clipped to 1
