"""The limits on input that several parts share. Input past one is refused, never cut."""

from typing import NamedTuple

MAX_CHARACTERS = 10_000
MAX_TOKENS = 512  # of a text for our own models, and of an output unless more are asked for
MAX_PRETRAINED_TOKENS = 1024  # or as many as the model has positions
OUTPUT_SLACK = 16
MAX_BEAM = 10
MAX_LENGTH_PENALTY = 3.0
MAX_TEMPERATURE = 10.0
MAX_UPLOAD_BYTES = 5_000_000
MAX_UPLOAD_ROWS = 2_000
MAX_LINE_CHARACTERS = 100_000
MAX_COLUMNS = 200
PUBLIC_VARIABLE = "SEQ2SEQ_EXPLORER_PUBLIC"  # set, it turns off downloads and the lab's training


class FileLimits(NamedTuple):
    unpacked_bytes: int
    lines: int  # empty ones too


FILE_LIMITS = FileLimits(1_000_000_000, 20_000_000)
UPLOAD_LIMITS = FileLimits(20_000_000, 2**20)  # a spreadsheet may save all its empty rows


def output_limit(source_tokens: int, slack: int) -> int:
    """The most tokens that a decoder writes for a source of this length, by default."""
    return min(2 * source_tokens + slack, MAX_TOKENS)
