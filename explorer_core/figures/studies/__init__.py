"""The boards of a sweep, the logit lens, the heads' costs and a comparison of two models."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from explorer_core.analysis import cases, patching
from explorer_core.analysis.comparison import Comparison, MovedHead
from explorer_core.analysis.lens import Stream
from explorer_core.analysis.patching import Head
from explorer_core.decoding.edits import KIND_NAMES
from explorer_core.decoding.inputs import read_source
from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.figures.figure import Figure
from explorer_core.figures.player import wording
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent, signed
from explorer_core.text.words import narrow, shortened, visible
from explorer_core.trace import Array, Candidates, Trace, head_label

KIND_TITLES = {"encoder": "Encoder self", "cross": "Cross", "decoder": "Decoder self"}
MOST_MOVED = 6
_LONGEST_NAME = 24


def head_name(head: Head) -> str:
    return f"{KIND_NAMES[head[0]]} {head_label(*head[1:])}"


def _whole_percent(share: float) -> str:
    return f"{100 * share:z.0f}".replace("-", "−")


def _by_head(
    maps: Mapping[str, Array], cell: Callable[[Head, float], Cell], large: int
) -> dict[str, Block]:
    """Lay each kind's [layer, head] out as a block, all on one scale around 0.

    ``large`` is the size of the text where a layer has few heads.
    """
    reach = max(float(np.abs(values).max()) for values in maps.values()) or 1.0
    blocks = {}
    for kind in (kind for kind in KIND_TITLES if kind in maps):
        heads = range(maps[kind].shape[1])
        size = 14 if len(heads) > 4 else large
        rows = [
            Row(f"L{at}", [cell((kind, at, h), row[h]) for h in heads], (-reach, reach), size)
            for at, row in enumerate(maps[kind].tolist())
        ]
        blocks[kind] = Block([heading("", [f"H{h}" for h in heads], 13), *rows], KIND_TITLES[kind])
    return blocks


def restored_by_head(
    maps: Mapping[str, Array], picked: Collection[Head] | None = None
) -> dict[str, Block]:
    """Kind -> a block of a sweep's shares. Given the ``picked`` heads, a click sends its own."""

    def cell(head: Head, share: float) -> Cell:
        hint = f"{head_name(head)} restores {percent(share)}"
        sent = None if picked is None else head
        mark = head in (picked or ())
        return Cell(_whole_percent(share), share, "", hint, sent, "picked" if mark else "")

    return _by_head(maps, cell, 20)


def restored_by_position(model: Model, case: cases.Case, shares: Array, whose: str) -> Block:
    """``shares`` [layer output, token] belong to the receiver, which the title calls ``whose``."""
    other, own = (read_source(model, text).labels for text in case.texts)
    differs, size = cases.unshared(own, other), 13 if len(shares) > 5 else 17
    top = [Cell(visible(token), differs=at in differs) for at, token in enumerate(own)]
    rows = [
        Row(name, [Cell(_whole_percent(share), share) for share in some], (-1, 1), size)
        for name, some in zip(patching.layer_names(model), shares.tolist(), strict=True)
    ]
    title = f"Where in {whose} the encoder holds it, layer by layer"
    return Block([Row("", top, size=size + 1), *rows], title)


def cost_blocks(
    costs: Mapping[str, Array], off: Collection[Head] | None = None
) -> dict[str, Block]:
    """Kind -> a block of the heads' costs. Given the heads that are ``off``, a click sends one."""

    are_small = max(np.abs(values).max() for values in costs.values()) < 0.5

    def written(cost: float) -> str:
        text = f"{cost:z.3f}".replace("0.", ".") if are_small else f"{cost:z.2f}"
        return text.replace("-", "−")

    def cell(head: Head, cost: float) -> Cell:
        is_off = head in (off or ())
        hint = f"{head_name(head)} " + ("is off" if is_off else f"costs {cost:.4f} nats a token")
        text = "off" if is_off else written(cost)
        return Cell(text, cost, "", hint, None if off is None else head, "held" if is_off else "")

    return _by_head(costs, cell, 18)


def costs_by_head(costs: Mapping[str, Array]) -> Figure:
    figure = board(list(cost_blocks(costs).values()), 70)
    return replace(figure, description="The nats that a token loses with each head switched off")


def _guess(guesses: Candidates, chosen: float) -> Cell:
    likeliest = ", ".join(f"“{visible(token)}” {percent(chance)}" for token, chance in guesses)
    hint = f"{likeliest}. The real one: {percent(chosen)}"
    return Cell(visible(guesses[0][0]), chosen, hint=hint)


def guesses_by_stage(stream: Stream) -> Figure:
    """Draw the logit lens, coloured by the probability of the token that was really written."""
    size = 13 if len(stream.stages) > 10 else 24
    each = zip(stream.stages, stream.guesses, stream.chosen.tolist(), strict=True)
    rows = [Row(stage.title, list(map(_guess, *step)), size=size) for stage, *step in each]
    written = heading("written", list(map(visible, stream.written)), size + 2)
    description = "The likeliest token after each sub-layer, at each step"
    figure = board([Block([*rows, written])], 130)
    return replace(figure, description=description, changes="; ".join(stream.edits))


def model_names(found: Comparison) -> tuple[str, str]:
    """Short names for the two models, which differ even where theirs do not."""
    names = [trace.model.rpartition("/")[2] for trace in (found.trace, found.other_trace)]
    first, other = (shortened(name[::-1], _LONGEST_NAME)[::-1] for name in names)  # its end tells
    return (first, other) if first != other else ("the first", "the other")


def _output(name: str, trace: Trace) -> Row:
    return heading(f"{name} writes", list(map(narrow, trace.output_tokens)), 17)


def _changes(found: Comparison, change: Array, other: str) -> Row:
    reach = max(float(np.abs(change).max()), 1.0)
    each = zip(found.trace.output_tokens, found.trace.log_probs, change.tolist(), strict=True)
    cells = [
        Cell(
            signed(gain),
            gain,
            hint=f"“{visible(token)}”: {percent(np.exp(own))}, and {percent(np.exp(own - gain))} "
            f"in {other}",
        )
        for token, own, gain in each
    ]
    return Row("log p gained", cells, (-reach, reach))


def _moved(head: MovedHead, picked: Collection[Head] | None) -> Cell:
    at = head.kind, head.layer, head.head
    return Cell(
        f"{head.kind} {head_label(*at[1:])}: {percent(head.share)}",
        head.share,
        hint=f"{head_name(at)} puts {percent(head.share)} of its weight elsewhere",
        send=None if picked is None else at,
        mark="picked" if at in (picked or ()) else "",
    )


def two_models(found: Comparison, picked: Collection[Head] | None = None) -> Figure:
    """Draw both outputs, each token's gain over the other model, and the heads that moved most.

    Given the ``picked`` heads, a click on a head sends it.
    """
    first, other = model_names(found)
    gains = [] if found.change is None else [_changes(found, found.change, other)]
    blocks = [
        Block([_output(first, found.trace), *gains]),
        Block([_output(other, found.other_trace)]),
    ]
    if moved := found.most_moved(MOST_MOVED):
        blocks.append(Block([Row("weight moved", [_moved(head, picked) for head in moved])]))
    about = f"What {first} and {other} write" + (", and what each token gains" if gains else "")
    return replace(board(blocks, 90), description=about, changes=wording.changes(found.trace))
