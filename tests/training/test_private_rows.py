"""A user's rows stay in their file: the model's folder has none, and the owner has examples."""

import shutil

import pytest

import explorer_core as ex
from explorer_core import tasks
from explorer_core.catalog import origin
from explorer_core.cli import main

PAIRS = [(f"Patient {n} owes {n * 37} coins", f"Le patient {n} doit {n * 37}") for n in range(80)]


def train(root, name, *more):
    options = ["--arch", "gru", "--steps", "1", "--pairs", root / "rows.csv", "--out", root / name]
    assert main(["train", *map(str, options), "--columns", "a,b", *more]) == 0
    return root / name


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("private")
    (root / "rows.csv").write_text("b,a\n" + "".join(f"{y},{x}\n" for x, y in PAIRS))
    train(root, "models/m")
    return root


@pytest.fixture
def root(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "moved")


def test_no_file_of_a_new_folder_holds_a_row(root, trained):
    folder = root / "models" / "m"
    assert main(["discover", str(folder)]) == 0
    assert (
        main(
            [
                "evaluate",
                str(folder),
                "--pairs",
                str(root / "rows.csv"),
                "--columns",
                "a,b",
                "--beam",
                "1",
            ]
        )
        == 0
    )
    assert {"metrics.json", "findings.json"} <= {path.name for path in folder.iterdir()}
    for path in folder.iterdir():
        content = path.read_bytes().decode(errors="ignore").replace("▁", " ").lower()
        assert not [text for pair in PAIRS for text in pair if text.lower() in content]
        assert str(trained).lower() not in content


def test_the_owner_has_the_samples_that_keep_samples_would_store(root):
    model, kept = ex.load(root / "models" / "m"), train(root, "kept", "--keep-samples")
    assert sorted(model.samples()) == sorted(PAIRS)
    assert len(tasks.of(model).examples()) == 4
    assert sum(point.inputs for point in ex.findings(model).crowding) >= 32
    (root / "rows.csv").unlink()
    assert ex.load(kept).samples() == model.samples()


def test_a_file_may_grow_or_move_beside_the_folder(root):
    with (root / "rows.csv").rename(root / "models" / "rows.csv").open("a") as file:
        file.write("Encore,Again\n")
    assert sorted(ex.load(root / "models" / "m").samples()) == sorted(PAIRS)


@pytest.mark.parametrize("content", [None, "b,a\nAutre,Other\n", "\0"])
def test_without_its_file_a_model_works_and_shows_no_other_rows(root, content):
    (root / "rows.csv").unlink()
    if content:
        (root / "rows.csv").write_text(content)
    model = ex.load(root / "models" / "m")
    assert (model.samples(), tasks.of(model).examples()) == ((), ())
    assert ex.decode(model, "Patient 3").source == "Patient 3"


def test_decoding_does_not_read_the_file(root, monkeypatch):
    monkeypatch.setattr(origin, "read_files", lambda *_: pytest.fail("the file was read"))
    assert ex.decode(ex.load(root / "models" / "m"), "Patient 3").source == "Patient 3"
