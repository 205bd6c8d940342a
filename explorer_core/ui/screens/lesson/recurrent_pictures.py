"""The first lesson's pictures, each computed by its step's own model."""

from dataclasses import replace

from explorer_core.analysis import gradients, growing
from explorer_core.errors import InputError
from explorer_core.ui import markup
from explorer_core.ui.screens.lesson import parts
from explorer_core.ui.screens.lesson.step import Scene
from explorer_core.ui.state import findings, library
from explorer_core.ui.widgets import figures, gradient_curves, painted
from explorer_core.ui.widgets.departures import departures

OTHER_DATES = ("4 July 1776", "1/2/1999")
OTHER_MONTH = "25 February 2026"


def reading(scene: Scene) -> None:
    parts.network(scene)
    _, tokens, units = (states := scene.run.trace.encoder_gates["state"]).shape
    size = f"Each of the {tokens} states has {units} numbers. " if scene.revealed else ""
    markup.caption("The state after each token.", f"{size}These are the first few.")
    titles = "token just read", "unit"
    parts.vectors(states[0], scene.run.trace.source_tokens, titles, "states")


def vector(scene: Scene) -> None:
    trace, titles = scene.run.trace, ("token being written", "c, unit")
    parts.network(scene)
    if not scene.revealed:
        parts.outputs(scene.run, [(trace.source, trace.text)])
        return
    markup.caption("What the decoder read at each step.", "These are its first few numbers.")
    parts.vectors(trace.contexts, trace.output_tokens, titles, "context")


def edited(scene: Scene) -> None:
    run = scene.run
    parts.network(scene)
    parts.outputs(run, [("Untouched", run.unedited().trace.text), ("Now", run.trace.text)])


def update_gate(scene: Scene) -> None:
    parts.network(scene, inside=not scene.revealed)
    if scene.revealed:
        parts.outputs_for(scene.run, [scene.run.trace.source, *OTHER_DATES])


def reset_gate(scene: Scene) -> None:
    trace = scene.run.trace
    if not scene.revealed:
        parts.network(scene, inside=True)
        return
    parts.network(scene)
    twos = [at for at, token in enumerate(trace.source_tokens) if token == "2"]
    markup.caption("The candidate at each 2.", "These are its first few numbers.")
    names, titles = [f"token {at}" for at in twos], ("where the 2 stands", "unit")
    candidates = trace.encoder_gates["candidate"][0, twos]
    parts.vectors(candidates, names, titles, "candidates")


def month_unit(scene: Scene) -> None:
    run = scene.run
    unit = findings.named_unit(run.model, "month")
    if not unit:
        raise InputError(f"{run.model.name} has no stored unit for the month.")
    if scene.revealed:
        traces, names = [run.unedited().trace, run.trace], ("untouched, it", "shut, it")
    else:
        traces, names = [run.trace, parts.on_text(run, OTHER_MONTH).trace], ("this date", "another")
    markup.caption(
        f"Unit {unit.ranking[0]} of the encoder.",
        "Red is a state above 0 and blue one below. Yellow is an open gate and purple a shut one.",
    )
    painted.show(run.model, unit.ranking[0], traces, names=names)


def gradient(scene: Scene) -> None:
    models = [library.model(name) for name in gradient_curves.COMPARED]
    text, trained = gradients.long_input(scene.run.trace.source), "trained" in scene.settings
    shut = 0.0 if scene.settings.get("start") == "open" else 1.0
    markup.caption(
        "How much gradient reaches each token.",
        gradient_curves.shares_left(models, text, trained, shut),
    )
    chart = gradient_curves.chart(models, text, trained, 500, shut=shut)
    figures.show(chart, "gradient", "Gradient norm by distance")


def bottleneck(scene: Scene) -> None:
    run = scene.run if scene.revealed else replace(scene.run, family=[scene.run.model])
    sentences = growing.grown(run.trace.source, int(str(scene.settings["added"])))
    markup.caption("Input:", " ".join(sentences))
    departures(run, sentences, stacked=True)
    if not scene.revealed:
        text = " ".join(sentences)
        parts.network(replace(scene, run=parts.on_text(run, text)))
