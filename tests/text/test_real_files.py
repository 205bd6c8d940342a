"""Files as corpora come: each is read rightly and says how, or gets a question or a refusal."""

import gzip
import io
import json
from datetime import date

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer_core import InputError
from explorer_core.limits import FileLimits
from explorer_core.text.tables import files
from explorer_core.text.tables.sheets import open_sheet

PAIRS = [
    ("The lamp is off.", "La lampe est basse."),
    ("My kite is torn.", "Mon cerf-volant est déchiré."),
    ("We row at dawn.", "Nous ramons à l'aube."),
    ("She mends nets.", "Elle répare des filets."),
    ("Snow hides the path.", "La neige cache le sentier."),
]


def table_of(header, row, separator=","):
    """``row`` is a template of the row's number n, its English x and its French y."""
    rows = [row.format(n=n, x=x, y=y) for n, (x, y) in enumerate(PAIRS)]
    return "".join(f"{line}\n" for line in [header, *rows] if line).replace(",", separator)


def read(content, name="pairs.csv", want="pairs", **options):
    content = content.encode() if isinstance(content, str) else content
    return files.read_table(content, name, want, **options)


def pairs_of(table):
    return [(row.source, row.target) for row in table.rows]


def account(table):
    return " ".join(table.account("name another"))


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Sheet {number + 1}", number)
        for row in rows:
            sheet.append(row)
    book.remove(book["Sheet"])
    book.save(content)
    return content.getvalue()


def parquet(rows):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content)
    return content.getvalue()


@pytest.mark.parametrize(
    "lines",
    [
        ['"The lamp is off.', "We row at dawn.", 'She mends nets."', "Snow hides the path."],
        ["Hello", "French", "Good night"],
        ["text", "Date", "Good night"],
        ["English, French", "are two languages", "that we teach"],
        ["We row\tat dawn.", "She mends nets."],
        ["We row\tat dawn."],
        ['"Quoted"', "a;b", "c;d", "sep=;"],
    ],
)
def test_plain_lines_are_lines(lines):
    table = read("\n".join(lines), "lines.txt", "sources")
    assert [row.source for row in table.rows] == lines
    assert "plain lines" in account(table)


@given(st.lists(st.text('ab ",;|\x0b\x0c\x85\u2028', max_size=8).map("x{}".format), min_size=1))
def test_each_plain_line_is_one_row(lines):
    table = read("\r\n".join(lines), "lines.txt", "sources")
    assert [(row.line, row.source) for row in table.rows] == [*enumerate(lines, 1)]


@pytest.mark.parametrize("content", [table_of("", "{x},{y}", "\t"), table_of("src,tgt", "{x},{y}")])
def test_a_table_is_still_one_on_standard_input(content):
    table = read(content, "standard input", "sources")
    assert [row.source for row in table.rows] == [x for x, _ in PAIRS]
    assert "Not used: column 2" in account(table)


def test_a_stray_carriage_return_shifts_nothing(tmp_path):
    paths = tmp_path / "a.en", tmp_path / "a.fr"
    for path, side, word in zip(paths, zip(*PAIRS, strict=True), ("kite", "neige"), strict=True):
        path.write_bytes("\n".join(side).replace(f"{word} ", f"{word}\r").encode())
    table = files.read_files(paths, "pairs")
    assert pairs_of(table) == PAIRS
    assert "(a.en, line 2)" in account(table)
    assert pairs_of(read(table_of("", "{x},{y}").replace("\n", "\r"))) == PAIRS


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("source,english_sentence,french_sentence", "blog,{x},{y}"),
        ("Date,English,French", "2026-01-1{n},{x},{y}"),
        ("id,source,hypothesis,reference", "{n},{x},Autre chose.,{y}"),
        ("source,translation,reference", "{x},Autre chose.,{y}"),
        ("Original,Translation", "{x},{y}"),
        ("Sentence,Meaning", "{x},{y}"),
        ("English words/sentences,French words/sentences", "{x},{y}"),
        ("en,it", "{x},{y}"),
        ("donor,receiver", "{x},{y}"),
        ("Receiver,Donor", "{y},{x}"),
        ("id,before,after", "{n},{x},{y}"),
        ("en_GB,fr-CA", "{x},{y}"),
        (",eng,fra", "{n},{x},{y}"),
        ("Target text (required),Source text", "{y},{x}"),
        ("Exported by,Ada\n\nEnglish,Deutsch", "{x},{y}"),
    ],
)
def test_headings_name_the_columns(header, row, separator):
    table = read(table_of(header, row, separator))
    assert (pairs_of(table), table.problems) == (PAIRS, [])
    assert "under the header" in account(table)


@pytest.mark.parametrize(
    ("header", "row", "answer"),
    [
        ("", "s{n},{x},{y}", "2,3"),
        ("", "blog,{x},{y}", "2,3"),
        ("", "10{n},{x},90{n},{y}", "2,4"),
        ("source,text,translation", "blog,{x},{y}", "text,translation"),
        ("German,English,French", "Nein.,{x},{y}", "english,3"),
        ("row,before,after", "{n},{x},{y}", "before,after"),
        ("label,text", "{y},{x}", "2,1"),
        ("male,female", "{x},{y}", "male,female"),
        ("Male:,Female:", "{x},{y}", "male,female"),
        ("With him,With her", "{x},{y}", "with him,with her"),
    ],
)
def test_columns_in_doubt_get_a_question_that_lists_them(header, row, answer):
    content = table_of(header, row)
    first_cell = content.partition(",")[0]
    with pytest.raises(InputError, match=f"They are 1 “{first_cell}”, 2 .*--columns"):
        read(content)
    assert pairs_of(read(content, columns=answer.split(","))) == PAIRS


@pytest.mark.parametrize("header", ["Male,Female", "MALE,FEMALE", "word_a,word_b", "0,1"])
def test_a_header_that_is_spelt_unlike_its_words_gets_a_question(header):
    words = "king,queen\nuncle,aunt\nson,daughter\n"
    with pytest.raises(InputError, match="line 1 may be a header or a pair"):
        read(f"{header}\n{words}")
    assert len(read(f"{header}\n{words}", columns=["1", "2"]).rows) == 4


@pytest.mark.parametrize("first", ["Monday,lundi", "owl,Eule", "Go.,Va."])
def test_a_pair_with_a_capital_gets_no_question(first):
    assert len(read(f"{first}\nking,roi\nuncle,oncle\nson,fils\n").rows) == 4


@pytest.mark.parametrize("word", ["English\tanglais", "date\tdatte", "no\tnon", "he\tit"])
def test_a_word_list_loses_no_word_to_a_header(word):
    words = ["cat\tchat", "owl\thibou", word, "sea\tmer"]
    assert len(read("\n".join(words), "words.tsv").rows) == 4
    try:
        assert len(read("\n".join(words[2:] + words[:2]), "words.tsv").rows) == 4
    except InputError as error:
        assert "line 1 may be a header or a pair" in str(error)
    assert len(read("\n".join(words[2:] + words[:2]), "w.tsv", columns=["1", "2"]).rows) == 4


def test_the_account_gives_the_form_the_columns_the_counts_and_the_first_pair():
    table = read("row\trowed\tV;PST\n\nrow\trows\tV;3;SG\nmend\n", "verbs.tsv")
    assert table.account("") == [
        "Read verbs.tsv as tab-separated text, in utf-8, with no header. "
        "Columns: source 1, target 2.",
        "Rows: 2 used, 1 left out, 1 empty. The first, on line 1: “row” → “rowed”.",
        "Not used: column 3 “V;PST”.",
    ]


def test_a_stray_tab_in_a_table_is_reported_and_quotes_beside_tabs_stay():
    table = read('"Go."\t"Va."\nSay "hi".\tDis salut.\nWe row\tat dawn.\tNous ramons.\n', "a.tsv")
    assert pairs_of(table) == [('"Go."', '"Va."'), ('Say "hi".', "Dis salut.")]
    assert table.left_out[0][0] == 3


def test_the_account_shows_a_line_break_as_one():
    assert "“a↵b” → “c”" in account(read('source,target\n"a\nb",c\n'))


def test_a_sep_line_is_obeyed():
    table = read("sep=,\nsit; stay,assis ; reste\ngo; run,va ; cours\n")
    assert pairs_of(table) == [("sit; stay", "assis ; reste"), ("go; run", "va ; cours")]


def test_columns_of_references_belong_to_one_source():
    table = read("source,ref1,ref2\nYou row.,Tu rames.,Vous ramez.\nGo.,Va.,\n")
    assert table.references() == {"You row.": ("Tu rames.", "Vous ramez."), "Go.": ("Va.",)}


@pytest.mark.parametrize(
    "record",
    [lambda x, y: {"id": 7, "translation": {"en": x, "fr": y}}, lambda x, y: {"a": x, "b": y}],
)
def test_parquet(record):
    table = read(parquet([record(x, y) for x, y in [*PAIRS, ("Go.", None)]]), "standard input")
    assert (pairs_of(table), table.left_out) == (PAIRS, [(6, "it has no target")])


def test_cells_are_handed_over_as_written():
    x, y = " It’s  20\u00a0m²\nwide", "e\u0301\u200b "
    fields = {"source": x, "target": y}
    for name, content in {
        "a.jsonl": json.dumps(fields),
        "a.parquet": parquet([fields]),
        "a.xlsx": workbook([list(fields), [x, y]]),
        "a.csv": f'source,target\n"{x}","{y}"',
    }.items():
        assert pairs_of(read(content, name)) == [(x, y)]
    assert pairs_of(read("Go. , Va.\nRun. , Cours.")) == [("Go.", "Va."), ("Run.", "Cours.")]


@pytest.mark.parametrize("want", ["sources", "pairs"])
def test_xml_is_refused_by_name(want):
    with pytest.raises(InputError, match="is XML"):
        read('<?xml version="1.0"?>\n<tmx>\n<tu><seg>Go.</seg></tu>\n</tmx>', "memory", want)


def test_one_column_is_not_both_source_and_target(tmp_path):
    with pytest.raises(InputError, match="Column 1 “en” is both the source and the target"):
        read(table_of("en,fr", "{x},{y}"), columns=["en", "1"])
    with pytest.raises(InputError, match="both the sources and the targets"):
        files.read_files([tmp_path / "a.en"] * 2, "pairs")


@pytest.mark.parametrize("name", ["pairs.jsonl", "train.json", "pairs.jsonl.gz"])
@pytest.mark.parametrize(
    "record",
    [
        lambda x, y: {"id": 7, "translation": {"en": x, "fr": y}},
        lambda x, y: {"target": y, "source": x, "tags": ["a", "b"]},
        lambda x, y: {"question": x, "answer": y},
    ],
)
def test_json_lines(name, record):
    content = "".join(json.dumps(record(x, y)) + "\n" for x, y in PAIRS).encode() + b'{"cut'
    table = read(gzip.compress(content) if name.endswith(".gz") else content, name)
    assert (pairs_of(table), [line for line, _ in table.left_out]) == (PAIRS, [6])


def test_a_first_object_that_lacks_a_field_does_not_turn_the_pairs_round():
    content = '{"fr": "Va."}\n{"en": "Run.", "fr": "Cours."}'
    assert pairs_of(read(content, "a.jsonl")) == [("Run.", "Cours.")]


def test_a_cover_sheet_is_named_as_the_cause():
    with pytest.raises(InputError, match="To read “Sheet 2”, move it to the front"):
        read(workbook([["Read me"]], PAIRS), "pairs.xlsx")


def test_json_fields_are_chosen_by_their_last_name():
    content = json.dumps({"translation": {"en": "Go.", "fr": "Va."}})
    assert pairs_of(read(content, "a.jsonl", columns=["fr", "en"])) == [("Va.", "Go.")]


def test_a_workbook_reads_as_its_csv_would():
    assert pairs_of(read(workbook(PAIRS), "pairs.xlsx")) == PAIRS
    rows = [["My list"], [], [None, "Input", "Output"], [None, 42.0, date(2026, 12, 25)]]
    table = read(workbook([], rows, PAIRS), "pairs.xlsx")
    assert pairs_of(table) == [("42", "2026-12-25")]
    assert all(words in account(table) for words in ("sheet “Sheet 2”", "“Sheet 3”", "by their"))


@pytest.mark.parametrize(
    "content",
    [
        "IN: skip twice OUT: SKIP SKIP\nIN: skip OUT: SKIP\n",
        "lamp L AE1 M P\nkite K AY1 T\n",
    ],
)
def test_a_form_that_is_not_read_is_told_which_are(content):
    with pytest.raises(InputError, match=r"No second column was found.*tabs, commas.*JSON Lines"):
        read(content, "corpus.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a," * 2_500_000, "limit of 100,000 characters"),
        ("a," * 5_000, "limit of 200 columns"),
        (gzip.compress(b"a,b\n")[:-6], "Cannot unpack"),
        (parquet([{"a": "b"}])[:-9], "damaged Parquet"),
    ],
    ids=["one line", "wide", "cut", "cut parquet"],
)
def test_a_file_past_a_limit_names_it(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"a" * 3_000_000), "limit of 1 MB, unpacked"),
        (workbook([[f"{n}" + "a" * 30_000] for n in range(50)]), "limit of 1 MB, unpacked"),
        (b"\n" * 101, "limit of 100 lines"),
        (workbook([["a"]] * 101), "limit of 100 lines"),
        (parquet([{"a": "a" * 30_000}] * 50), "limit of 1 MB, unpacked"),
        (parquet([{"a": "a"}] * 101), "limit of 100 lines"),
    ],
    ids=["gzip", "workbook", "lines", "rows", "parquet", "parquet rows"],
)
def test_packing_hides_nothing_from_the_limits(content, message):
    with pytest.raises(InputError, match=message):
        open_sheet(
            content, "big", expect_table=True, encoding="", limits=FileLimits(1_000_000, 100)
        )
