"""The commands keep a pretrained model's text as it is, and say what a trace would."""

from explorer_core.cli import main
from explorer_core.decoding import generation


def test_a_line_break_in_an_output_keeps_the_lines_aligned(tmp_path, monkeypatch, capsys):
    outputs = [("fig\npear", []), ("a\r\nb\u2028", []), ("c:\\d", [])]
    monkeypatch.setattr(generation, "translate_with_notices", lambda *_: outputs)
    (file := tmp_path / "three.txt").write_text("1 May 2000\n2 May 2000\n3 May 2000\n")
    assert main(["translate", "date-gru", "--file", str(file)]) == 0
    printed, said = capsys.readouterr()
    assert printed.splitlines() == [r"fig\npear", r"a\r\nb\u2028", r"c:\d"]
    assert "Line 2: The output's line breaks" in said and "Line 3" not in said


def test_score_keeps_typed_spacing_and_names_unknown_characters(tiny_folder, capsys):
    assert main(["score", str(tiny_folder("bart")), "a", "a b", "a  b"]) == 0
    assert len({line.split("\t")[3] for line in capsys.readouterr().out.splitlines()[1:]}) == 2
    assert main(["score", "date-gru", "1 May 2000", "2000-05-01", "你000"]) == 0
    assert capsys.readouterr().err.startswith("Candidate 2: The model cannot write “你”")
