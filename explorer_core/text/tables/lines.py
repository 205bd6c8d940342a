"""Bytes -> lines of text."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS, FileLimits


@dataclass(frozen=True)
class Text:
    lines: list[str]
    encoding: str
    notes: list[str]
    guessed: bool  # neither the file nor the user vouched for the encoding


def check_size(size: int, name: str, limits: FileLimits) -> None:
    if size > limits.unpacked_bytes:
        raise InputError(
            f"{name} is over the limit of {limits.unpacked_bytes // 10**6:,} MB, unpacked."
        )


def check_lines(count: int, name: str, limits: FileLimits) -> None:
    if count > limits.lines:
        raise InputError(f"{name} is over the limit of {limits.lines:,} lines.")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path.name, FILE_LIMITS)
        with path.open("rb") as file:
            return file.read(FILE_LIMITS.unpacked_bytes + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def unpack(content: bytes, name: str, limits: FileLimits = FILE_LIMITS) -> bytes:
    """What a gzip file holds, or any other content as it is."""
    check_size(len(content), name, limits)
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as file:
            check_size(file.seek(limits.unpacked_bytes + 1), name, limits)  # keeps nothing
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot unpack {name}: {error}.") from None


def _decode(content: bytes, name: str, encoding: str) -> tuple[str, str]:
    if not encoding:
        # A byte-order mark decides, then the first that fits: statistics garble short files.
        found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        return found.unicode_markup or "", found.original_encoding or "utf-8"
    try:
        return content.decode(encoding, "surrogateescape"), encoding  # a bad byte costs its row
    except LookupError:
        raise InputError(f"There is no encoding “{encoding}”. Try utf-8, cp1251 or gbk.") from None
    except UnicodeError:
        raise InputError(f"{name} is not in the encoding {encoding}.") from None


def read_text(
    content: bytes, name: str, encoding: str = "", limits: FileLimits = FILE_LIMITS
) -> Text:
    """Lines end as most of the file's do, so that one stray carriage return shifts nothing."""
    text, used = _decode(content, name, encoding)
    if "\0" in text:
        raise InputError(
            f"{name} is not a text file in {used}. Save it as CSV or TSV in UTF-8, "
            "or name its encoding."
        )
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n")
    if text.count("\r") > text.count("\n"):
        text = text.replace("\r", "\n")
    check_lines(text.count("\n"), name, limits)
    notes = []
    if (stray := text.find("\r")) >= 0:
        line = text.count("\n", 0, stray) + 1
        notes.append(f"A carriage return inside a line is read as a space ({name}, line {line:,}).")
    lines = text.replace("\r", " ").split("\n")
    if not lines[-1]:
        lines.pop()
    return Text(lines, used, notes, guessed=not encoding and not used.startswith("utf"))
