"""Teacher forcing, drawn for the user's own pair."""

import streamlit as st

from explorer_core.analysis.families import mask
from explorer_core.figures import heatmaps
from explorer_core.text.tokenizer import PAD_LABEL, START_LABEL
from explorer_core.text.words import visible
from explorer_core.trace import Trace
from explorer_core.ui import frame, markup
from explorer_core.ui.frame.edit_bar import FULL_HEAT
from explorer_core.ui.markup import marked, tag
from explorer_core.ui.state import results
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.row import row

TARGET = Choice("target", "", belongs_to=("text",))
PADDING = 3  # as if a longer target shared the batch


def _steps(forced: Trace, free: list[str]) -> list[list[str]]:
    target, blank = list(map(visible, forced.output_tokens)), [""] * PADDING
    padded = [*target, *[PAD_LABEL] * PADDING]
    width = max(len(padded), len(free))

    def against_target(tokens: list[str]) -> list[str]:
        labels = map(visible, tokens)
        return [
            marked([(label, [label] != target[at : at + 1])]) for at, label in enumerate(labels)
        ]

    losses = [
        tag(
            "span",
            f"{loss:z.2f}",
            classes="heat",
            style=f"--heat: {70 * min(loss / FULL_HEAT, 1):.0f}%",
        )
        for loss in (-forced.log_probs).tolist()
    ]
    rows: dict[str, list[str]] = {
        "Step": list(map(str, range(width))),
        "Decoder input": [START_LABEL, *padded[:-1]],
        "Target, one ahead": padded,
        "Counts in the loss": ["1"] * len(target) + ["0"] * PADDING,
        "Loss, −log p": [*losses, *blank],
        "Teacher-forced guess": against_target([some[0][0] for some in forced.candidates]),
        "Free-running output": against_target(free),
    }
    return [[tag("b", name), *cells, *[""] * (width - len(cells))] for name, cells in rows.items()]


def _what_each_step_sees(forced: Trace, by_attention: bool) -> None:
    written = [*forced.output_tokens, *[PAD_LABEL] * PADDING]
    read = [START_LABEL, *written[:-1]]
    allowed = mask(len(written), len(read), 0)
    if by_attention:
        allowed[:, len(forced.output_tokens) + 1 :] = 0
        markup.caption(
            "Causal and padding masks.",
            "A row may see the bright inputs: none ahead of it, and no column of padding.",
        )
    else:
        markup.caption(
            "No mask is needed.",
            "A recurrent step has read only the bright inputs, because it runs after them.",
        )
    titles = "target", "decoder input"
    chart = heatmaps.token_map(
        allowed, written, read, titles, (380, 340), quantity="may see", numbered=False
    )
    figures.show(chart, "masks", "The decoder inputs that each step may see")


def _finding(forced: Trace) -> str:
    guesses = [candidates[0][0] for candidates in forced.candidates]
    if not (missed := [at for at, one in enumerate(forced.output_tokens) if one != guesses[at]]):
        return "The model expects each token of this target, so it has little to learn from it."
    step = min(missed, key=lambda at: forced.log_probs[at])
    wanted, guess = forced.output_tokens[step], guesses[step]
    return (
        f"The model has most to learn at step {step}, where it expects “{visible(guess)}” and "
        f"the target has “{visible(wanted)}”."
    )


def _draw() -> None:
    run = frame.current()
    with row("own-target") as line:
        known = {case.source: case.wanted for case in run.task.hard_cases}
        target = line.line("Target", TARGET, known.get(run.trace.source, run.trace.text))
        line.caption("", "Type the right output for the input above, or a wrong one.")
    forced = results.forced_trace(run.model, run.trace.source, target, run.view.edits)
    markup.notices([notice for notice in forced.notices if notice not in run.trace.notices])
    table, masks = st.columns([9, 4], gap="medium")
    by_attention = "decoder" in run.model.sites.attention
    with table:
        markup.caption(
            _finding(forced),
            f"Its loss is {-forced.log_probs.mean():z.3f} a token. Each column is a step, and "
            "highlighted tokens differ from the target.",
        )
        st.html(markup.table(_steps(forced, run.trace.output_tokens), "steps"))
    with masks:
        _what_each_step_sees(forced, by_attention)
    order = (
        "All its inputs are known in advance, so a Transformer runs every step at once."
        if by_attention
        else "The steps still run one after another, because each needs the state before it."
    )
    markup.how_to_read(
        "In training the decoder reads the right output, shifted by one, so a slip at one step "
        f"never reaches the next. {order} Running free, it reads its own output, slips included. "
        "Padding fills a row up to the batch's longest, and $m_t = 0$ keeps it out of the loss.",
        r"\mathcal{L} = -\frac{\sum_t m_t \log p(y_t \mid y_{<t}, x)}{\sum_t m_t}",
    )


TAB = Tab("forcing", "Teacher forcing", _draw, (TARGET,), examples="forcing")
