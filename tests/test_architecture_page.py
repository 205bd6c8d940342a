"""``docs/architecture.md`` is a map, so it must name real files, and every screen's."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "explorer_core"
BASES = (PACKAGE, PACKAGE / "ui" / "screens", PACKAGE / "figures")
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
NAMED = set(re.findall(r"`([\w./]+(?:\.py|\.js|\.toml|/))`", PAGE))


def test_every_named_path_exists():
    def exists(name):
        return any((base / name.lstrip("/")).exists() for base in (ROOT, *BASES))

    assert len(NAMED) > 100
    assert [name for name in NAMED if not exists(name)] == []


def test_every_screens_file_is_named():
    files = {path.relative_to(BASES[1]).as_posix() for path in BASES[1].glob("*/[!_]*.py")}
    assert files - NAMED == set()
