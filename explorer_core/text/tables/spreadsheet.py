"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence


def _inert(value: object) -> object:
    """A leading apostrophe keeps text that looks like a formula from being run as one."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def to_csv(rows: Sequence[Mapping[str, object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_inert, rows[0] if rows else ()))
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()
