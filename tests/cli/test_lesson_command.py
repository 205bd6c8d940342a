"""``lesson``: every picture is computed, and a fault names its line."""

import pytest

FAULTS = {
    "![netwrok](/?model=date-gru)": "no figure “netwrok”. Try: network",
    "![network](/?model=date-grus)": "The model “date-grus” is not here",
    "![network](/gate?model=date-gru)": "No page “/gate”",
    "![network](/?model=date-gru&txet=1+May)": "no setting “txet”",
    "![network](/?model=date-gru&edit=ablate+layer=0+head=0)": "An edit was dropped",
    "![network](/?model=date-gru&step=soon)": "“step” must be a number",
    "![matrices](/?model=date-gru)": "date-gru has no queries",
    "![heads](/attention?model=date-transformer&head=9.9)": "“head” does not fit",
    "### Q\n- [ ] a\n- [ ] b": "no right option",
}


def test_every_fault_is_named_with_its_line(run, tmp_path):
    steps = (f"## Step {at}\n{fault}\n" for at, fault in enumerate(FAULTS))
    (path := tmp_path / "mine.md").write_text("# T\n" + "".join(steps))
    status, _, errors = run("lesson", path, "--export", tmp_path / "mine.html")
    *problems, summary = errors.splitlines()
    assert (status, summary) == (2, f"seq2seq-explorer: mine.md has {len(FAULTS)} problems.")
    for at, (problem, says) in enumerate(zip(problems, FAULTS.values(), strict=True)):
        assert problem.startswith(f"{path}:{2 * at + 3}: ") and says in problem
    assert not (tmp_path / "mine.html").exists()


@pytest.mark.parametrize("arguments", [["none.md"], ["gates", "--export", "gates.md"]])
def test_a_missing_file_or_an_export_over_a_lesson_is_refused(run, arguments):
    status, out, errors = run("lesson", *arguments)
    assert (status, out) == (2, "") and arguments[-1] in errors
