"""Cho et al.'s experiment, for a typed phrase."""

from functools import partial

from explorer_core.analysis.phrases import WEIGHT
from explorer_core.text.phrases import LONGEST_PHRASE
from explorer_core.ui import markup
from explorer_core.ui.state import view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice, switch
from explorer_core.ui.widgets import figures, phrase_ranking
from explorer_core.ui.widgets.row import Row, row

MIX = Choice("mix", WEIGHT, [step / 20 for step in range(21)])
OWN = switch("own")
CHOS_MODEL = "en-fr-gru"


def _try(phrase: str, is_suited: bool) -> None:
    if not is_suited:
        view.choose_model(CHOS_MODEL)
    view.change(text=phrase)
    view.choose(OWN, None)


def _examples(line: Row, run: Run) -> None:
    for phrase in phrase_ranking.EXAMPLES:
        line.button(phrase, partial(_try, phrase, phrase_ranking.suits(run.model)))


def is_shown(run: Run) -> bool:
    """Draw the row of controls, and say whether the input is to be looked up in the table."""
    with row("phrases") as line:
        _examples(line, run)
        if not phrase_ranking.phrase_in(run):
            advice = f"Type up to {LONGEST_PHRASE} English words, with no full stop, or pick these."
            line.caption("Rescore a real phrase table.", advice)
            return False
        if not view.chosen(OWN):
            label = "Weight w of the table"
            line.slider(label, view.chosen(MIX), (0, 1, 0.05), partial(view.choose, MIX))
        return not line.toggle("Score candidates of my own", OWN)


def show(run: Run) -> None:
    figure, finding = phrase_ranking.ranking(run, view.chosen(MIX))
    markup.caption(finding, "Each number is a log p, and the best in a column is the brightest.")
    figures.show(figure, "phrase-ranking", "A phrase's translations, ranked", run.changes)
    markup.how_to_read(
        "The table counts how often each French phrase was aligned with the English one in the "
        "training pairs. Cho et al. added their network's score to such a table's, as one more "
        "feature of a translation system. On our dev sentences, this even mixture picks the "
        "reference's phrase less often than the table alone, except among phrases that the table "
        "saw under five times. Our network learned from whole sentences, and theirs from phrases.",
        r"(1 - w) \sum_t \log p(y_t \mid y_{<t}, x) + w \log \frac{n(x, y)}{n(x)}",
    )
