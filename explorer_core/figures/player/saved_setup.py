"""How a saved trace's run was set up: the model's wiring, and where its edits acted."""

from collections.abc import Mapping
from typing import Any

from explorer_core.trace import UNDECLARED, Context, Place, Score, Wiring

_CELL_WITH = {"update": "GRU", "forget": "LSTM", "state": "Elman"}  # the first gate that fits


def read_wiring(content: Mapping[str, Any]) -> Wiring:
    if "wiring" not in content:
        return _wiring_of_first_release(content)
    saved = content["wiring"]
    cells = {side: tuple(map(str, names)) for side, names in saved["cells"].items()}
    return Wiring(**saved | {"cells": cells})


def read_places(content: Mapping[str, Any]) -> tuple[Place, ...]:
    def number(value: Any) -> int | None:
        return None if value is None else int(value)

    def numbers(values: Any) -> tuple[int, ...] | None:
        return None if values is None else tuple(map(int, values))

    return tuple(
        Place(
            str(saved["part"]),
            number(saved["layer"]),
            number(saved["head"]),
            numbers(saved["tokens"]),
            str(saved["gate"]),
            str(saved["cell"]),
            numbers(saved.get("units")),
        )
        for saved in content.get("edit_places", ())
    )


def _wiring_of_first_release(content: Mapping[str, Any]) -> Wiring:
    """Infer the wiring of a file that declares none, from the few models that wrote such files."""
    gates = content["encoder_gates"]
    if not gates:
        return UNDECLARED
    cell = next(name for gate, name in _CELL_WITH.items() if gate in gates)
    context: Context = "every step"
    encoder: tuple[str, ...] = ("forward",)
    decoder = encoder
    if content["cross_attention"] is not None:
        context, encoder = "attention", ("forward", "backward")
    elif len(content["contexts"][0]) > len(gates["state"][0][0]):  # c holds memories too
        context, layers = "first step", range(len(gates["state"]))
        encoder, decoder = (tuple(f"{way}{n}" for n in layers) for way in ("backward", "forward"))
    cells = {"encoder": encoder, "decoder": decoder}
    score: Score = "additive" if context == "attention" else ""
    return Wiring(context, UNDECLARED.colour, cell, cells, score)
