"""The ``align`` command."""

import pytest

import explorer_core as ex
from explorer_core.cli import main
from explorer_core.text.links import error_rate, format_links, parse_gold

MODEL = "en-fr-transformer"
PAIRS = [("the cat sleeps .", "le chat dort ."), ("I like red wine .", "j'aime le vin rouge .")]
GOLD = ["0-0 1-1 2-2 3-3", "0-0 1-0 3p1 3-2 2-3 4-4"]
FROM_ONE = ["1-1 2-2 3-3 4-4", "1-1 2-1 4p2 4-3 3-4 5-5"]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    def run(files, *options):
        monkeypatch.chdir(tmp_path)
        for name, lines in files.items():
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        status = main(["align", MODEL, "--file", next(iter(files)), *options])
        printed, said = capsys.readouterr()
        return status, printed.splitlines(), said

    return run


@pytest.mark.parametrize("separator", ["\t", " ||| "])
def test_each_line_gets_its_links(run, load, separator):
    first, second = map(separator.join, PAIRS)
    status, lines, said = run({"pairs.txt": [first, "", second]})
    wanted = list(map(format_links, ex.align(load(MODEL), PAIRS)))
    assert (status, lines) == (0, [wanted[0], "", wanted[1]]) and "stored best" in said


@pytest.mark.parametrize("gold", [GOLD, FROM_ONE])
@pytest.mark.parametrize("is_beside", [True, False])
def test_gold_links_give_the_error_rate(run, load, gold, is_beside):
    rows = [
        "\t".join([*pair, links] if is_beside else pair)
        for pair, links in zip(PAIRS, gold, strict=True)
    ]
    options = [] if is_beside else ["--gold", "gold.txt"]
    status, lines, said = run({"pairs.tsv": rows, "gold.txt": gold}, "--head", "L0 H1", *options)
    found = ex.align(load(MODEL), PAIRS, (0, 1))
    rate = error_rate(list(map(parse_gold, GOLD)), found)
    assert (status, lines) == (0, list(map(format_links, found)))
    assert f"Alignment error rate: {rate:.1f}% with L0 H1" in said and "   8. L" in said


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (GOLD[:1], "has 1 lines, for 2 pairs"),
        ([" ", " "], "has no links"),
        (["1-1", "2-2"], "Give --gold-from"),
        (["0-0", "9-0"], "Line 2 has the gold link 9-0"),
        (["0-0", "0:1"], "“0:1” is no link"),
    ],
)
def test_gold_that_does_not_fit_is_refused(run, gold, message):
    files = {"pairs.tsv": map("\t".join, PAIRS), "gold.txt": gold}
    status, lines, said = run(files, "--gold", "gold.txt")
    assert (status, lines) == (2, []) and message in said
