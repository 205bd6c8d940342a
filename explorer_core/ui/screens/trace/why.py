"""Why this token and not that one: what the difference of their logits depends on."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from explorer_core.analysis import attribution, typed_tokens
from explorer_core.analysis.progress import Progress
from explorer_core.decoding.scoring import pair_of
from explorer_core.errors import InputError
from explorer_core.figures.boards import Block, Cell, Row, board
from explorer_core.models.model import Model
from explorer_core.text.numbers import percent, signed
from explorer_core.text.words import visible
from explorer_core.trace import Array
from explorer_core.ui import frame, markup
from explorer_core.ui.glue import components
from explorer_core.ui.markup import tag
from explorer_core.ui.screens.trace import attribution_maps, pairs
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import OUTPUT, Choice, Tab
from explorer_core.ui.state.view import View
from explorer_core.ui.widgets import controls, figures

MODE = Choice("mode", "token", {"token": "One token", "maps": "Is attention the explanation?"})
STEP = Choice("step", 0, belongs_to=OUTPUT)
FOIL = Choice("foil", "", belongs_to=(STEP,))


@results.shared(64, keyed=4)
def _why(model: Model, asked: View, step: int, foil: int, progress: Progress) -> attribution.Why:
    return attribution.explain_step(model, results.trace(model, asked), step, foil, progress)


def _opening_choice(run: Run) -> tuple[int, str | None]:
    """Where a contrasting input's output parts from this one, or else the closest call."""
    try:
        pair = pairs.suggested(run) or "", run.trace.source
        case = pairs.prepare(run.model, pair, None, "")
        step, written = len(case.written), (*case.written, case.contrast[1])
        if tuple(pair_of(run.model, run.trace)[1][: step + 1]) == written:
            return step, run.model.tokenizer.labels[case.contrast[0]]
    except InputError:
        pass  # there is no other input, or it has the same output
    return int(
        np.argmin([first[1] - second[1] for first, second, *_ in run.trace.candidates])
    ), None


def _pick_foil(step: int, foil: str) -> None:
    view.choose(STEP, step)
    view.choose(FOIL, foil or None)


def _controls(
    run: Run,
    step: int,
    foil: str,
    rivals: Sequence[tuple[str, float]],
    read: Callable[[str], int],
) -> None:
    """``read`` gives the id that a typed token has at this step."""
    labels = run.model.tokenizer.labels

    def pick(typed: Sequence[str]) -> None:
        text = typed[1].rstrip()
        with suppress(InputError):  # the page says why, under the box
            label = labels[read(text)]
            text = label if label.strip() == text else text  # so that the link holds its spacing
        _pick_foil(step, text)

    tokens = (
        controls.button(visible(token), send="step", value=at, **controls.pressed(at == step))
        for at, token in enumerate(run.trace.output_tokens)
    )
    written = tag("div", *tokens, classes="written", data_roving=True, data_one_of=True)
    buttons = (
        controls.button(
            tag("b", visible(token)),
            f" {percent(chance)}",
            send="foil",
            value=token,
            **controls.pressed(token == foil),
        )
        for token, chance in rivals
    )
    own = "" if foil in dict(rivals) else foil.strip()
    box = controls.text(own, "typed", placeholder="or any token", aria_label="Another token")
    others = tag("div", *buttons, box, classes="line")
    components.live(
        "foils",
        tag("div", "Why this token", written, "and not", others, classes="foils"),
        step=lambda at: _pick_foil(at, ""),
        foil=lambda token: _pick_foil(step, token),
        typed=pick,
    )


def _painted(label: str, tokens: Sequence[str], falls: Array, reach: float) -> Row:
    cells = [
        Cell(visible(token), fall, signed(fall, 1), f"Without “{visible(token)}”: {-fall:+.3f}")
        for token, fall in zip(tokens, falls.tolist(), strict=True)
    ]
    return Row(label, cells, (-reach, reach), 26)


def _finding(token: str, rival: str, margin: float, is_forced: bool) -> str:
    """A token that was forced, sampled or chosen by a beam may trail its rival."""
    name = f"The forced “{token}”" if is_forced else f"“{token}”"
    return f"{name} {'leads' if margin >= 0 else 'trails'} “{rival}” by {abs(margin):.1f} logits."


def _strongest(falls: Sequence[float], tokens: Sequence[str]) -> str:
    if max(falls, default=0) <= 0:
        return ""
    return f" In the source, “{visible(tokens[int(np.argmax(falls))])}” speaks for it most."


def _draw() -> None:
    show = attribution_maps.show if view.chosen(MODE) == "maps" else _one_token
    show(frame.current())


def _one_token(asked: Run) -> None:
    if asked.view.edits:
        markup.notices(["These figures are of the untouched model."], "hint")
    run = asked.unedited()
    model, trace, target = run.model, run.trace, pair_of(run.model, run.trace)[1]
    opening, partner = _opening_choice(run)
    step = view.chosen(STEP, range(len(target)), opening)
    own = model.tokenizer.labels[target[step]]
    rivals = [candidate for candidate in trace.candidates[step] if candidate[0] != own]
    foil = view.typed(FOIL) or (step == opening and partner) or rivals[0][0]
    read = partial(
        typed_tokens.at_step,
        model,
        before=target[:step],
        written=target[step],
        candidates=trace.candidates[step],
    )
    _controls(run, step, foil, rivals, read)
    is_offered = foil in dict(rivals) or (step == opening and foil == partner)
    rival = model.tokenizer.id_of[foil] if is_offered else read(foil)
    word, foil = foil.strip(), model.tokenizer.labels[rival]
    if len(foil.strip()) < len(word):
        piece = f"“{word[:30]}” is not one token here, so its first piece stands in."
        markup.notices([piece], "hint")
    if rival == target[step]:
        raise InputError("That is the token itself. Choose another to compare it with.")
    with markup.progress("Leaving out each token.") as report:
        why = _why(model, run.view, step, rival, report)
    token, share = visible(trace.output_tokens[step]), float(why.output_share[step])
    from_output = f"{percent(share)} of the effect comes from the output so far."
    from_output = from_output if step else "Nothing is written yet."
    source, output = why.source[step, :-1], why.output[step, :step]
    markup.caption(
        _finding(token, visible(foil), float(why.margins[step]), step < trace.forced)
        + _strongest(source.tolist(), trace.source_tokens),
        f"We delete each token in turn: red ones speak for “{token}”, and blue ones against. "
        + from_output,
    )
    reach = float(np.abs([*source, *output]).max()) or 1.0
    rows = [_painted("", trace.source_tokens[:-1], source, reach)]
    if trace.cross_attention is not None:
        weights = trace.cross_attention[:, :, step, :-1].mean(axis=(0, 1)).tolist()
        rows.append(Row("mean attention", [Cell(f"{weight:.2f}", weight) for weight in weights]))
    blocks = [Block(rows, "The source")]
    if step:
        earlier = _painted("", trace.output_tokens[:step], output, reach)
        blocks.append(Block([earlier], "The output so far"))
    figures.show(board(blocks, 110), "why", "How far the lead falls without each token")
    markup.how_to_read(
        "Asking why a token was written mostly finds the word that it translates. Asking why it "
        "beat a rival finds what decided between the two, which attention may hardly touch. A "
        "deletion also moves the later tokens, and makes an input that the model never met.",
        r"m(x, y_{<t}) - m(\text{one token fewer}), \quad m = \text{logit}(a) - \text{logit}(b)",
    )


_CHOICES = (MODE, STEP, FOIL, attribution_maps.HEAD)
TAB = Tab("why", "Why this token?", _draw, _CHOICES, mode=MODE)
