"""A model's data flow as arrows between named blocks, from the wiring that it declares."""

from itertools import pairwise

from explorer_core.models.sites import Sites

Arrows = list[tuple[str, str]]


def arrows(sites: Sites) -> Arrows:
    if not sites.cell:
        return _stacks(sites)
    encoder, decoder = (_recurrent_block(sites, side) for side in ("encoder", "decoder"))
    backwards = all(cell.startswith("backward") for cell in sites.cells["encoder"])
    source, output = "source,\nreversed" if backwards else "source", "maxout,\nsoftmax"
    if sites.context == "attention":
        c = "additive attention:\na new c each step"
        side_paths = [(decoder, c)]
    elif sites.context == "every step":
        c = "one fixed\nvector c"
        side_paths = [(c, output)]
    else:
        c, output, side_paths = "c, the decoder's\nfirst state", "softmax", []
    path = pairwise([source, encoder, c, decoder, output, "next token"])
    return [*path, *side_paths, ("output so far", decoder)]


def _recurrent_block(sites: Sites, side: str) -> str:
    assert sites.cell
    cells, name = sites.cells[side], f"{sites.cell.about.name} {side}"
    if {"forward", "backward"} <= set(cells):
        name = f"two-way {name}"
    count = f"{len(cells)} × " if len(cells) > 1 else ""
    return f"{name}\n{count}{sites.units[side]} units"


def _stacks(sites: Sites) -> Arrows:
    layers, heads = sites.attention["encoder"]
    encoder = f"encoder × {layers}\nself-attention, {heads} heads\nfeed-forward"
    layers, heads = sites.attention["decoder"]
    decoder = (
        f"decoder × {layers}\nmasked self-attention, {heads} heads\n"
        f"cross-attention, {heads} heads\nfeed-forward"
    )
    path = pairwise(["source", encoder, decoder, "softmax", "next token"])
    return [*path, ("output so far", decoder)]
