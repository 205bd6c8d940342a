"""What a server offers of a user's own model."""

import shutil
from pathlib import Path

import pytest

from explorer_core import tasks
from explorer_core.catalog import loading
from explorer_core.catalog.hub import store
from explorer_core.errors import InputError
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


def test_an_added_folder_is_listed_once_and_takes_no_name_in_use(monkeypatch, tmp_path):
    monkeypatch.setattr(store, "ADDED", [])
    monkeypatch.setattr(hosting, "is_shared", lambda: False)
    folder = shutil.copytree(DATA / "release-1" / "gru", tmp_path / "date-gru")
    assert library.add(f' "{folder}/" ') == library.add(str(folder)) == "own-date-gru"
    assert library.model("own-date-gru").folder == folder and len(store.ADDED) == 1
    for typed, message in [("", "Type a hub id"), (str(tmp_path), "config.json is missing")]:
        with pytest.raises(InputError, match=message):
            library.add(typed)
    assert len(store.ADDED) == 1
    library._offers.clear()
