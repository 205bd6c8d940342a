"""The figures' scripts and styles, ready to be put in a page."""

import json
import re
from functools import cache
from pathlib import Path

FIGURES = Path(__file__).parent
FILES = {path.stem: path for path in sorted(FIGURES.glob("*/*.js"))}
# The common rules come first, so that a figure's own can override them.
SHEETS = sorted(FIGURES.glob("*/*.css"), key=lambda path: (path.parent.name != "common", path))
STYLE = "".join(path.read_text("utf-8") for path in SHEETS)
THEME = (FIGURES / "theme.css").read_text("utf-8")
_IMPORT = re.compile(r'(?:(?<=from )|(?<=import ))"(\.\.?/[\w./-]+\.js)"')
# Every file stays a module with a scope of its own: only the addresses in its imports change.
# Nothing is awaited at the top level: WebKit hands such a module out before it has run, if it is
# imported several times at once (its bug 242740).
_LOADER = """const addresses = [];
for (const parts of %s) {
  const linked = parts.map((part) => (Number.isInteger(part) ? `"${addresses[part]}"` : part));
  addresses.push(URL.createObjectURL(new Blob(linked, { type: "text/javascript" })));
}
const loading = import(addresses.at(-1));
loading.then(() => addresses.forEach(URL.revokeObjectURL));
const mount = async (part) => (await loading).default(part);
export default %s;
"""


def for_script(value: object) -> str:
    """Write JSON that cannot end the <script> that it stands in."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@cache
def script(entry: Path, exported: str = "mount") -> str:
    """Join ``entry`` and all that it imports into one module, in which its export is ``mount``."""
    modules: dict[Path, list[str | int]] = {}  # its text, with each import as a module's number

    def add(path: Path) -> int:
        if path not in modules:
            parts = _IMPORT.split(f"{path.read_text('utf-8')}\n//# sourceURL={path.name}")
            modules[path] = [
                add((path.parent / part).resolve()) if index % 2 else part
                for index, part in enumerate(parts)
            ]
        return list(modules).index(path)

    add(entry)
    return _LOADER % (for_script(list(modules.values())), exported)
