"""The browser code in ``web/``, ready to be put in a page."""

import re
from pathlib import Path

_WEB = Path(__file__).with_name("web")
_IMPORT = re.compile(r'^import .* from "\./(\w+)\.js";\n', re.MULTILINE)
STYLE = (_WEB / "components.css").read_text("utf-8")


def _modules(name: str) -> dict[str, str]:
    source = (_WEB / f"{name}.js").read_text("utf-8")
    found: dict[str, str] = {}
    for imported in _IMPORT.findall(source):
        found |= _modules(imported)
    return found | {name: _IMPORT.sub("", source)}


def script(name: str) -> str:
    """One module, with its imports put in line."""
    return "\n".join(_modules(name).values())
