"""Traces as files, and figures as numbers."""

import csv
import io
import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

import explorer_core as ex
from explorer_core.cli import main
from explorer_core.figures import heatmaps
from explorer_core.figures.player import packing


def test_a_trace_comes_back_whole(tiny, tmp_path):
    trace = ex.decode(tiny, "a <bed>", beam=2)
    ex.save_trace(trace, tmp_path / "run.JSON")
    reopened = ex.load_trace(tmp_path / "run.JSON")
    for field in fields(trace):
        if not field.name.startswith("_"):
            np.testing.assert_equal(getattr(reopened, field.name), getattr(trace, field.name))
    assert reopened._repr_html_() == trace._repr_html_()
    np.testing.assert_equal(ex.attribute(tiny, reopened), ex.attribute(tiny, trace))


def test_a_stored_version_1_trace_opens():
    trace = ex.load_trace(Path(__file__).parents[1] / "data" / "trace-1.json")
    assert (trace.model, trace.source, trace.cross_attention.shape) == (
        "tiny-attention",
        "ab",
        (1, 1, 2, 3),
    )
    assert trace.encoder_gates["update"].shape == (2, 3, 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "newer release"),
        ({"format_version": "1"}, "format_version is '1', not a number"),
        ({"log_probs": [0.0]}, "log_probs does not match"),
        ({"log_probs": [0, None, 0, 0]}, "not a number"),
        ({"source": None}, "source is not text"),
        ({"contexts": "none"}, "damaged"),
        ({"decoder_gates": []}, "damaged"),
    ],
)
def test_a_damaged_trace_gets_a_message(build, tmp_path, change, message):
    ex.save_trace(ex.decode(build("gru"), "bed", target="fad"), path := tmp_path / "run.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(ex.InputError, match=message):
        ex.load_trace(path)


def test_the_command_saves_a_trace_with_its_edits(tmp_path):
    arguments = [
        "trace",
        "date-transformer",
        "1 May 2000",
        "--edit",
        "ablate layer=1 head=2",
        "--save",
    ]
    assert main([*arguments, str(tmp_path / "run.json")]) == 0
    assert ex.load_trace(tmp_path / "run.json").edits == ["cross-attention L1 H2 off"]
    assert main([*arguments, str(tmp_path / "run.png")]) == 2


def test_a_long_trace_sends_the_player_under_2_mb_and_a_file_every_head(load):
    trace = ex.decode(load("en-fr-transformer"), "the cat " * 250, target="le chat " * 250)
    sent = packing.pack(trace, (1, 2), whole=False)
    assert len(json.dumps(sent)) < 2_000_000
    assert [bool(one) for one in sent["attention"]["maps"]] == [False] * 6 + [True, False, True]
    assert all(packing.pack(trace)["attention"]["maps"])


def test_a_maps_numbers_keep_repeated_labels_apart_and_formulas_inert():
    chart = heatmaps.token_map(
        np.array([[0.25, -0.5]]), ["=1+1"], ["@a", "@a"], ("", ""), (400, 400)
    )
    _, *rows = csv.reader(io.StringIO(chart.csv()))
    assert rows == [["0", "'=1+1", "0", "'@a", "0.25"], ["0", "'=1+1", "1", "'@a", "-0.5"]]


def test_a_notebook_that_drops_the_frame_still_shows_a_line(build):
    trace = ex.decode(build("gru"), "a<b", target="fed")
    page = BeautifulSoup(trace._repr_html_(), "html.parser")
    page.iframe.decompose()
    assert "tiny-gru: a<b → fed" in page.get_text()
