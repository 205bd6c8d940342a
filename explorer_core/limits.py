"""The limits on input that several parts share. Input past one is refused, never cut."""

MAX_CHARACTERS = 10_000
MAX_TOKENS = 512
OUTPUT_SLACK = 16
MAX_BEAM = 10
MAX_LENGTH_PENALTY = 3.0
MAX_UPLOAD_BYTES = 5_000_000
MAX_UPLOAD_ROWS = 2_000


def output_limit(source_tokens: int, slack: int) -> int:
    """The most tokens that a decoder may write for a source of this length."""
    return min(2 * source_tokens + slack, MAX_TOKENS)
