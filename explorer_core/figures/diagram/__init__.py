"""An architecture's data flow, in Graphviz's language."""

import json
from collections.abc import Sequence

from explorer_core.figures import style
from explorer_core.figures.figure import Chart


def flow(arrows: Sequence[tuple[str, str]], colour: str, upright: bool = False) -> Chart:
    def quoted(name: str) -> str:
        return json.dumps(name, ensure_ascii=False)

    # Blocks that only give or only take are the model's ends, not its parts.
    ends = {a for a, _ in arrows} ^ {b for _, b in arrows}
    source = "\n".join([
        f"digraph {{ rankdir={'TB' if upright else 'LR'};",
        'bgcolor="transparent"; nodesep=0.2; ranksep=0.22;',
        f'node [shape=box, style="rounded,filled", penwidth=0, fillcolor="{colour}",',
        'fontcolor="white", fontname="Helvetica", fontsize=17, margin="0.08,0.06"];',
        f'edge [color="{style.BASELINE}", penwidth=1.5];',
        *(f'{quoted(end)} [fillcolor="#6b7280"];' for end in sorted(ends)),
        *(f"{quoted(a)} -> {quoted(b)};" for a, b in arrows),
        "}",
    ])  # fmt: skip
    return Chart(source, lambda: ({"from": a, "to": b} for a, b in arrows))
