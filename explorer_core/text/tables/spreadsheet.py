"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

# Excel also runs the full-width signs where East Asian languages are set up.
_FORMULA = re.compile(r"[=+\-@＝＋－＠]\s*\S")
_HARMLESS = re.compile(r"[+-]\d+([.,]\d+)?|[-\s]+")  # a signed number, or dashes alone


def _inert(value: object) -> object:
    """A leading apostrophe keeps text that looks like a formula from being run as one."""
    text = value.strip() if isinstance(value, str) else ""
    return f"'{value}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else value


def to_csv(rows: Sequence[Mapping[str, object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_inert, rows[0] if rows else ()))
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()
