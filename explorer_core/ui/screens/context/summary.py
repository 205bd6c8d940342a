"""How the summary forms: what the encoder knows so far, and how its state turns."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import streamlit as st

from explorer_core.analysis import context, effects, steering
from explorer_core.analysis.findings import states, wording
from explorer_core.analysis.findings.store import Findings, Guess
from explorer_core.figures import heatmaps
from explorer_core.figures.boards import Block, Cell, Row, board, heading
from explorer_core.text.numbers import percent
from explorer_core.text.words import narrow, visible
from explorer_core.ui import frame, markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import findings, library, results
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Tab
from explorer_core.ui.widgets import differences, figures

UNSURE = 0.5  # below this, a read-out's symbol is drawn as a dot


def _cell(field: str, guesses: list[Guess]) -> Cell:
    text = "".join(one.text if one.chance >= UNSURE else "·" * len(one.text) for one in guesses)
    hint = ", ".join(f"{one.text} ({percent(one.chance)})" for one in guesses)
    mean = sum(one.chance for one in guesses) / len(guesses)
    return Cell(text, mean, hint=f"The likeliest {field}: {hint}")


def _when_known(read: Mapping[str, list[list[Guess]]], tokens: Sequence[str], order: range) -> str:
    """Say after which token, in the ``order`` of reading, each field's guess is sure for good."""
    known = {}
    for field, by_token in read.items():
        texts = [_cell(field, by_token[at]).text for at in order]
        if "·" not in texts[-1]:
            known[field] = max((n + 1 for n, t in enumerate(texts) if t != texts[-1]), default=0)
    each = [
        f"the {field} after “{visible(tokens[order[known[field]]])}”"
        for field in sorted(known, key=known.__getitem__)
    ]
    return f"is sure of {', '.join(each)}" if each else "never becomes sure of any field"


def _read_outs(run: Run, found: Findings) -> None:
    read, order = found.read(run.trace), range(len(run.trace.source_tokens))
    whose = f"{run.model.name}'s encoder"
    if states.is_backward(states.cells_of(run.model)[0]):
        whose, order = f"Reading from the right, {whose}", order[::-1]
    unneeded = " With attention, the last state need not hold it all."
    markup.caption(
        f"{whose} {_when_known(read, run.trace.source_tokens, order)}.",
        "The yellower, the surer. A dot is a digit that it cannot yet tell."
        + ("" if run.model.sites.fixed_context else unneeded),
    )
    tokens = list(map(narrow, run.trace.source_tokens))
    rows = [
        Row(field, [_cell(field, guesses) for guesses in by_token], size=21)
        for field, by_token in read.items()
    ]
    block = Block([heading("after reading", tokens, 26), *rows])
    figures.show(
        board([block]),
        "read-outs",
        "Each field, as read from the state after each token",
        changes=run.changes,
    )


def _starts_kept(outputs: Sequence[str]) -> str:
    """Say how many of the shorter starts' ``outputs`` begin the last one. An empty one does not."""
    *shorter, whole = (output.rstrip(" .?!") for output in outputs)
    if not shorter:
        return "This input has no shorter start."
    kept = sum(whole.startswith(one) for one in shorter if one)
    if len(shorter) == 1:
        gives = "gives" if kept else "does not give"
        return f"The one shorter start of your input {gives} a start of its output."
    give = "gives" if kept == 1 else "give"
    return f"Of {len(shorter)} shorter starts of your input, {kept} {give} a start of its output."


def _prefixes(run: Run) -> None:
    source = run.trace.source
    instruction = source.removesuffix(run.task.bare(source))
    starts = steering.prefixes(source, instruction)
    edits = effects.fitting(run.model, run.view.edits, starts)
    left_out = " An edit that does not fit every start is left out."
    with st.spinner("Decoding each start."):
        outputs = results.translations(
            run.model, starts, run.view.beam, run.view.length_penalty, edits
        )
    markup.caption(
        _starts_kept(outputs),
        "Each is decoded as if the input ended there. What is new is marked."
        + differences.note(run.model)
        + ("" if edits == run.view.edits else left_out),
    )
    lines = []
    for at, (start, output) in enumerate(zip(starts, outputs, strict=True)):
        read = starts[at - 1] if at else instruction
        shown = read.removeprefix(instruction)
        shown = shown if len(shown) <= 30 else f"…{shown[-30:]}"
        lines.append(tag("span", shown, tag("b", start.removeprefix(read))))
        before = outputs[at - 1] if at else ""
        lines.append(tag("span", differences.marked(run.model, before, output)))
    st.html(tag("div", *lines, classes="pairs large"))


def _largest_jump(summaries: Mapping[str, Mapping[int, float]], tokens: Sequence[str]) -> str:
    """Give the token whose reading moves any of the curves most."""
    jumps = [
        (abs(curve[right] - curve[left]), left if name.endswith("←") else right)
        for name, curve in summaries.items()
        for left, right in pairwise(curve)
    ]
    return visible(tokens[max(jumps, default=(0, 0))[1]])


def _cosines(run: Run) -> None:
    curves, finding = {}, ""
    for model in run.family:
        if (other := run.of(model)).trace.source_tokens == run.trace.source_tokens:
            with st.spinner("Encoding each prefix."):
                summaries = context.formation(model, other.trace)
            title = library.title(model)
            title += ", untouched" if other.view.edits and not model.sites.gates else ""
            if model is run.model:
                jump = _largest_jump(summaries, run.trace.source_tokens)
                finding = f"The {library.title(model)} model's summary changes most at “{jump}”."
            for name, curve in summaries.items():
                dashed = name.endswith(("←", "layer 0"))
                curves[f"{title}: {name}"] = curve, model.network.colour, dashed
    markup.caption(finding, "A cosine of 1 means that the summary so far matches the finished one.")
    titles = "source token", "cosine"
    figure = heatmaps.token_curves(curves, run.trace.source_tokens, titles, 280)
    figures.show(
        figure, "formation", "Cosine of the running summary with the final one", changes=run.changes
    )


def _draw() -> None:
    run = frame.current()
    # A Transformer has no running state, so a recurrent model of its family stands for it.
    readable = (model for model in (run.model, *run.family) if findings.of(model).read_outs)
    method = ""
    if model := next(readable, None):
        method = "A linear read-out guesses each field from the state after each character. "
        method += f"{wording.read_outs(findings.of(model).read_outs)} "
        _read_outs(run.of(model), findings.of(model))
    else:
        _prefixes(run)
    _cosines(run)
    markup.how_to_read(
        f"{method}A recurrent encoder has a state after every token, and its last is the summary. "
        "A backward one finishes at the first token. A Transformer keeps no running state, so "
        "each prefix is encoded afresh and compared by what the decoder reads at its first step.",
        r"\cos(h_j,\, h_T), \qquad j = 1, \dots, T",
    )


TAB = Tab("summary", "How the summary forms", _draw, opens_on=("date-gru",))
