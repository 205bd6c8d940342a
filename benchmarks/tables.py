"""The tables of docs/performance.md, each of which stands between its part's two marks."""

from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
ROWS: list[tuple[str, str, str]] = []  # what the running part has reported


def write(part: str) -> None:
    start, end = f"<!-- {part} -->", f"<!-- /{part} -->"
    above, rest = PAGE.read_text("utf-8").split(start)
    rows = [("What", "Measured", "At most"), ("---",) * 3, *ROWS]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    PAGE.write_text(f"{above}{start}\n{table}{rest[rest.index(end) :]}", "utf-8")
