"""The browser code in ``web/``, ready to be put in a page."""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

WEB = Path(__file__).with_name("web")
_IMPORTED = re.compile(r'"\./([\w-]+\.js)"')
# Every file stays a module with a scope of its own: only the addresses in its imports change.
# Nothing is awaited at the top level: WebKit hands such a module out before it has run, if it is
# imported several times at once (its bug 242740).
_LOADER = """const addresses = {};
for (const [name, text] of %s) {
  const linked = text.replace(/"\\.\\/([\\w-]+\\.js)"/g, (_, file) => `"${addresses[file]}"`);
  const source = `${linked}\\n//# sourceURL=${name}`;
  addresses[name] = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}
const loading = import(Object.values(addresses).at(-1));
loading.then(() => Object.values(addresses).forEach(URL.revokeObjectURL));
const mount = async (part) => (await loading).default(part);
export default %s;
"""
STYLE = "".join(path.read_text("utf-8") for path in sorted(WEB.glob("*.css")))


def for_script(value: object) -> str:
    """JSON that cannot end the <script> that it stands in."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@cache
def script(name: str, folder: Path = WEB, exported: str = "mount") -> str:
    """One module that carries all that ``name`` imports. In it, ``mount`` is ``name``'s export."""
    sources: dict[str, str] = {}
    waiting = [f"{name}.js"]
    while waiting:
        if (file := waiting.pop()) not in sources:
            sources[file] = (folder / file).read_text("utf-8")
            waiting += _IMPORTED.findall(sources[file])
    imports = {file: _IMPORTED.findall(text) for file, text in sources.items()}
    order = TopologicalSorter(imports).static_order()
    return _LOADER % (for_script([(file, sources[file]) for file in order]), exported)
