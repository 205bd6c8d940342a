"""Marking what a course site exports."""

import csv
import io
import os
import subprocess
import sys
import zipfile

import pytest

from explorer_core.cli import mark
from explorer_core.course.homework.marking import HandIn, exercise_for

STRAYS = ["Thumbs.db", "a/.DS_Store", "__MACOSX/a/._h.json", "a/Desktop.ini", "~$x.docx", ".git/x"]


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def as_excel_reads(content):
    encoding = "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else "cp1252"
    return list(csv.DictReader(io.StringIO(content.decode(encoding))))


def test_a_zip_is_marked_as_its_folder_is(run, load, tmp_path):
    solution = exercise_for("Zoë", "steer", load).solution
    files = dict.fromkeys(STRAYS, "x") | {
        "Zoë_17_assignsubmission_file/": "",
        "Zoë_17_assignsubmission_file/h.json": HandIn("Zoë", {"steer": solution}).to_json(),
        "renee_LATE_4_99_h.json": HandIn("Renée", {}).to_json(),
        "zz.json": b" " * 50_000_000,
    }
    path = zipped(tmp_path / "export.zip", files)
    status, out, err = run("mark", path)
    rows = as_excel_reads(out.encode())
    assert [(row["student"], row["total"]) for row in rows] == [
        ("Zoë", "1"),
        ("Renée", "0"),
        ("", ""),
    ]
    assert status == 0 and "over 50 kB" in rows[2]["problem"] and "0/3" in err
    assert list(tmp_path.iterdir()) == [path]
    zipfile.ZipFile(path).extractall(folder := tmp_path / "unzipped")
    for _ in range(2):  # the second time, the marks lie among the files
        run("mark", folder, "--out", folder / "marks.csv")
        assert as_excel_reads((folder / "marks.csv").read_bytes()) == rows


def test_an_answer_for_earlier_sentence_models_is_never_marked_wrong(run, load, tmp_path):
    exercise = exercise_for("Ann", "bottleneck", load)
    right, wrong = {"bottleneck": exercise.solution}, {"bottleneck": (exercise.text,)}
    cases = [(right, 1), (wrong, 1), (wrong, 2), ({"month": ("0",)}, 1), (right, 3)]
    for number, (answers, models) in enumerate(cases):
        handed_in = HandIn("Ann", answers, sentence_models=models)
        (tmp_path / f"{number}.json").write_text(handed_in.to_json())
    rows = as_excel_reads(run("mark", tmp_path)[1].encode())
    found = [(row["month"], row["bottleneck"], row["total"]) for row in rows]
    assert found == [("0", "1", "1"), ("0", "", ""), ("0", "0", "0"), ("0", "0", "0"), ("", "", "")]
    assert ["earlier sentence models" in row["problem"] for row in rows] == [0, 1, 0, 0, 0]
    assert "4 files have" in rows[1]["problem"] and "Upgrade" in rows[4]["problem"]


def test_accents_survive_a_redirect_under_a_windows_code_page(tmp_path):
    path = zipped(tmp_path / "a.zip", {"h.json": HandIn("Zoë Łuk", {}).to_json()})
    command = [sys.executable, "-m", "explorer_core", "mark", path]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert as_excel_reads(out)[0]["student"] == "Zoë Łuk"


def test_one_bad_member_costs_one_row(run, tmp_path):
    files = {f"{name}.json": HandIn(name, {}).to_json() for name in ("Ann", "Bob")}
    path = zipped(tmp_path / "a.zip", files, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b'"Bob"', b'"Rob"'))
    rows = as_excel_reads(run("mark", path)[1].encode())
    assert [row["problem"] for row in rows] == ["", "It is damaged in the zip."]
    assert "unusual way" in run("mark", zipped(path, files, zipfile.ZIP_BZIP2))[1]


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_FILES", "1 files"), ("MOST_ZIP_BYTES", "MB")]
)
def test_a_zip_past_a_limit_is_refused(run, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(mark, limit, 1)
    status, _, err = run("mark", zipped(tmp_path / "a.zip", {"a": "", "b": ""}))
    assert status == 2 and "over the limit" in err and message in err


def test_a_zip_that_is_cut_short_is_named(run, tmp_path):
    path = zipped(tmp_path / "a.zip", {"a": ""})
    path.write_bytes(path.read_bytes()[:-30])
    assert "nor a whole zip" in run("mark", path)[2]
