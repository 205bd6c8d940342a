"""The commands on users' files: outputs line up, and what was read is said."""

import json

import pytest
import sacrebleu

from explorer_core.cli import common


def test_each_plain_line_has_one_output(run, tmp_path):
    (tmp_path / "d.txt").write_text('"4 July 1776\nDate\n1 May\t2000\n3 March 2026"\n')
    outputs = run("translate", "date-gru", "--file", tmp_path / "d.txt")[1].splitlines()
    assert (len(outputs), outputs[2]) == (4, "2000-05-01")


def test_empty_lines_are_said_to_be_skipped_or_are_kept(run, tmp_path):
    (tmp_path / "d.txt").write_text("\n4 July 1776\n \n1 May 2000\n\n")
    command = "translate", "date-gru", "--file", tmp_path / "d.txt"
    _, out, err = run(*command)
    assert out == "1776-07-04\n2000-05-01\n"
    assert "--keep-empty" in err
    assert run(*command, "--keep-empty")[1] == "\n1776-07-04\n\n2000-05-01\n\n"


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
