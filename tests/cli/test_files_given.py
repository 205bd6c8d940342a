"""The commands on users' files: outputs line up, and what was read is said."""

import json

import pytest
import sacrebleu

from explorer_core.catalog.hub import store
from explorer_core.cli import common


def test_each_plain_line_has_one_output(run, tmp_path):
    (tmp_path / "d.txt").write_text('"4 July 1776\nDate\n1 May\t2000\n3 March 2026"\n')
    outputs = run("translate", "date-gru", "--file", tmp_path / "d.txt")[1].splitlines()
    assert (len(outputs), outputs[2]) == (4, "2000-05-01")


def test_empty_lines_are_kept_so_that_outputs_line_up(run, tmp_path):
    (tmp_path / "d.txt").write_text("\n4 July 1776\n \n1 May 2000\n\n")
    command = "translate", "date-gru", "--file", tmp_path / "d.txt"
    assert run(*command)[1] == run(*command, "--keep-empty")[1] == "\n1776-07-04\n\n2000-05-01\n\n"
    assert run(*command, "--no-keep-empty")[1] == "1776-07-04\n2000-05-01\n"
    (tmp_path / "d.csv").write_text("sep=;\n4 July 1776;a\n;\n1 May 2000;b\n")
    assert run(*command[:3], tmp_path / "d.csv")[1] == "1776-07-04\n\n2000-05-01\n"


@pytest.mark.parametrize("command", ["score", "sweep"])
def test_two_aligned_files_give_what_their_table_does(run, tmp_path, command):
    sides = ["3 June 1901", "9 May 2750", "1 May 2000"], ["3 July 1901", "8 May 2750", "1 May 2000"]
    for name, lines in zip("abt", [*sides, map("\t".join, zip(*sides, strict=True))], strict=True):
        (tmp_path / name).write_text("\n".join(lines))
    status, out, err = run(command, "date-transformer", "--file", tmp_path / "a", tmp_path / "b")
    assert (status, out) == run(command, "date-transformer", "--file", tmp_path / "t")[:2]
    assert status == 0
    assert {"score": "3 used, 0 left out", "sweep": "2 used, 1 left out"}[command] in err


def test_t5_asks_for_its_task_and_reads_it_before_each_row(run, downloaded, tmp_path):
    downloaded(store.T5)
    path, prefix = tmp_path / "t.tsv", ("--task-prefix", "translate English to French:")
    path.write_text("The house is blue.\tLa maison est bleue.\n")
    for command in ("translate --file", "score --file", "sweep --file", "evaluate --pairs"):
        name, option = command.split()
        status, out, err = run(name, store.T5, option, path)
        assert (status, out) == (2, "")
        assert '--task-prefix with one such as "summarize:"' in err and prefix[1] in err
    assert run("translate", store.T5, "--file", path, *prefix)[1] == "La maison est bleue.\n"
    as_it_is = run("translate", store.T5, "The house is blue.")[1]
    assert run("translate", store.T5, "--file", path, "--task-prefix=")[1] == as_it_is
    _, out, err = run("evaluate", store.T5, "en-fr-gru", "--pairs", path, *prefix)
    assert json.loads(out)[store.T5]["scores"]["t.tsv"]["exact match"]["value"] == 100
    assert err.count("Each input opens with") == 1
    path.write_text(f"{prefix[1]} The house is blue.\n")
    assert run("translate", store.T5, "--file", path)[1] == "La maison est bleue.\n"


def test_a_t5_that_lists_no_prefixes_is_not_asked_for_one(run, tiny_folder, tmp_path):
    (tmp_path / "t.txt").write_text("abc\n")
    assert run("translate", tiny_folder("t5"), "--file", tmp_path / "t.txt")[0] == 0


def test_a_line_gets_the_notices_that_an_argument_would(run, tmp_path):
    text = "03/04/2026 🙂"
    (tmp_path / "d.txt").write_text(f"4 July 1776\n{text}\n", "utf-8")
    wanted = run("translate", "date-gru", text)[2].splitlines()
    found = run("translate", "date-gru", "--file", tmp_path / "d.txt")[2].splitlines()
    assert wanted
    assert [line for line in found if line.startswith("Line")] == [f"Line 2: {n}" for n in wanted]


def test_a_large_file_is_announced_before_it_is_read(run, tmp_path, monkeypatch):
    monkeypatch.setattr(common, "LARGE_FILE_BYTES", 5)
    (tmp_path / "d.tsv").write_bytes(b"\0" * 10)
    err = run("train", "--arch", "gru", "--pairs", tmp_path / "d.tsv", "--out", tmp_path / "m")[2]
    assert err.startswith("Reading d.tsv")


def test_several_references_for_a_source_are_one_test(run, tmp_path):
    path = tmp_path / "t.tsv"
    rows = ["4 July 1776\t1776/07/04", "1 May 2000\t2000-05-01", "4 July 1776\t1776-07-04"]
    path.write_text("\n".join([*rows, *["2 May 2000\t2000-05-03"] * 2]))
    _, out, err = run("evaluate", "date-gru", "--pairs", path)
    scores = json.loads(out)["date-gru"]["scores"]["t.tsv"]
    assert (scores["exact match"]["value"], scores["exact match"]["count"]) == (50, 4)
    outputs = ["1776-07-04", "2000-05-01", "2000-05-02", "2000-05-02"]
    streams = [["1776/07/04", "2000-05-01", *["2000-05-03"] * 2], ["1776-07-04", *[None] * 3]]
    for name, oracle in (("BLEU", sacrebleu.corpus_bleu), ("chrF", sacrebleu.corpus_chrf)):
        assert scores[name]["value"] == pytest.approx(oracle(outputs, streams).score, abs=0.01)
    assert "several references" in err


def test_an_earlier_model_is_scored_in_the_spelling_that_it_learned(run, tmp_path):
    (tmp_path / "t.tsv").write_text("4 July 1776\t1776‑07‑04\n", "utf-8")
    scores = json.loads(run("evaluate", "date-gru", "--pairs", tmp_path / "t.tsv")[1])
    assert scores["date-gru"]["scores"]["t.tsv"]["exact match"]["value"] == 100
