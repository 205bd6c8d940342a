"""The date generator, the reader that marks outputs, and the shipped date models."""

import re
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import explorer_core as ex
from explorer_core.catalog import cards
from explorer_core.text.dates import generator
from explorer_core.text.dates.reading import read_date
from explorer_core.text.normalize import normalize
from explorer_core.training import alignment

MODELS = ["date-gru", "date-attention", "date-transformer"]
ROWS = (Path(__file__).parents[1] / "data" / "dates.tsv").read_text("utf-8").splitlines()
MUST_WORK = [tuple(row.split("\t")) for row in ROWS]


def test_the_generator_is_seeded_and_its_splits_share_no_day():
    train, test = generator.generate(20_000, "train"), generator.generate(3000, "test")
    assert generator.generate(50, "train") == train[:50]
    assert not {one.day for one in train} & {one.day for one in test}
    years = [one.day.year for one in train]
    assert (min(years), max(years)) == (1000, 2999)


def test_the_reader_agrees_with_the_generator_on_the_day_and_its_spans():
    for one in generator.generate(5000, "dev"):
        reading = read_date(one.text)
        assert (reading.day, reading.spans) == (one.day, one.spans), one.text


@pytest.mark.parametrize(("text", "iso"), MUST_WORK)
def test_clear_dates_are_marked(text, iso):
    reading = read_date(normalize(text))
    assert (reading.verdict(iso), reading.verdict("1111-11-11"), reading.notice) == (
        True,
        False,
        "",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026", "two ways.*day first"),
        ("31 February 2026", "does not exist"),
        ("29 February 1900", "does not exist"),
        ("2026-25-12", "no month 25"),
        ("3 March 26", "two digits"),
        ("March 2026", "no day"),
        ("3 March", "no year"),
        ("next Tuesday", "relative"),
        ("The house is blue.", "not a date"),
        ("We left on 3 March 2026", "“We” is not part of a date"),
        ("4 July 3010", "years 1000 to 2999"),
        ("3 March 2026 to 4 March 2026", "not part of a date"),
        ("1 2 3 2026", "more here"),
    ],
)
def test_unclear_dates_get_the_cause_and_no_mark(load, text, cause):
    trace = ex.decode(load("date-transformer"), text)
    assert read_date(text).verdict(trace.text) is None
    assert re.search(cause, trace.notices[0])


def test_a_wrong_weekday_is_named():
    reading = read_date("Monday 25 December 2026")
    assert reading.day == date(2026, 12, 25)
    assert "is a Friday" in reading.notice


@pytest.mark.parametrize("name", MODELS)
def test_inputs_that_must_work(load, name):
    more = [("03/04/2026", "2026-04-03"), ("Monday 25 December 2026", "2026-12-25")]
    texts, expected = zip(*MUST_WORK, *more, strict=True)
    assert ex.translate(load(name), texts) == list(expected)


@pytest.mark.parametrize(("name", "least"), list(zip(MODELS, (99.0, 99.5, 99.5), strict=True)))
def test_shipped_weights_reach_their_accuracy_and_their_stored_figure(load, name, least):
    stored = cards.read(load(name), "metrics")["scores"]["Dates test"]["exact match"]
    written = generator.generate(stored["count"], "test")
    outputs = ex.translate(load(name), [one.text for one in written])
    accuracy = 100 * np.mean(
        [output == one.iso for output, one in zip(outputs, written, strict=True)]
    )
    assert accuracy >= least
    assert accuracy == pytest.approx(stored["value"], abs=0.05)


@pytest.mark.parametrize("name", MODELS[1:])
def test_the_opening_head_moves_from_year_to_month_to_day(load, name):
    trace = ex.decode(load(name), "25 December 2026")
    peaks = trace.cross_attention[cards.best_head(load(name))].argmax(axis=-1)
    # Row 5 is the step that produced the month's "1", not the one that read it.
    assert trace.output_tokens[5] == "1"
    year, month, day = (np.median(peaks[steps]) for steps in ([0, 1, 2, 3], [5, 6], [8, 9]))
    assert day < 3 <= month < 12 <= year


def test_field_hits_count_peaks_inside_the_span(load):
    model = load("date-transformer")
    written = generator.WrittenDate(
        "25 May 2026", date(2026, 5, 25), {"day": (0, 2), "month": (3, 6), "year": (7, 11)}
    )
    weights = ex.decode(model, written.text).cross_attention
    expected = [
        [50 * sum(head[step].argmax() in (3, 4, 5) for step in (5, 6)) for head in layer]
        for layer in weights
    ]
    assert alignment.field_hits(model, [written])["month"].tolist() == expected
