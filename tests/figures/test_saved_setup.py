"""A trace of the first release declares no wiring, and opens with the one that its model had."""

import json
from dataclasses import replace

import pytest

import explorer_core as ex
from explorer_core.trace import UNDECLARED


def test_the_wiring_of_an_older_file_is_recovered(tiny, tmp_path):
    trace = ex.decode(tiny, "a bed")
    ex.save_trace(trace, path := tmp_path / "run.json")
    added = ("wiring", "edit_places", "forced", "first_state")
    content = {
        key: value for key, value in json.loads(path.read_bytes()).items() if key not in added
    }
    path.write_text(json.dumps(content))
    wanted = replace(trace.wiring, colour=UNDECLARED.colour) if trace.wiring.cell else UNDECLARED
    assert ex.load_trace(path).wiring == wanted


def test_edit_places_come_back_and_a_strange_wiring_is_refused(build, tmp_path):
    clamp = ex.ClampGate("encoder", "update", 0, tokens=[1, 2], cell="backward")
    trace = ex.decode(build("attention"), "a bed", edits=[clamp, ex.AblateHead(0, 0)])
    ex.save_trace(trace, path := tmp_path / "run.json")
    assert ex.load_trace(path).edit_places == trace.edit_places
    content = json.loads(path.read_bytes())
    content["wiring"]["colour"] = "red; display: none"
    path.write_text(json.dumps(content))
    with pytest.raises(ex.InputError, match="wiring"):
        ex.load_trace(path)
