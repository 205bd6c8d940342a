"""Edits as one line of text, the same in a link and on the command line.

ablate layer=1 head=2 kind=cross
clamp side=encoder gate=update value=0 units=0-9,40 tokens=3
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, get_type_hints

from explorer_core.decoding.edits import EDITS, Keyword, ModelEdit
from explorer_core.errors import InputError


def parse_indices(text: str) -> tuple[int, ...]:
    """ "0-2, 7" -> (0, 1, 2, 7)"""
    indices: set[int] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text).strip(",; ")):
        match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise InputError(f"“{part[:20]}” is not a number or a rising range such as 0-9.")
        indices.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(indices))


def format_indices(indices: tuple[int, ...]) -> str:
    chosen = set(indices)
    starts = (index for index in sorted(chosen) if index - 1 not in chosen)
    ends = (index for index in sorted(chosen) if index + 1 not in chosen)
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))


# A field's type -> what reads its text.
_READERS: dict[Any, Callable[[str], object]] = {
    int: int,
    float: float,
    str: str,
    Keyword: str.lower,
    tuple[int, ...]: parse_indices,
}
_READERS |= {kind | None: read for kind, read in _READERS.items()}


def _readers(kind: Any) -> dict[str, Callable[[str], object]]:
    types = get_type_hints(kind, include_extras=True)
    return {field.name: _READERS[types[field.name]] for field in fields(kind)}


def usage(kind: Any) -> str:
    """How an edit of that class is written, such as "ablate layer=… head=… [kind=…]"."""
    settings = (f"{f.name}=…" if f.default is MISSING else f"[{f.name}=…]" for f in fields(kind))
    return " ".join([kind.name, *settings])


def parse_edit(text: str) -> ModelEdit:
    name, _, rest = text.strip().partition(" ")
    if (kind := EDITS.get(name.lower())) is None:
        raise InputError(f"“{name[:20]}” is not an edit. Use {', '.join(EDITS)}.")
    readers = _readers(kind)
    try:
        settings = (setting.split("=", 1) for setting in shlex.split(rest))
        return kind(**{key: readers[key](value) for key, value in settings})
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"Write this edit as: {usage(kind)}") from None


def format_edit(edit: ModelEdit) -> str:
    settings = (
        f"{key}={format_indices(value) if isinstance(value, tuple) else shlex.quote(str(value))}"
        for key, value in vars(edit).items()
        if value is not None
    )
    return " ".join([edit.name, *settings])
