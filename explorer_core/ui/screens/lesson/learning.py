"""The lessons' figures about learning: how far a gradient reaches, and a short run of training."""

from explorer_core.analysis import gradients
from explorer_core.course.lesson import Scene
from explorer_core.decoding.generation import translate
from explorer_core.figures import curves
from explorer_core.models.model import Model
from explorer_core.models.transformer import Transformer
from explorer_core.text.words import shortened
from explorer_core.trace import Array
from explorer_core.training import lab
from explorer_core.ui import markup
from explorer_core.ui.screens.lesson.settings import Settings
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets.gradient_curves import COMPARED, FAR, STARTS

HEIGHT = 420
TRAINING_STEPS = 100  # a few seconds, in which each mistake already shows
MISTAKES = {lab.NO_SHIFT: "No shift", lab.PADDING: "Padding counted", lab.NO_MASK: "No mask"}
WRONG = "#d55e00"


@results.shared(16)
def _amplified(model: Model, text: str, gain: float) -> Array:
    return gradients.by_distance(gradients.amplified(model, gain), text)


def gradient_reach(run: Run, settings: Settings) -> Scene:
    """The three date cells' gradients. A ``gain`` multiplies the untrained plain cell's U."""
    start, trained = (
        settings.one_of("start", STARTS),
        settings.one_of("trained", ("0", "1")),
    )
    text, models = gradients.long_input(run.trace.source), list(map(library.model, COMPARED))
    if settings.text("gain"):
        gain, models = settings.number("gain", 1, 0.1, 10), models[:1]
        norms = [_amplified(models[0], text, gain)]
    else:
        _, shut = STARTS[start or "ours"]
        norms = [results.reach(model, text, trained == "1", shut) for model in models]
    # As a share of the last token's, which stands just before the end token.
    shares = {library.title(model): one / one[1] for model, one in zip(models, norms, strict=True)}
    points = [
        {"series": title, "x": distance, "y": share}
        for title, some in shares.items()
        for distance, share in enumerate(some.tolist())
        if share > 0
    ]
    titles = "tokens back from the end of the input", "gradient, log scale"
    figure = curves.lines(points, library.colours(models), titles, HEIGHT, log=True)
    left = ", ".join(f"{title} {markup.power_of_ten(some[FAR])}" for title, some in shares.items())
    return Scene(figure, f"The gradient {FAR} tokens back, where the last token's is 1: {left}.")


@results.shared(4)
def experiment(mistake: str) -> lab.Experiment:
    trained = lab.Experiment(mistake, TRAINING_STEPS)
    while not trained.done:
        trained.advance()
    return trained


def training(run: Run, settings: Settings) -> Scene:
    """The lab's tiny Transformer, healthy and beside one with a ``mistake``."""
    runs = {"Healthy": experiment(lab.HEALTHY)}
    if mistake := settings.one_of("mistake", MISTAKES):
        runs[MISTAKES[mistake]] = experiment(mistake)
    points = [
        {"series": title, "x": snapshot.step, "y": snapshot.reported_loss}
        for title, one in runs.items()
        for snapshot in one.snapshots
    ]
    colours = dict(zip(runs, (Transformer.about.colour, WRONG), strict=False))
    figure = curves.lines(points, colours, ("training step", "reported loss"), HEIGHT - 60)
    outputs = []
    for title, one in runs.items():
        (written,) = translate(one.snapshots[-1].model, [run.trace.source])
        outputs.append((f"{title} then writes", shortened(written, 20) or "(nothing)"))
    caption = (
        f"The first {TRAINING_STEPS} steps of a tiny Transformer, too few to get a date right. "
        f"It is then given {run.trace.source}."
    )
    return Scene(figure, caption, outputs)
