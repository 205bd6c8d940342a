"""Which columns of a table hold the source, the target and a score, and where its body begins."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from babel import Locale

from explorer_core.errors import InputError
from explorer_core.text.normalize import strip_accents

SNIFFED_LINES = 200
TITLE_LINES = 10
ROLES = ("source", "target", "score")
_HEADINGS = {
    "source": "source src input inputs text sentence sentences date dates",
    "target": "target tgt trg output outputs translation reference candidate hypothesis expected "
    "traduction cible iso",
    "score": "score scores",
}
_ROLE_OF = {heading: role for role, some in _HEADINGS.items() for heading in some.split()}

Record = tuple[int, list[str] | None]  # a line number, and its cells if its quotes made sense


@dataclass(frozen=True)
class Layout:
    columns: dict[str, int]  # role -> column
    width: int
    header: int = -1  # among the records


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", " ", strip_accents(heading).lower()).strip()


@cache
def _languages() -> set[str]:
    names = (Locale(locale).languages.items() for locale in ("en", "fr", "de", "es"))
    spoken = {_key(name) for some in names for code, name in some if len(code) == 2}
    return spoken | {"en", "eng", "fr", "fra", "de", "es"}


def headings(cells: list[str]) -> dict[str, int]:
    """Role -> column, if these cells are a header row. Languages count from left to right."""
    keys = [re.sub(r" (text|sentence)$|^(other|system) ", "", _key(cell[:40])) for cell in cells]
    found = {_ROLE_OF[key]: at for at, key in reversed(list(enumerate(keys))) if key in _ROLE_OF}
    languages = {key: at for at, key in enumerate(keys) if key in _languages()}
    found |= zip(
        [role for role in ROLES[:2] if role not in found], languages.values(), strict=False
    )
    return found if "source" in found and (len(found) > 1 or len(cells) == 1) else {}


def find_layout(records: list[Record], name: str, columns: Sequence[str]) -> Layout:
    """``columns`` are the user's choice, by heading or by number from 1."""
    top = [cells or [] for _, cells in records[:TITLE_LINES]]
    if not all(column.isdecimal() for column in columns):
        return _by_heading(top, name, columns)
    chosen = dict(zip(ROLES, (max(int(column), 1) - 1 for column in columns), strict=False))
    rows = [cells for _, cells in records[:SNIFFED_LINES] if cells]
    widths = Counter(max(at for at, cell in enumerate(row, 1) if cell) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    # Further down a list of sentences, "Date" is a sentence.
    for index, cells in enumerate(top if width > 1 else top[:3]):
        named = headings(cells) or (_names_one_column(cells) if width > 1 else {})
        if named and len(cells) >= min(width, 2):
            return Layout(chosen or named, len(cells), index)
    used = [at for at in range(width) if any(_cell(row, at) for row in rows)]
    if len(used) > 2 and not chosen:
        first, third = ([_cell(row, at) for row in rows if len(row) > 2][1:] for at in used[:3:2])
        if all(map(str.isdecimal, first)):
            raise InputError(
                f"{name} has {len(used)} columns and no header that tells them apart. "
                "Head two of them “source” and “target”."
            )
        if all(number(cell) is None for cell in third):
            used = used[:2]  # a note, such as Tatoeba's attribution
    columns_used = chosen or dict(zip(ROLES, used, strict=False))
    return Layout(columns_used, width, _header_over_numbers(top, rows, used) if width > 1 else -1)


def _cell(row: list[str], at: int) -> str:
    return row[at] if at < len(row) else ""


def _by_heading(top: list[list[str]], name: str, columns: Sequence[str]) -> Layout:
    wanted = list(map(_key, columns))
    for index, cells in enumerate(top):
        keys = list(map(_key, cells))
        if set(wanted) <= set(keys):
            return Layout(dict(zip(ROLES, map(keys.index, wanted), strict=False)), len(keys), index)
    raise InputError(f"{name} has no header row with the columns {', '.join(columns)}.")


def _names_one_column(cells: list[str]) -> dict[str, int]:
    """A header such as "id, sentence": sources beside their numbers, and no targets."""
    others = [at for at, cell in enumerate(cells) if cell and _key(cell) not in ("id", "")]
    return {"source": others[0]} if len(others) == 1 and headings([cells[others[0]]]) else {}


def _header_over_numbers(top: list[list[str]], rows: list[list[str]], used: list[int]) -> int:
    """Whatever it says, a row is a header if it has words where all the others have numbers."""
    full = [row for row in rows if all(_cell(row, at) for at in used[:2])]
    for at in used:
        worded = [row for row in full if _cell(row, at) and not any(map(str.isdigit, row[at]))]
        if len(full) > 4 and worded == full[:1] and full[0] in top:
            return top.index(full[0])
    return -1
