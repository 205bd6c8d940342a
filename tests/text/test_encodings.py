"""Bytes to text: read rightly, or refused with the line."""

import codecs

import pytest

from explorer_core import InputError
from explorer_core.text.tables import files

TEXT = (
    "The lamp is off.\tLa lampe est basse.\n"
    "My kite is torn.\tMon cerf-volant est déchiré.\n"
    "She mends nets.\tElle répare des filets.\n"
)


def read(content, encoding=""):
    return files.read_table(content, "a.tsv", "pairs", encoding=encoding)


def text_of(table):
    return "".join(f"{row.source}\t{row.target}\n" for row in table.rows)


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("damage", [b"Cut.\tCoup\xc3", b"Coffee.\tCaf\xe9.\n"])
def test_damaged_utf_8_is_refused_by_line_or_loses_only_that_row(mark, damage):
    content = mark + TEXT.encode() + damage
    with pytest.raises(InputError, match=r"Line 4 of a.tsv is not text in utf-8.*name utf-8"):
        read(content)
    table = read(content, "utf-8")
    assert (text_of(table), [line for line, _ in table.left_out]) == (TEXT, [4])


def test_a_byte_order_mark_decides_however_few_the_accents():
    with pytest.raises(InputError, match="Line 5,001"):
        read(codecs.BOM_UTF8 + b"We row.\tNous ramons.\n" * 5000 + b"Coffee.\tCaf\xe9.\n")


@pytest.mark.parametrize("rare", ["It’s off.\tOff.\n", "Tea.\tThé.\n"])
def test_damaged_utf_8_is_refused_however_few_the_accents(rare):
    plain = b"We row.\tNous ramons.\n" * 2500
    with pytest.raises(InputError, match="Line 5,002"):
        read(plain + rare.encode() + plain + b"Coffee.\tCaf\xe9.\n")


@pytest.mark.parametrize(
    "text",
    [
        "Wait…\tAttends…\ncreated\tcréée\n",
        "€14\t14 euros\nTo you\tÀ toi\n",
        "It’s here.\tC’est là.\nalready\tdéjà\nSUMMER\tÉTÉ\n",
        "“Summer”\t«\xa0été\xa0»\n20 °C – 25 °C\t20\xa0°C – 25\xa0°C\n",
        "“Foot”\t„Fuß“\nsize\tGröße\nhalf\t½\n",
        "He?\t¿Él?\nYES!\t¡SÍ!\n2nd\t2ª\n",
    ],
)
@pytest.mark.parametrize("repeats", [1, 100])
def test_excels_windows_1252_is_read_whatever_its_symbols(text, repeats):
    assert text_of(read(text.encode("cp1252") * repeats)) == text * repeats


@pytest.mark.parametrize(("target", "encoding"), [("Снег идёт.", "cp1251"), ("下雪了。", "gbk")])
def test_another_script_asks_for_its_encoding(target, encoding):
    text = f"Go.\tVa.\nIt snows.\t{target}\n"
    with pytest.raises(InputError, match=r"Line 2 .* Name the file's encoding"):
        read(text.encode(encoding))
    assert text_of(read(text.encode(encoding), encoding)) == text


@pytest.mark.parametrize("text", ["€14\t14 euros\n€33\t33 euros\n", "2÷2\t1\n", "2²\tpʰ a\n"])
def test_utf_8_that_is_full_of_symbols_is_still_utf_8(text):
    assert text_of(read(text.encode())) == text


def test_windows_1252_is_read_and_shown_to_be_a_guess():
    table = read(TEXT.encode("cp1252"))
    assert text_of(table) == TEXT
    assert "guess. Line 2 has “déchiré.”" in table.account("")[-1]
    assert "guess" not in "".join(read(TEXT.encode("cp1252"), "cp1252").account(""))


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(InputError, match=f"no encoding “{name}”"):
        read(TEXT.encode(), name)
