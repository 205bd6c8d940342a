"""The figures that are made for lessons. ``docs/lessons.md`` lists them with their settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from explorer_core.analysis import attention, families, growing
from explorer_core.analysis.findings.states import locate
from explorer_core.analysis.phrases import WEIGHT
from explorer_core.course.lesson import Scene
from explorer_core.errors import InputError
from explorer_core.figures import circuits, heatmaps, matrices, similarity, style
from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.figures.figure import Figure
from explorer_core.limits import MAX_TOKENS
from explorer_core.models.model import Model
from explorer_core.text.glossary import gloss
from explorer_core.text.numbers import signed
from explorer_core.text.tokenizer import END_LABEL, START_LABEL
from explorer_core.text.words import narrow, visible
from explorer_core.trace import Array, head_label
from explorer_core.ui.glue import offstage
from explorer_core.ui.screens.lesson import learning
from explorer_core.ui.screens.lesson.settings import Settings
from explorer_core.ui.state import findings, library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import glosses, painted, phrase_ranking, player

MAP_SIZE = 840, 420
UNITS_SHOWN = 7
MOST_NUMBERED = 17  # columns; any more have room only for colour
GATES = ("update", "reset", "input", "forget", "output")
MOST_MASKED = 24  # tokens


def _as_value(show: Callable[[], object]) -> Figure:
    (figure,) = offstage.caught(show).values()
    return figure


def _need(is_there: object, run: Run, what: str) -> None:
    if not is_there:
        raise InputError(f"{run.model.name} has no {what}, so it cannot show this figure.")


def _outputs(run: Run, settings: Settings, always: bool = True) -> list[tuple[str, str]]:
    """Give what the model wrote: for each input, or else with and without its edits."""
    if others := settings.others:
        written = results.translations(run.model, others, edits=run.view.edits)
        found = [(run.trace.source, run.trace.text), *zip(others, written, strict=True)]
    elif run.view.edits:
        found = [("Untouched", run.unedited().trace.text), ("Edited", run.trace.text)]
    else:
        found = [(run.trace.source, run.trace.text)] if always else []
    return [(title, text or "(nothing)") for title, text in found]


def _head(run: Run, settings: Settings) -> attention.Head | None:
    shape = run.model.sites.attention.get("cross", (0, 0))
    heads = {
        f"{layer}.{head}": (layer, head) for layer in range(shape[0]) for head in range(shape[1])
    }
    chosen = settings.one_of("head", [*heads, player.MEAN])
    return heads.get(chosen) if chosen else player.chosen_head(run)


def decoding(run: Run, settings: Settings) -> Scene:
    """The whole player, as on the first page."""
    place = {"step": settings.step, "look": settings.one_of("look", player.LOOKS) or None}
    head = _head(run, settings)
    figure = player.offline(run, place | {"head": f"{head[0]}.{head[1]}" if head else player.MEAN})
    return Scene(figure, outputs=_outputs(run, settings, always=False))


def network(run: Run, settings: Settings) -> Scene:
    scene = decoding(run, settings)
    return replace(scene, figure=replace(scene.figure, data=scene.figure.data | {"alone": True}))


def _vectors(values: Array, names: Sequence[str], across: str, down: str) -> Figure:
    """Draw the first few numbers of ``values`` [vector, number], a column for each vector."""
    shown = values[:, :UNITS_SHOWN].T
    reach = max(float(abs(shown).max()), 1)

    def numbered(value: float) -> Cell:
        return Cell(signed(value) if len(names) <= MOST_NUMBERED else "", value, hint=signed(value))

    rows = [
        Row(f"{down} {index}", list(map(numbered, row)), (-reach, reach), size=13, height=30)
        for index, row in enumerate(shown.tolist())
    ]
    return board([Block([heading(across, list(map(narrow, names)), 16), *rows])])


def states(run: Run, settings: Settings) -> Scene:
    """The encoder's state, or one of its gates, after each token or only after some."""
    _need(run.model.sites.cell, run, "recurrent cell")
    gate = settings.one_of("gate", run.trace.encoder_gates) or "state"
    values, tokens = run.trace.encoder_gates[gate][0], run.trace.source_tokens
    only = settings.text("at")
    kept = [at for at, token in enumerate(tokens) if only in ("", token.strip())]
    if not kept:
        raise InputError(f"This input has no token “{only[:20]}”.")
    names = [f"“{only}”, token {at}" if only else tokens[at] for at in kept]
    name = "memory" if gate == "cell" else f"{gate} gate" if gate in GATES else gate
    caption = f"At each token, the {name} has {values.shape[1]} numbers. These are the first few."
    return Scene(_vectors(values[kept], names, "reading", "unit"), caption, _outputs(run, settings))


def contexts(run: Run, settings: Settings) -> Scene:
    figure = _vectors(run.trace.contexts, run.trace.output_tokens, "writing", "unit")
    caption = "What the decoder got from the input at each step. These are its first few numbers."
    return Scene(figure, caption, _outputs(run, settings))


def _named(run: Run, settings: Settings) -> tuple[str, int]:
    """Give the feature that the link names, and the unit that follows it best."""
    units = {unit.feature: unit for unit in findings.of(run.model).units}
    _need(units, run, "named units")
    feature = settings.one_of("feature", units) or next(iter(units))
    return feature, units[feature].ranking[0]


def cell(run: Run, settings: Settings) -> Scene:
    """The circuit of a named unit, at one token of the input or else at its last."""
    _need(run.trace.wiring.cell in circuits.CIRCUITS, run, "cell with a circuit")
    (feature, unit), tokens = _named(run, settings), run.trace.source_tokens
    token = min(int(settings.number("token", 0, 0, MAX_TOKENS)), len(tokens) - 1)
    index, within = locate(run.model, unit)
    figure = circuits.one_unit(run.trace, "encoder", index, token, within)
    caption = f"Unit {unit} of the encoder, which follows the {feature}, as it reads token {token}."
    return Scene(figure, caption, _outputs(run, settings))


def named_unit(run: Run, settings: Settings) -> Scene:
    """The unit that follows a feature, over the input and over another or the edited one."""
    feature, unit = _named(run, settings)
    if run.view.edits:
        traces, names = [run.unedited().trace, run.trace], ["untouched, the input", "the input"]
    else:
        others = (results.trace(run.model, replace(run.view, text=one)) for one in settings.others)
        traces, names = [run.trace, *others][:2], ["this input", "the other input"]
    figure = _as_value(lambda: painted.show(run.model, unit, traces, names=names))
    caption = (
        f"Unit {unit} of the encoder follows the {feature}. Red is a state above 0, and blue one "
        "below. A gate is shut at 0 and open at 1."
    )
    return Scene(figure, caption)


def _weights(run: Run, settings: Settings, kind: str, words: bool) -> Scene:
    _need(kind in run.model.sites.attention, run, "such attention")
    found = attention.maps(run.trace, kind, words)
    listed = glosses.glossary(run.model, run.trace.source)
    rows = [
        f"{row} ({english})" if row != END_LABEL and (english := gloss(listed, row)) else row
        for row in found.rows.labels
    ]
    head = _head(run, settings) if kind == "cross" else None
    weights, _ = found.of(head)
    figure = heatmaps.token_map(
        weights,
        rows,
        found.columns.labels,
        heatmaps.AXES[kind],
        MAP_SIZE,
        limits=style.up_to_peak(weights),
        fields=player.date_fields(run) if kind == "cross" and not words else (),
    )
    which = f" In head {head_label(*head)}." if head else " This is the mean over heads."
    caption = "Each row shows where the decoder looked to write it. Bright is a large weight."
    return Scene(
        figure, caption + (which if found.hidden.size > 1 else ""), _outputs(run, settings)
    )


def alignment(run: Run, settings: Settings) -> Scene:
    return _weights(run, settings, "cross", words=not run.task.fields(run.trace.source))


def self_attention(run: Run, settings: Settings) -> Scene:
    return _weights(run, settings, "decoder", words=False)


def self_attention_change(run: Run, settings: Settings) -> Scene:
    """What a forced start does to the decoder's self-attention."""
    _need("decoder" in run.model.sites.attention, run, "self-attention")
    free = results.trace(run.model, replace(run.view, prefix=""))
    if len(free.output_tokens) != len(run.trace.output_tokens):
        raise InputError("The forced output has another length, so the two maps do not line up.")
    forced, unforced = (attention.maps(trace, "decoder") for trace in (run.trace, free))
    change = forced.of(None)[0] - unforced.of(None)[0]
    reach = max(float(abs(change).max()), 0.01)
    labels = forced.rows.labels, forced.columns.labels, heatmaps.AXES["decoder"]
    figure = heatmaps.token_map(
        change, *labels, MAP_SIZE, quantity="change", limits=(-reach, reach)
    )
    caption = "How each weight changed, as the mean over heads. White is no change."
    return Scene(figure, caption, [("Unforced", free.text), ("Forced", run.trace.text)])


def cross_matrices(run: Run, settings: Settings) -> Scene:
    _need("decoder" in run.model.sites.attention, run, "queries, keys and values")
    head = _head(run, settings) or (0, 0)
    caption = f"Head {head_label(*head)}. The arrow takes the softmax of each scaled row."
    return Scene(matrices.cross_attention(run.trace, *head), caption, _outputs(run, settings))


def every_head(run: Run, settings: Settings) -> Scene:
    _need("cross" in run.model.sites.attention, run, "attention")
    maps = attention.maps(run.trace, "cross")
    figure = _as_value(lambda: player.gallery(run, "cross", maps, None, False))
    caption = "Each head's map has a row for each step, and a column for each input token."
    return Scene(figure, caption, _outputs(run, settings))


def masks(run: Run, settings: Settings) -> Scene:
    """Which tokens each one may attend to, in a family of Transformers."""
    family = settings.one_of("family", ("encoder-decoder", "encoder", "decoder"))
    source, output = run.trace.source_tokens, run.trace.output_tokens
    tokens = [token for token in source if token != END_LABEL]
    both_ways = 0 if family == "decoder" else len(tokens)
    if family != "encoder":
        tokens = [*tokens, *(token for token in output if token != END_LABEL)]
    if len(tokens) > MOST_MASKED:
        raise InputError(f"This figure has room for {MOST_MASKED} tokens. Type a shorter input.")
    labels = list(map(visible, tokens))
    allowed = families.mask(len(tokens), len(tokens), both_ways).tolist()
    rows = [
        Row(label, [Cell("✓" if sees else "", sees) for sees in row], size=13, height=24)
        for label, row in zip(labels, allowed, strict=True)
    ]
    captions = {
        "encoder": "An encoder: every token sees every other, and nothing is written.",
        "decoder": "A decoder: input and output are one text, and no token sees a later one.",
    }
    whole = "An encoder–decoder: the input sees all of itself. The output sees it and its past."
    return Scene(board([Block([heading("may see", labels), *rows])]), captions.get(family, whole))


def forcing(run: Run, settings: Settings) -> Scene:
    """One training example, with the model's loss at each step."""
    target = settings.text("target") or run.trace.text
    trace = results.forced_trace(run.model, run.trace.source, target, run.view.edits)
    wanted = list(map(visible, trace.output_tokens))
    guesses = [visible(step[0][0]) for step in trace.candidates]
    losses = [Cell(f"{loss:z.2f}", loss) for loss in (-trace.log_probs).tolist()]
    rows = [
        heading("step", list(map(str, range(len(wanted))))),
        Row("it reads", list(map(Cell, [START_LABEL, *wanted[:-1]])), size=20, height=44),
        Row("it guesses", list(map(Cell, guesses)), size=20, height=44),
        Row("the target", list(map(Cell, wanted)), size=20, height=44),
        Row("loss", losses, (0, 5), 16, 44),
    ]
    caption = "Each column is a step. Its loss is −log p of the target's token."
    return Scene(board([Block(rows)]), caption, [("Input", trace.source), ("Target", target)])


def by_length(run: Run, settings: Settings) -> Scene:
    """The task's texts as vectors, made longer, in this model and in one of the other kind."""
    _need(run.task.grows, run, "texts that can be made longer")
    texts = tuple(dict.fromkeys([run.trace.source, *run.task.lines]))
    added = int(settings.number("added", 0, 0, growing.most_added(len(texts))))
    if run.view.edits:
        raise InputError("This figure shows no edits. Use the Length tab's, which is “similarity”.")
    unlike = [one for one in run.family if one.sites.fixed_context != run.model.sites.fixed_context]
    caption = "The redder a cell, the more alike two texts look to the decoder."
    return Scene(_similarity((run.model, *unlike[:1]), texts, added), caption)


@results.shared(64)
def _similarity(models: tuple[Model, ...], texts: tuple[str, ...], added: int) -> Figure:
    return similarity.by_length({library.title(model): model for model in models}, texts, added)


def phrases(run: Run, _: Settings) -> Scene:
    figure, finding = phrase_ranking.ranking(run, WEIGHT)
    return Scene(figure, f"{finding} Each number is a log p.")


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Run, Settings], Scene]
    settings: tuple[str, ...] = ()  # its own, beside those of the app's links


PICTURES = {
    "network": Kind(network, ("others",)),
    "decoding": Kind(decoding, ("others",)),
    "states": Kind(states, ("others", "gate", "at")),
    "contexts": Kind(contexts, ("others",)),
    "named-unit": Kind(named_unit, ("others", "feature")),
    "cell": Kind(cell, ("others", "feature", "token")),
    "alignment": Kind(alignment, ("others",)),
    "self-attention": Kind(self_attention, ("others",)),
    "self-attention-change": Kind(self_attention_change),
    "matrices": Kind(cross_matrices, ("others",)),
    "every-head": Kind(every_head, ("others",)),
    "family-mask": Kind(masks, ("family",)),
    "forcing": Kind(forcing, ("target",)),
    "by-length": Kind(by_length, ("added",)),
    "phrases": Kind(phrases),
    "gradient-reach": Kind(learning.gradient_reach, ("start", "trained", "gain")),
    "training": Kind(learning.training, ("mistake",)),
}
