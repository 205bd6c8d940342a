"""Bytes -> lines of text."""

import codecs
import gzip
import io
import math
import zlib
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS, FileLimits

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MOST_CHAOS = 0.02  # charset-normalizer's own 0.2 lets “Ã©tÃ©” pass


@dataclass(frozen=True)
class Text:
    lines: list[str]
    encoding: str
    notes: list[str]
    guessed: bool  # neither the file nor the user vouched for the encoding


def check_size(size: int, name: str, limits: FileLimits) -> None:
    if size > limits.unpacked_bytes:
        megabytes = limits.unpacked_bytes // 10**6
        raise InputError(f"{name} is over the limit of {megabytes:,} MB, unpacked.")


def check_lines(count: int, name: str, limits: FileLimits) -> None:
    if count > limits.lines:
        raise InputError(f"{name} is over the limit of {limits.lines:,} lines.")


def read_file(path: Path) -> bytes:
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


def read_path(path: Path, encoding: str = "", limits: FileLimits = FILE_LIMITS) -> Text:
    return read_text(unpack(read_file(path), path.name, limits), path.name, encoding, limits)


def _detect(content: bytes) -> str:
    """The first of ``_ENCODINGS`` that fits. Any bytes fit Windows-1252, so it must read well."""
    allowed = _ENCODINGS[:1] if content.startswith(codecs.BOM_UTF8) else _ENCODINGS
    matches = from_bytes(content, steps=64, chunk_size=64, threshold=math.inf, cp_isolation=allowed)
    fits = (one.encoding for one in matches if one.encoding != "cp1252" or one.chaos < MOST_CHAOS)
    return min(fits, key=_ENCODINGS.index, default="utf_8")


def read_text(
    content: bytes, name: str, encoding: str = "", limits: FileLimits = FILE_LIMITS
) -> Text:
    """Lines end as most of the file's do, so that one stray carriage return shifts nothing."""
    try:
        used = codecs.lookup(encoding or _detect(content)).name
        # In an encoding that the user named, a bad byte costs only its row.
        text = content.decode(used, "surrogateescape" if encoding else "strict")
    except LookupError:
        raise InputError(f"There is no encoding “{encoding}”. Try utf-8, cp1251 or gbk.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} of {name} is not text in {used}. Name the file's encoding, such as "
            "cp1252, cp1251 or gbk. If it is damaged UTF-8, name utf-8 to leave out the bad rows."
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is not text in {used}. Save it as UTF-8, or name its encoding.")
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n")
    if text.count("\r") > text.count("\n"):
        text = text.replace("\r", "\n")
    check_lines(text.count("\n"), name, limits)
    notes = []
    if (stray := text.find("\r")) >= 0:
        line = text.count("\n", 0, stray) + 1
        notes.append(f"A carriage return inside a line is read as a space ({name}, line {line:,}).")
    lines = text.replace("\r", " ").removesuffix("\n").split("\n")
    return Text(lines, used, notes, guessed=not encoding and used == "cp1252")
