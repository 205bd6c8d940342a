"""What each step of the lesson reveals, computed by the step's own model."""

from collections.abc import Callable, Iterable

from explorer_core.analysis import attention, gradients, growing
from explorer_core.charts import heatmaps, style
from explorer_core.charts.heatmaps import AXES
from explorer_core.decoding.generation import translate
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.lesson.lesson_steps import CLAUSES_ADDED, OTHER_DATES
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import figures, gradient_curves, player
from explorer_core.ui.widgets.departures import departures

UNITS_SHOWN = 24
SIZE = 740, 490


def _outputs(run: Run, titled: Iterable[tuple[str, str]]) -> None:
    markup.card_row(
        markup.card(
            title, run.model.network.colour, tag("p", text or "(nothing)", classes="output")
        )
        for title, text in titled
    )


def _contexts(run: Run) -> None:
    trace = run.trace
    markup.caption(
        "What the decoder read at each step.",
        f"The first {UNITS_SHOWN} of the {trace.contexts.shape[1]} numbers of c."
        + " All are 0." * (not trace.contexts.any()),
    )
    units = list(map(str, range(UNITS_SHOWN)))
    chart = heatmaps.token_map(
        trace.contexts[:, :UNITS_SHOWN],
        trace.output_tokens,
        units,
        (AXES["cross"][0], "unit of c"),
        SIZE,
        quantity="value",
        limits=(-1, 1),
    )
    figures.show(chart, "evidence", "The context vector at each step")


def _map(run: Run, kind: str = "cross", words: bool = False) -> None:
    maps = attention.maps(run.trace, kind, words)
    several = maps.hidden.size > 1
    markup.caption(
        "Attention, as the mean over heads." if several else "Attention.",
        "Each row shows where the decoder looked to write that token.",
    )
    fields = player.date_fields(run) if kind == "cross" else ()
    labels = maps.rows.labels, maps.columns.labels
    weights, _ = maps.of(None)
    limits = style.up_to_peak(weights)
    chart = heatmaps.token_map(weights, *labels, AXES[kind], SIZE, limits=limits, fields=fields)
    figures.show(chart, "evidence", "Attention weights")


def _vector(run: Run) -> None:
    _outputs(run, [(run.trace.source, run.trace.text)])
    _contexts(run)


def _swap(run: Run) -> None:
    _outputs(
        run, [("With its own c", run.unedited().trace.text), ("With the other c", run.trace.text)]
    )
    _contexts(run)


def _gates(run: Run) -> None:
    texts = [run.trace.source, *OTHER_DATES]
    _outputs(run, zip(texts, translate(run.model, texts, edits=run.view.edits), strict=True))
    _contexts(run)


def _gradient(run: Run) -> None:
    models = [library.model(name) for name in gradient_curves.COMPARED]
    text = gradients.long_input(run.trace.source)
    markup.caption("The gradient, by distance.", gradient_curves.shares_left(models, text, False))
    figures.show(
        gradient_curves.chart(models, text, False, 540), "evidence", "Gradient by distance"
    )


def _bottleneck(run: Run) -> None:
    parts = growing.grown(run.trace.source, CLAUSES_ADDED)
    markup.caption("Input:", " ".join(parts))
    departures(run, parts, stacked=True)


def _aligned(run: Run, kind: str = "cross", words: bool = False) -> None:
    _outputs(run, [(run.trace.source, run.trace.text)])
    _map(run, kind, words)


def _heads(run: Run) -> None:
    plain = run.unedited()
    _outputs(run, [("Every head on", plain.trace.text), ("L1 H0 off", run.trace.text)])
    markup.caption("The eight heads,", "with that one off. A row of a map is an output token.")
    player.gallery(run, "cross", attention.maps(run.trace, "cross"), None, False, fixed=True)


def _t5(run: Run) -> None:
    french = run.trace.source.replace("German", "French")
    _outputs(
        run,
        [
            ("… to French", results.translations(run.model, [french])[0]),
            ("… to German", run.trace.text),
        ],
    )
    _map(run)


EVIDENCE: dict[str, Callable[[Run], None]] = {
    "vector": _vector,
    "swap": _swap,
    "gates": _gates,
    "gradient": _gradient,
    "bottleneck": _bottleneck,
    "attention": _aligned,
    "order": lambda run: _aligned(run, words=True),
    "mask": lambda run: _aligned(run, "decoder"),
    "heads": _heads,
    "t5": _t5,
}
