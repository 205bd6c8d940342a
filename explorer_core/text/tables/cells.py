"""Lines -> cells: which separator a file uses, and where its quotes begin and end."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from explorer_core.text.normalize import normalize
from explorer_core.text.tables.columns import SNIFFED_LINES, TITLE_LINES, Record, headings


def _swallowed_tabs(cells: list[str], lines_used: int) -> bool:
    return "\t" in "".join(cells) and (lines_used > 1 or len(cells) == 1)


def records(lines: list[str], delimiter: str) -> Iterator[Record]:
    index = 0
    while index < len(lines):
        rest = (lines[at] + "\n" for at in range(index, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error:
            cells, used = None, 1
        # Tab-separated text is seldom quoted, and its sentences may well begin with a quote.
        if delimiter == "\t" and (cells is None or _swallowed_tabs(cells, used)):
            cells, used = lines[index].split("\t"), 1
        elif cells is None:  # perhaps only spaces after a closing quote
            tidied = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', lines[index])
            cells = next(records([tidied], delimiter))[1] if tidied != lines[index] else None
        yield index + 1, cells and [normalize(cell) for cell in cells]
        index += used


def find_delimiter(lines: list[str], name: str, need_target: bool) -> str:
    """The separator of the header row, or else the one that splits the rows most evenly."""
    sample = [line for line in lines if line.strip()][:SNIFFED_LINES]
    evenness = {}
    for delimiter in "\t;,|":
        rows = [cells or [] for _, cells in records(sample, delimiter)]
        if any(len(cells) > 1 and headings(cells) for cells in rows[:TITLE_LINES]):
            return delimiter
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        evenness[delimiter] = max(widths.values(), default=0) / max(len(rows), 1)
    best = max(evenness, key=evenness.__getitem__)
    is_table = need_target or name.lower().endswith(".csv")
    if evenness["\t"] >= 0.5 or not is_table or evenness[best] < 0.5:
        return "\t"  # also for plain lines, whose commas are part of the text
    return ";" if evenness[";"] >= 0.8 else best
