"""Bytes -> lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ftfy import guess_bytes
from ftfy.badness import is_bad

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS, FileLimits
from explorer_core.text.tables.cells import Record, numbered

PLAIN = "plain lines"
JUDGED_CHARACTERS = 2_000_000  # judging is slow, and more text brings more false alarms


@dataclass(frozen=True)
class Sheet:
    """A file as numbered rows of cells."""

    name: str
    form: str  # in words, to follow "read as"
    records: Callable[[], Iterator[Record]]
    notes: Sequence[str] = ()
    lines: list[str] = field(default_factory=list)  # none if the form is binary
    encoding: str = ""
    guessed: bool = False  # neither the file nor the user vouched for the encoding
    separator: str = ""
    has_keys: bool = False  # the first record is a header that the form itself provides

    def as_plain_lines(self) -> "Sheet":
        """With no quoting, header or separator."""
        return replace(self, form=PLAIN, records=lambda: numbered(zip(self.lines)), separator="")


def check(name: str, limits: FileLimits, size: int = 0, lines: int = 0) -> None:
    if size > limits.unpacked_bytes:
        megabytes = limits.unpacked_bytes // 10**6
        raise InputError(f"{name} is over the limit of {megabytes:,} MB, unpacked.")
    if lines > limits.lines:
        raise InputError(f"{name} is over the limit of {limits.lines:,} lines.")


def read_file(path: Path) -> bytes:
    try:
        check(path.name, FILE_LIMITS, path.stat().st_size)
        with path.open("rb") as file:
            return file.read(FILE_LIMITS.unpacked_bytes + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def unpack(content: bytes, name: str, limits: FileLimits) -> bytes:
    """What a gzip file holds, or any other content as it is."""
    check(name, limits, len(content))
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as file:
            check(name, limits, file.seek(limits.unpacked_bytes + 1))  # keeps nothing
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot unpack {name}: {error}.") from None


def _detect(content: bytes) -> str:
    """Nearly any bytes fit Windows-1252, so that reading counts only if it shows no mojibake."""
    text, encoding = guess_bytes(content)
    if encoding.startswith("utf"):
        return encoding.removesuffix("-variants")
    return "utf-8" if is_bad(text[:JUDGED_CHARACTERS]) else "cp1252"


def read_text(content: bytes, name: str, encoding: str, limits: FileLimits) -> Sheet:
    """Lines end as most of the file's do, so that one stray carriage return shifts nothing."""
    used = "utf-16"  # the only guess that can itself fail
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
    check(name, limits, lines=text.count("\n"))
    notes = []
    if (stray := text.find("\r")) >= 0:
        line = text.count("\n", 0, stray) + 1
        notes.append(f"A carriage return inside a line is read as a space ({name}, line {line:,}).")
    lines = text.replace("\r", " ").removesuffix("\n").split("\n")
    guessed = not encoding and used == "cp1252"
    return Sheet(name, PLAIN, lambda: numbered(zip(lines)), notes, lines, used, guessed)
