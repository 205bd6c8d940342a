"""Lines -> cells: which separator a file uses, and where its quotes begin and end."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from explorer_core.limits import MAX_LINE_CHARACTERS
from explorer_core.text.tables.headings import names_a_pair

SNIFFED_LINES = 200
TITLE_LINES = 10
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
ONE_COLUMN = "\0"  # a separator that no text holds
TOO_LONG = f"it is over the limit of {MAX_LINE_CHARACTERS:,} characters for a line"
_BARE_QUOTE = re.compile(r'(?:^|\t) *[^"\t ][^"\t]*"')


class Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""  # why it has no cells

    def is_empty(self) -> bool:
        return not self.fault and not "".join(self.cells).strip()

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def used(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


def numbered(rows: Iterable[Iterable[str]], first: int = 1) -> Iterator[Record]:
    return (Record(line, list(row)) for line, row in enumerate(rows, first))


def _parse(lines: list[str], index: int, separator: str) -> tuple[list[str], int]:
    """The cells that start on this line, if its quotes make sense, and the lines that they take."""
    rest = (lines[at] + "\n" for at in range(index, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:  # perhaps only spaces after a closing quote
        tidied = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', lines[index])
        return _parse([tidied], 0, separator) if tidied != lines[index] else ([], 1)


def records(lines: list[str], separator: str, quoted: bool, index: int = 0) -> Iterator[Record]:
    """From the line at ``index``. Spaces around a separator that can be seen are only padding."""
    padding = " " if separator.isprintable() else ""
    while index < len(lines):
        line, used = lines[index], 1
        if len(line) > MAX_LINE_CHARACTERS:
            yield Record(index + 1, [], TOO_LONG)
        elif quoted and '"' in line:
            cells, used = _parse(lines, index, separator)
            yield Record(index + 1, cells, "" if cells else "a quotation mark is out of place")
        else:
            yield Record(index + 1, [cell.strip(padding) for cell in line.split(separator)])
        index += used


def is_quoted(lines: list[str], separator: str) -> bool:
    """Beside tabs, quotation marks are text unless all stand as a spreadsheet would put them."""
    if separator != "\t":
        return True
    for line, cells, fault in records(lines, separator, quoted=True):
        if '"' not in lines[line - 1]:
            continue
        whole = "".join(cells)
        swallowed_tabs = "\t" in whole and ("\n" in whole or len(cells) == 1)
        if fault or swallowed_tabs or ("\n" not in whole and _BARE_QUOTE.search(lines[line - 1])):
            return False
    return True


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    filled = list(islice(filter(str.strip, lines), SNIFFED_LINES))
    return [record.cells for record in records(filled, separator, is_quoted(filled, separator))]


def _evenness(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of cells, one cell apart."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def find_separator(lines: list[str]) -> str:
    """The separator of the header row, or else the one that splits the rows most evenly."""
    evenness = {}
    for separator in SEPARATORS:
        rows = _sample(lines, separator)
        if any(map(names_a_pair, rows[:TITLE_LINES])):
            return separator
        evenness[separator] = _evenness(rows)
    best = max(evenness, key=evenness.__getitem__)
    if evenness[best] < 0.5:
        return ONE_COLUMN
    return "\t" if evenness["\t"] >= 0.5 else ";" if evenness[";"] >= 0.8 else best


def is_plainly_a_table(lines: list[str]) -> bool:
    """Most lines have a tab between two texts, or split as a header in the first one does."""
    rows = _sample(lines, "\t")
    tabbed = sum(sum(bool(cell.strip()) for cell in cells) > 1 for cells in rows)
    samples = (_sample(lines, separator) for separator in SEPARATORS)
    return tabbed > max(len(rows) / 2, 1) or any(
        len(rows) > 1 and names_a_pair(rows[0]) and _evenness(rows) >= 0.8 for rows in samples
    )
