"""What stands under a pretrained model's output: T5's one point, or BART's words to damage."""

from explorer_core.tasks.pretrained import MASK
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import row

MOST_WORDS = 40
DAMAGE = Choice("damage", "mask", {"mask": "Mask", "delete": "Delete"}, linked=False)


def show(run: Run) -> None:
    if run.task.instruction:
        markup.caption(
            "Text in, text out.",
            "Each example is another task, yet there is one model for them all. The "
            "opening words name the task, and even a verdict or a score is written as text.",
        )
    elif run.task.fills_gaps and f" {MASK}" in run.model.tokenizer.id_of:
        _damage(run.view.text)


def _damage(source: str) -> None:
    words = source.split()

    def damage(at: int) -> None:
        now = view.get().text.split()  # an earlier click may have damaged it already
        if len(now) == len(words) and now[at] == words[at]:
            now[at : at + 1] = [MASK] if view.chosen(DAMAGE) == "mask" else []
            view.change(text=" ".join(now))
        else:
            view.notify("No word was damaged, because the input had changed under that click.")

    buttons = (
        controls.button(word[:20], send="damage", value=at)
        for at, word in enumerate(words[:MOST_WORDS])
    )
    with row("words") as line:
        line.pick("Damage", DAMAGE)
        line.add(
            tag("span", "a word by clicking it. BART fills a mask, but may not notice a deletion.")
        )
        line.add(tag("span", *buttons, classes="switches", data_roving=True), damage=damage)
