"""Everything that can be found in one model."""

from explorer_core import tasks
from explorer_core.analysis import alignment
from explorer_core.analysis.findings import head_labels, lengths, read_outs, store, units
from explorer_core.analysis.findings.store import Findings, NamedUnit
from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.catalog import cards
from explorer_core.decoding.generation import translate
from explorer_core.models.model import Model

PAIRS_TO_FIND, PAIRS_TO_CHECK = 400, 150


def named_units(model: Model, progress: Progress = unreported) -> list[NamedUnit]:
    task, named = tasks.of(model), []
    if not model.sites.cell:
        return []
    find = task.minimal_pairs(PAIRS_TO_FIND, "train")
    check = task.minimal_pairs(PAIRS_TO_CHECK, "dev")
    for done, feature in enumerate(find):
        progress(done / len(find))
        if unit := units.name_unit(model, feature, find[feature], check[feature]):
            named.append(unit)
    return named


def aligning_head(model: Model) -> tuple[int, int] | None:
    """The best on gold links where ``evaluate`` has measured that, or else by agreement."""
    if best := cards.best_head(model):
        return best
    if not model.sites.attention:
        return None
    task = tasks.of(model)
    sources = [source for source, _ in task.built_in_pairs()]
    sources += task.sample_inputs(model.tokenizer, "train")
    both = zip(sources, translate(model, sources), strict=True)
    return alignment.align(model, [alignment.read_pair(model, *pair) for pair in both], None).head


def discover(model: Model, progress: Progress = unreported) -> Findings:
    named = named_units(model, part_of(progress, 0, 4))
    progress(1 / 4)
    fields, weights = read_outs.fit_fields(model)
    recall = read_outs.recall(model)
    heads = head_labels.label_heads(model, part_of(progress, 2, 4))
    groups, crowding, reach = tasks.of(model).graded_inputs(model.tokenizer), [], []
    for index in range(len(groups)):
        progress((3 + index / len(groups)) / 4)
        crowding.append(lengths.crowding(model, groups, index))
        reach += lengths.reach(model, groups, index)
    return Findings(named, fields, recall, heads, crowding, reach, weights, aligning_head(model))


def findings(model: Model) -> Findings:
    """Named units, read-outs and head labels: those stored with the model, or else found now."""
    return store.read(model) or discover(model)
