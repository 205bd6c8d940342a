"""The programming lab: its checks, and its notebook with solutions and with each mistake."""

import math
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
import torch
from lab_solutions import MISTAKES, SOLUTIONS
from nbclient import NotebookClient

import explorer_core as ex
from explorer_core.course.programming.checking import EXERCISES

ROOT = Path(__file__).parents[2]
NOTEBOOK = ROOT / "notebooks" / "programming_lab.ipynb"


def written(name, *changes):
    """The solution's source, after each (pattern, replacement)."""
    source = SOLUTIONS[name]
    for pattern, replacement in changes:
        source, count = re.subn(pattern, replacement, source)
        assert count
    return source


def check(name, *changes, **options):
    names = {"torch": torch, "F": torch.nn.functional, "math": math}
    exec(written(name, *changes), names)
    return ex.check_exercise(name, names[name], **options)


def test_the_notebook_runs_with_solutions_and_names_each_mistake(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    cells = {cell.id: cell for cell in notebook.cells}
    wrong = {}
    for name, solution in SOLUTIONS.items():
        cells[name].source = solution
        assert set(MISTAKES[name]) == set(EXERCISES[name].mistakes)
        for mistake, change in MISTAKES[name].items():
            source = written(name, change) + cells[f"check-{name}"].source
            wrong[name, mistake] = nbformat.v4.new_code_cell(source)
    notebook.cells += [nbformat.v4.new_code_cell("trace.notices"), *wrong.values()]
    NotebookClient(notebook, timeout=300).execute()

    for name in SOLUTIONS:
        (shown,) = cells[f"check-{name}"].outputs
        assert shown.data["text/plain"].startswith(f"✓ {name} is right.")
        assert "writes “1776-07-04”." in shown.data["text/plain"]
        assert "<iframe" in shown.data["text/html"]
    (shown,) = cells["record"].outputs
    assert shown.data["text/plain"] == "<Trace '4 july 1776' -> '1776-07-04'>"
    assert notebook.cells[len(cells)].outputs[0].data["text/plain"] == "[]"
    for (name, mistake), cell in wrong.items():
        (shown,) = cell.outputs
        text = shown.data["text/plain"]
        assert text.startswith(f"✗ {name}") and "The first value that departs" in text
        assert re.findall(r"^Mistake: (.*?)\. ", text, re.MULTILINE) == [mistake]
        assert "<iframe" not in shown.data["text/html"]


def test_the_students_copy_has_no_solution_and_no_output():
    cells = {cell.id: cell for cell in nbformat.read(NOTEBOOK, as_version=4).cells}
    assert not any(cell.get("outputs") for cell in cells.values())
    for name in EXERCISES:
        assert cells[name].source.rpartition('"""')[2].strip() == "raise NotImplementedError"
        names = {}
        exec(cells[name].source, names)
        report = ex.check_exercise(name, names[name])
        assert (report.passed, report.problem) == (False, "It is not written yet.")


@pytest.mark.parametrize(
    "name", ["gru_step", "additive_attention", "cross_attention", "causal_mask"]
)
def test_right_code_gives_the_models_own_trace(load, name):
    theirs = check(name, text="le 1er mai 2030").trace
    ours = ex.decode(load(EXERCISES[name].model), "le 1er mai 2030")
    assert theirs.text == "2030-05-01"
    for field in ("log_probs", "contexts", "cross_attention", "decoder_attention"):
        if getattr(ours, field) is not None:
            np.testing.assert_allclose(getattr(theirs, field), getattr(ours, field), atol=1e-4)
    for gate, values in ours.decoder_gates.items():
        np.testing.assert_allclose(theirs.decoder_gates[gate], values, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("gru_step", (r"torch.lerp\(h, candidate, z\)", "h.mul_(1 - z).add_(z * candidate)")),
        ("additive_attention", (r"F.softmax\(scores", "F.softmax(scores.double().float() - 7")),
        ("cross_attention", (r"\(weights @ V\)", "F.scaled_dot_product_attention(Q, K, V)")),
        ("causal_mask", ("-math.inf", "-1e9")),
        ("sequence_loss", (r"decoder\(read\)", "decoder(target)[:, :-1].log_softmax(-1)")),
        ("sequence_loss", (r"pad\)\n", "pad).view(1)\n")),
    ],
)
def test_any_right_implementation_passes(name, change):
    with torch.no_grad():
        assert check(name, change).passed


def test_wrong_code_shows_its_own_date_and_leaves_the_model_alone():
    mistakes = MISTAKES["gru_step"]
    report = check("gru_step", mistakes["z the other way round"], mistakes["reset after U"])
    assert list(report.mistakes) == ["z the other way round", "reset after U"]
    assert report.expected == "1776-07-04" != report.written
    assert report.departure.startswith("In the encoder, at token 0, new_h[0, 0] is")
    assert check("gru_step").written == "1776-07-04"


def test_an_unusual_mistake_fails_without_a_name():
    report = check("gru_step", ("torch.tanh", "0.9 * torch.tanh"))
    assert (report.passed, report.mistakes) == (False, {})
    assert "candidate[0, 0]" in report.departure


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("gru_step", ("return r, z, candidate,", "return"), "must return tensors: r, z, candidate"),
        ("gru_step", ("p.W_z", "p.Wz"), "raised AttributeError"),
        ("causal_mask", ("return", "_ ="), "It gave NoneType"),
        ("additive_attention", ("return weights", "return weights[:, None]"), "wrong shape"),
        ("sequence_loss", (r"pad\)\n", "pad).detach()\n"), "no gradient"),
        (
            "sequence_loss",
            (r"decoder\(read\)", "torch.cat([decoder(row[None])[:1] for row in read])"),
            "give it all the rows",
        ),
    ],
)
def test_code_that_cannot_run_gets_a_reason(name, change, problem):
    report = check(name, change)
    assert problem in report.problem and not report.passed


@pytest.mark.parametrize(
    "arguments", [("gru", print), (print, "gru_step"), ("gru_step", 3), ("gru_step", print, 3)]
)
def test_a_wrong_call_gets_a_message(arguments):
    with pytest.raises(ex.InputError):
        ex.check_exercise(*arguments)
