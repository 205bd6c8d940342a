"""Beam search as a tree that grows step by step."""

from dataclasses import replace

from explorer_core.analysis.beam_tree import Ending
from explorer_core.figures.player import wording
from explorer_core.figures.tree import beam_tree
from explorer_core.limits import MAX_BEAM, MAX_LENGTH_PENALTY
from explorer_core.text.numbers import signed
from explorer_core.text.tokenizer import END_LABEL
from explorer_core.text.words import shortened
from explorer_core.ui import frame, markup
from explorer_core.ui.state import results, view
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.row import row

OPENING_WIDTH = 4  # greedy decoding has no tree to show


GREEDY = Choice("greedy", False, (False, True), linked=False)  # if the visitor chose width 1


def _finding(best: Ending, greedy: Ending, width: int) -> str:
    own, other = (shortened(ending.text, 70) for ending in (best, greedy))
    if width == 1:
        return f"A beam of width 1 is greedy decoding, which writes “{own}”."
    if best.text == greedy.text:
        return f"The beam finds nothing better than greedy decoding: both write “{own}”."
    verdict = "beats" if best.score > greedy.score else "loses to"
    scores = [signed(ending.score, 3) for ending in (best, greedy)]
    return (
        f"The beam {verdict} greedy decoding: its “{own}” scores {scores[0]}, against "
        f"{scores[1]} for “{other}”"
    ) + ("" if other.endswith((".", "?", "!")) else ".")


def _draw() -> None:
    run = frame.current()
    now = run.view
    shown = now if now.beam > 1 or view.chosen(GREEDY) else replace(now, beam=OPENING_WIDTH)
    if is_whole := now.prefix[-1:] == (END_LABEL,):  # as when a hypothesis was opened in the player
        shown = replace(shown, prefix="")

    def set_width(width: float) -> None:
        view.choose(GREEDY, width == 1)
        view.change(beam=int(width))

    def set_penalty(penalty: float) -> None:
        view.change(beam=shown.beam, length_penalty=penalty)

    def play(rank: int) -> None:
        view.force(shown, tree.endings[rank].tokens)
        view.go_to("decoding")

    if is_whole:
        markup.notices(["The forced output is complete, so this search leaves it out."], "hint")
    with row("beam-choices") as line:
        line.slider("Width", shown.beam, (1, MAX_BEAM, 1), set_width)
        penalties = 0, MAX_LENGTH_PENALTY, 0.1
        line.slider("Length penalty α", now.length_penalty, penalties, set_penalty)
    with markup.progress("Searching.") as report:
        tree = results.tree(run.model, shown, report)
        greedy = results.tree(run.model, replace(shown, beam=1), report)
    markup.caption(
        _finding(tree.endings[0], greedy.endings[0], shown.beam),
        "A column is a step, with log p so far. Dashed boxes are pruned, and the winner's path is "
        "bold.",
    )
    # The penalty only ranks the finished hypotheses, so changing it does not replay the search.
    identity = hash((run.model, replace(shown, length_penalty=1.0)))
    figure = beam_tree(tree, run.model.network.colour, str(identity))
    searched = replace(run.trace, sampling=None, forced=0 if is_whole else run.trace.forced)
    changes = wording.changes(searched)
    figures.show(figure, "beam", changes=changes, open=play)
    markup.how_to_read(
        "Greedy decoding takes the likeliest token and never looks back. A beam keeps several "
        "outputs alive, extends each, and prunes back to its width; a finished one keeps its "
        "place. Every token lowers log p, so the finished ones are ranked with a length penalty.",
        r"\text{score}(y) = \frac{1}{|y|^{\alpha}} \sum_t \log p(y_t \mid y_{<t}, x)",
    )


TAB = Tab("beam", "Beam search", _draw, (GREEDY,), opens_on=("en-fr-transformer",), examples="beam")
