import csv
import io
import json

import pytest

import explorer_core as ex
from explorer_core.catalog.hub.store import MEGABYTES
from explorer_core.catalog.loading import BUNDLED


def test_models_lists_the_bundled_ones_past_a_damaged_one(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQ2SEQ_EXPLORER_MODELS", "")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "config.json").write_text("{")
    status, out, err = run("models", "--models", tmp_path)
    assert (status, [line.split()[0] for line in out.splitlines()]) == (0, [*BUNDLED, *MEGABYTES])
    assert "config.json is damaged" in err


def test_translate_puts_results_on_stdout_and_notices_on_stderr(run):
    status, out, err = run("translate", "date-gru", "--beam", 2, "03/04/2026")
    assert (status, out) == (0, "2026-04-03\n")
    assert "two ways" in err


def test_translate_a_file(run, tmp_path):
    (tmp_path / "d.txt").write_text("March 3, 2026\n14 juillet 1789\n", "utf-16")
    status, out, err = run("translate", "date-gru", "--file", tmp_path / "d.txt")
    assert (status, out) == (0, "2026-03-03\n1789-07-14\n")
    assert err.startswith("Read d.txt as plain lines, in utf-16")
    (tmp_path / "d.txt").write_text("March 3, 2026\n" + "1" * 600)
    status, out, err = run("translate", "date-gru", "--file", tmp_path / "d.txt")
    assert (status, out) == (2, "")
    assert "Line 2" in err


def test_trace_as_json(run, load):
    found = json.loads(run("trace", "date-attention", "4 July 1776", "--json")[1])
    trace = ex.decode(load("date-attention"), "4 July 1776")
    assert found["cross_attention"] == trace.cross_attention.tolist()
    assert (found["format_version"], found["text"]) == (1, "1776-07-04")


def test_trace_shows_an_edit_beside_the_untouched_run(run):
    out = run("trace", "date-gru", "4 July 1776", "--edit", "blend other='1 May 2000'")[1]
    assert out.startswith("2000-05-01\n")
    assert "Untouched: 1776-07-04" in out


def test_trace_reports_heads_and_attribution(run, load):
    out = run("trace", "date-transformer", "4 July 1776", "--heads", "--attribution")[1]
    model = load("date-transformer")
    drops = ex.attribute(model, ex.decode(model, "4 July 1776"))["leave_one_out"][9]
    assert f"(token {abs(drops).argmax()}, {drops.max():.2f})" in out.splitlines()[2 + 9]
    assert out.splitlines()[-1].startswith("L1 H3")


def test_score_ranks_and_reranks(run, tmp_path):
    path = tmp_path / "c.csv"
    path.write_text(
        "source;candidate;score\n4 July 1776;1776-07-05;0\n4 July 1776;1776-07-04;-2,5\n"
    )

    def order(weight):
        out = run("score", "date-gru", "--file", path, "--weight", weight)[1]
        return [row["target"] for row in csv.DictReader(io.StringIO(out), delimiter="\t")]

    assert order(0) == ["1776-07-04", "1776-07-05"] == order(1)[::-1]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["translate", "nobody", "x"],
        ["translate", "date-gru", " "],
        ["translate", "date-gru", "x", "--beam", "99"],
        ["translate", "date-gru", "--file", "absent.txt"],
        ["trace", "date-transformer", "x", "--edit", "ablate layer=0 head=9"],
        ["score", "date-gru", "x"],
        ["evaluate", "en-fr-gru"],
        ["evaluate", "en-fr-gru", "--data", "absent"],
        ["train", "--arch", "gru", "--out", "x"],
        ["train", "--arch", "gru", "--out", "x", "--task", "dates", "--device", "abacus"],
        ["app", "--models", "absent"],
    ],
)
def test_bad_input_gets_one_line(run, arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
