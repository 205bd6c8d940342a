"""A cell's gates side by side, each as a map of units by tokens."""

from collections.abc import Mapping, Sequence

from explorer_core.figures import style
from explorer_core.figures.common import fixed_point, grid
from explorer_core.figures.figure import Figure, cell_records
from explorer_core.models.sites import Sites
from explorer_core.text.words import narrow
from explorer_core.trace import Array


def gate_maps(
    sites: Sites,
    values: Mapping[str, Array],
    tokens: Sequence[str],
    order: list[int],
    picked: tuple[int, int],
    axes: Mapping[str, str],
) -> Figure:
    """Draw each gate of ``values`` [token, unit]. ``picked`` is a unit and a token."""
    gates = [
        {
            "title": f"{name} {sites.gates[name].formula.split()[0].rstrip('′')}",
            "meaning": sites.gates[name].meaning,
            "grid": grid(gate.T[order], style.limits(gate, sites.gates[name].bounds[0] < 0)),
            "mean": fixed_point(gate.mean(axis=1)),
        }
        for name, gate in values.items()
    ]
    data = {"gates": gates, "units": order, "tokens": list(map(narrow, tokens)), "axes": axes}
    data["picked"] = {"row": order.index(picked[0]), "token": picked[1]}
    units, about = [f"unit {unit}" for unit in range(len(order))], "Each gate, by unit and token"
    return Figure("unit_maps", data, lambda _: cell_records(tokens, units, values), about, 330)
