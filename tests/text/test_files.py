"""The one reader, on files as spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer_core import InputError
from explorer_core.text.tables import files
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.text.tables.table import Row

PAIRS = [
    ("Hello, world.", "Bonjour ; à tous."),
    ('"No," he said.', "« Non », a-t-il dit."),
    ("007", "été"),
]


def saved(rows, delimiter=",", encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def read(content, name="pairs.csv", want="candidates", columns=()):
    return files.read_table(content, name, want, columns)


def pairs_of(table):
    return [(row.source, row.target) for row in table.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "above", [[], [("Source", "TARGET ")], [("My pairs, 2026", ""), (), ("English", "Français")]]
)
def test_every_way_of_saving_gives_the_same_pairs(encoding, delimiter, above):
    table = read(saved([*above, PAIRS[0], ("", ""), *PAIRS[1:], ()], delimiter, encoding))
    assert (pairs_of(table), table.problems) == (PAIRS, [])


cell = st.text(st.sampled_from('ab é,;"\n'), max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_quoted_cells_round_trip(pairs, delimiter):
    table = read(saved([("source", "target"), *pairs], delimiter))
    assert pairs_of(table) == pairs


def test_unquoted_tsv_keeps_its_quotation_marks_and_drops_a_note_column():
    content = b'"Hi," he said.\tSalut.\tCC-BY\n"Open\tOuvert\tCC-BY\nEnd"\tFin\tCC-BY\n'
    assert pairs_of(read(content, "fra.txt")) == [
        ('"Hi," he said.', "Salut."),
        ('"Open', "Ouvert"),
        ('End"', "Fin"),
    ]


def test_columns_are_found_by_heading_or_chosen():
    content = b"id;Score;Translation;English\n1;-1,5;oui;yes\n"
    assert read(content).rows == [Row(2, "yes", "oui", -1.5)]
    assert pairs_of(read(content, columns=["translation", "english"])) == [("oui", "yes")]
    assert pairs_of(read(content, columns=["3", "1"])) == [("oui", "1")]


def test_an_unknown_header_is_told_from_its_column():
    content = b"Numbers for class\n\nnumber,words\n" + b"".join(
        b"%d,w%d\n" % (n, n) for n in range(12)
    )
    table = read(content)
    assert pairs_of(table) == [(str(n), f"w{n}") for n in range(12)]


def test_a_little_utf_8_is_not_taken_for_another_encoding():
    content = "source,target,score\n1er août 2001,2001-08-01,−1.5\n".encode()
    assert read(content).rows == [Row(2, "1er août 2001", "2001-08-01", -1.5)]


def test_plain_lines_keep_their_commas():
    table = read(b"March 3, 2026\r\n\r\nJuly 4, 1776\r\n", "dates.txt", want="sources")
    assert [(row.line, row.source) for row in table.rows] == [
        (1, "March 3, 2026"),
        (3, "July 4, 1776"),
    ]


def test_unusable_rows_are_reported_by_line_and_the_rest_kept():
    table = read(b'source,target\na,b\nlonely\n,x\n"open,y\nc,d,e\nf,g\n')
    assert pairs_of(table) == [("a", "b"), ("f", "g")]
    assert [problem.split(" is")[0] for problem in table.problems] == [
        "Line 3",
        "Line 4",
        "Line 5",
        "Line 6",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no usable rows"),
        (b"PK\x03\x04rest", "workbook"),
        (bytes(range(256)) * 3, "not text in utf-8"),
        (b"1,yes,oui\n2,no,non\n", "no header"),
    ],
)
def test_an_unusable_file_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_aligned_files(tmp_path):
    paths = tmp_path / "a.en", tmp_path / "a.fr"
    paths[0].write_text("one\n\nthree\n\n")
    paths[1].write_text("un\ndeux\ntrois")
    table = files.read_files(paths, "pairs")
    assert pairs_of(table) == [("one", "un"), ("three", "trois")]
    assert table.problems == ["Line 2 is left out: it has no source."]
    paths[1].write_text("un")
    with pytest.raises(InputError, match=r"has 3 lines.*has 1"):
        files.read_files(paths, "pairs")


def test_formulas_stay_text_in_a_csv():
    rows = [{"text": text, "score": -1.5} for text in ("=1+1", "@SUM(A1)", "plain")]
    assert to_csv(rows) == "text,score\n'=1+1,-1.5\n'@SUM(A1),-1.5\nplain,-1.5\n"


@pytest.mark.parametrize("text", ["-", "+", "=", "@", "--", "-5", "+1.5", "a-b"])
def test_what_no_spreadsheet_runs_is_not_guarded(text):
    assert to_csv([{"token": text}]) == f"token\n{text}\n"


@pytest.mark.parametrize("text", ["-1+2", "-ci", "+A1", " =1", "\t=1", "= 1", "＝1+1", "-(1)"])
def test_what_a_spreadsheet_runs_is_guarded(text):
    assert to_csv([{"token": text}]) == f"token\n'{text}\n"
