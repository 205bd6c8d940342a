"""What a server offers of a user's own model."""

from pathlib import Path

import pytest

from explorer_core import tasks
from explorer_core.catalog import loading
from explorer_core.ui.state import hosting, library

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("release", ["release-1", "release-2"])
def test_stored_rows_are_shown_only_while_nobody_else_can_come(monkeypatch, release):
    monkeypatch.setenv(loading.MODELS_VARIABLE, str(DATA / release))
    library._offers.clear()
    for is_shared in (False, True):
        monkeypatch.setattr(hosting, "is_shared", lambda is_shared=is_shared: is_shared)
        offer = library.available()[0]["transformer"]
        for task in (offer.task, tasks.of(offer.model)):
            graded = task.graded_inputs(offer.model.tokenizer)
            found = task.examples(), task.lines, task.hard_cases, graded
            assert list(map(bool, found)) == [not is_shared] * 4
    library._offers.clear()
