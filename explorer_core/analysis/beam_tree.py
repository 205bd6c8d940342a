"""A beam search laid out as a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer_core.analysis.progress import Progress, unreported
from explorer_core.decoding.edits import ModelEdit, bind_all
from explorer_core.decoding.inputs import Forced, read_prefix, read_source
from explorer_core.decoding.search import Hypothesis, Search
from explorer_core.decoding.strategy import Strategy
from explorer_core.models.model import Model

PRUNED_SHOWN = 3


@dataclass(frozen=True)
class Node:
    token: str
    parent: int  # its place in the previous column
    total: float  # log p so far
    log_prob: float
    fate: str  # "kept", "pruned" or "finished"


@dataclass(frozen=True)
class Ending:
    tokens: tuple[str, ...]
    text: str
    total: float
    score: float
    place: int  # in column len(tokens) - 1


@dataclass(frozen=True)
class Tree:
    columns: list[list[Node]]  # one for each step, best first
    endings: list[Ending]  # best first


def beam_tree(
    model: Model,
    text: str,
    beam: int,
    length_penalty: float,
    prefix: Forced = "",
    edits: Sequence[ModelEdit] = (),
    progress: Progress = unreported,
) -> Tree:
    strategy = Strategy(beam, length_penalty)
    source, spell = read_source(model, text).ids, model.tokenizer.spell
    forced, bound = read_prefix(model, prefix).ids, bind_all(edits, model, len(source))
    search = Search(model, [source], strategy, forced, bound)
    (state,) = search.beams
    places: dict[Hypothesis | None, int] = {state.alive[0]: 0}
    columns = []
    for length, _ in enumerate(search, 1):
        progress(length / state.limit)
        fates = (
            dict.fromkeys(state.alive, "kept")
            | {node: "finished" for node in state.finished if node.length == length}
            | dict.fromkeys(state.pruned[:PRUNED_SHOWN], "pruned")
        )
        nodes = sorted(fates, key=lambda node: -node.total)
        places |= {node: place for place, node in enumerate(nodes)}
        columns.append(
            [
                Node(spell(n.ids()[-4:])[-1], places[n.parent], n.total, n.log_prob, fates[n])
                for n in nodes
            ]
        )
    endings = [
        Ending(
            tuple(spell(node.ids())),
            model.tokenizer.text(node.ids()),
            node.total,
            node.score(length_penalty),
            places[node],
        )
        for node in state.ranked(length_penalty)
    ]
    return Tree(columns, endings)
