"""Beam search as a tree that grows step by step."""

from dataclasses import replace

from explorer_core.figures.player import wording
from explorer_core.figures.tree import beam_tree
from explorer_core.limits import MAX_BEAM, MAX_LENGTH_PENALTY
from explorer_core.text.tokenizer import END_LABEL
from explorer_core.ui import frame, markup
from explorer_core.ui.state import results, view
from explorer_core.ui.state.site import Choice, Tab
from explorer_core.ui.widgets import figures
from explorer_core.ui.widgets.row import row

OPENING_WIDTH = 4  # greedy decoding has no tree to show


GREEDY = Choice("greedy", False, (False, True), linked=False)  # if the visitor chose width 1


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
        line.caption(
            "Each column is a step, best first, with log p so far.",
            "Solid boxes are kept, dashed ones are the best of the pruned, and filled ones are "
            "finished. At the end, the winner's path is bold.",
        )
        line.slider("Width", shown.beam, (1, MAX_BEAM, 1), set_width)
        penalties = 0, MAX_LENGTH_PENALTY, 0.1
        line.slider("Length penalty α", now.length_penalty, penalties, set_penalty)
    with markup.progress("Searching.") as report:
        tree = results.tree(run.model, shown, report)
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


TAB = Tab("beam", "Beam search", _draw, (GREEDY,))
