"""A tiny Transformer trained live, alone or beside one with a classic mistake."""

import streamlit as st

from explorer_core.decoding.generation import decode
from explorer_core.figures import curves, heatmaps
from explorer_core.figures.heatmaps import AXES
from explorer_core.models.transformer import Transformer
from explorer_core.text.dates.reading import read_date
from explorer_core.text.words import shortened
from explorer_core.trace import attention
from explorer_core.training import lab
from explorer_core.training.lab import Experiment, Snapshot
from explorer_core.ui import frame, markup
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.lab.lab_queue import BENCH
from explorer_core.ui.state import hosting, view
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.row import row

DATE = "25 December 2026"
TAUGHT = "“3 March 2026”, “March 3, 2026” and “3 Mar 2026”"
LONGEST = 40  # characters
LONGEST_OUTPUT = 24  # shown, of a model that never stops
RUNS = {
    lab.HEALTHY: (
        "Healthy",
        "A Transformer of one layer a side learns three ways of writing a date, from nothing. "
        "Watch its attention find the year, the month and the day as the loss falls.",
    ),
    lab.NO_SHIFT: (
        "No shift",
        "The decoder reads the very token that it is asked for, so it learns to copy, and the loss "
        "drops to 0 at once. Running free, it has nothing right to copy.",
    ),
    lab.PADDING: (
        "Padding in the loss",
        f"Targets are padded from 11 tokens to {lab.PADDED_LENGTH}, and the padding counts. It is "
        "easy to predict, so the reported loss is about half of the real one (dashed). The model "
        "still learns: what breaks is the measurement.",
    ),
    lab.NO_MASK: (
        "No causal mask",
        "Each step can see the next input, which is its own answer, so the loss becomes perfect. "
        "Running free, there is no next input yet.",
    ),
}
MISTAKE = Choice("mistake", lab.HEALTHY, {name: title for name, (title, _) in RUNS.items()})
SNAPSHOT = Choice("snapshot", 0, belongs_to=(MISTAKE,), linked=False)
WRONG = "#d55e00"


def _colour(experiment: Experiment) -> str:
    return Transformer.about.colour if experiment.mistake == lab.HEALTHY else WRONG


def _loss_chart(experiments: list[Experiment], step: int, height: int) -> None:
    points = []
    for experiment in experiments:
        for snapshot in experiment.snapshots:
            point = {"series": RUNS[experiment.mistake][0], "x": snapshot.step}
            points.append(point | {"y": snapshot.reported_loss})
            if experiment.mistake == lab.PADDING:
                points.append(point | {"y": snapshot.real_loss, "baseline": True})
    markup.caption("The loss that training reports.", "Lower should be better.")
    colours = {RUNS[experiment.mistake][0]: _colour(experiment) for experiment in experiments}
    titles = "training step", "loss, nats a token"
    chart = curves.lines(
        points, colours, titles, height, limit=(step, f"step {step}"), reach=lab.STEPS
    )
    figures.show(chart, "loss", "The training loss by step")


def _state(experiment: Experiment, snapshot: Snapshot, text: str, width: int) -> None:
    trace = decode(snapshot.model, text)
    right = read_date(text).verdict(trace.text)
    sign, classes = ("✓ right", "verdict") if right else ("✗ wrong", "verdict wrong")
    verdict = tag("span", sign, classes=classes)
    said = shortened(trace.text, LONGEST_OUTPUT) or "(nothing: it ends at once)"
    # The verdict comes first, since a model that never stops overflows its card.
    output = tag("p", "" if right is None else verdict, said, classes="output long line")
    note = (
        f"new dates in its 3 forms: {round(snapshot.exact * lab.HELD_OUT)} of {lab.HELD_OUT} right"
    )
    title = f"{RUNS[experiment.mistake][0]}, step {snapshot.step}"
    markup.card_row([markup.card(title, _colour(experiment), output, note=note)])
    if day := read_date(text).day:  # the same rows in every snapshot
        trace = decode(snapshot.model, text, target=day.isoformat())
    weights = attention(trace, "cross").mean(axis=(0, 1))
    labels = trace.output_tokens, trace.source_tokens
    chart = heatmaps.token_map(weights, *labels, AXES["cross"], (width, 330), numbered=False)
    figures.show(chart, f"alignment-{experiment.mistake}", "Cross-attention, mean over heads")


def _draw(experiments: list[Experiment], text: str, step: int | None) -> None:
    """At ``step`` or, for None, as far as each has come."""
    shown = [
        next((one for one in experiment.snapshots if one.step == step), experiment.snapshots[-1])
        for experiment in experiments
    ]
    loss, *places = st.columns(1 + len(experiments), gap="medium")
    with loss:
        _loss_chart(experiments, max(one.step for one in shown), 365)
    for place, experiment, snapshot in zip(places, experiments, shown, strict=True):
        with place:
            _state(experiment, snapshot, text, 1200 // (1 + len(experiments)))


@st.fragment(run_every=1.0)
def _live(experiments: list[Experiment], text: str) -> None:
    unfinished = next((one for one in experiments if not one.done), None)
    if unfinished is None:
        view.visit().pop("training", None)
        st.rerun()
    step = unfinished.snapshots[-1].step
    status = f"Training “{RUNS[unfinished.mistake][0]}”: step {step} of {lab.STEPS}."
    waiting = "Waiting: this server trains one run at a time, and another visitor's is under way."
    st.progress(step / lab.STEPS, waiting if view.visit().get("waiting") else status)
    _draw(experiments, text, None)
    # Last, because Streamlit fades whatever a slow run has not drawn yet.
    view.visit()["waiting"] = not BENCH.train(view.visit(), unfinished)


def _describe_runs() -> None:
    markup.notices(["This public server trains nothing. Run the explorer at home to train these."])
    markup.card_row(
        markup.card(
            title, Transformer.about.colour if name == lab.HEALTHY else WRONG, tag("p", does)
        )
        for name, (title, does) in RUNS.items()
    )


def _train_again(mistake: str) -> None:
    BENCH.start_again(mistake)
    _set_training(True)


def _set_training(training: bool) -> None:
    view.visit()["training"] = training
    view.choose(SNAPSHOT, None)


def _show() -> None:
    if hosting.is_public():
        _describe_runs()
        return
    run, visit = frame.current(), view.visit()
    own = bool(run.task.fields(run.trace.source)) and len(run.trace.source) <= LONGEST
    text = run.trace.source if own else DATE
    with row("lab-choices") as line:
        mistake = line.pick("Run", MISTAKE)
        experiments = [BENCH.experiment(name) for name in dict.fromkeys([lab.HEALTHY, mistake])]
        done = all(experiment.done for experiment in experiments)
        training = not done and visit.get("training", False)
        if done and hosting.is_host():  # everyone shares these runs
            line.button("Train again", lambda: _train_again(mistake))
        elif not done:
            label = "Stop training" if training else "Train"
            line.button(label, lambda: _set_training(not training), classes="primary")
        line.caption("", RUNS[mistake][1])
    if not own:
        markup.notices([f"The lab's models read only short dates, so these show {DATE}."])
    elif not lab.is_taught(text):
        markup.notices([f"The lab trains only on dates written like {TAUGHT}. Expect a mistake."])
    if training:
        _live(experiments, text)
    else:
        step = None
        if last := experiments[0].snapshots[-1].step:
            step, scale = (
                view.chosen(SNAPSHOT, range(last + 1), last),
                (0, last, lab.SNAPSHOT_EVERY),
            )
            with row("snapshot", "scale") as line:
                line.slider("Training step", step, scale, lambda at: view.choose(SNAPSHOT, int(at)))
        _draw(experiments, text, step)
    markup.how_to_read(
        f"A card shows a model's own output for “{markup.literal(text)}”, and the map below it its "
        "cross-attention when given the right one. It trains only on dates like "
        f"{TAUGHT}. All runs share one seed and the same batches, so the "
        "mistake is the only difference. The slider goes back through the snapshots.",
        r"\theta \leftarrow \theta - \eta\, \operatorname{Adam}\big(\nabla_\theta \mathcal{L}\big)",
    )


TAB = Tab("train", "Train one live, and break it", _show, (MISTAKE, SNAPSHOT))
