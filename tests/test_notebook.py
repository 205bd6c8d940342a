"""The shipped study runs from start to end, and finds what its text leads one to expect."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

from explorer_core.catalog.hub import store

ROOT = Path(__file__).parents[1]
CHECKS = """
assert links.error_rates[links.head] < 10
assert accuracy > 0.8
assert "chevaux" in steered[0]
assert "bagnole" in comparison.trace.text and "voiture" in comparison.other_trace.text
"""


def test_the_study_runs_and_draws_its_figures(downloaded, monkeypatch):
    downloaded(store.T5)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(ROOT / "notebooks" / "study.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("<iframe" in one.get("data", {}).get("text/html", "") for one in outputs) == 6
