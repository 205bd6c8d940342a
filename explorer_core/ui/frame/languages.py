"""The two languages of a multilingual model, under the input."""

from explorer_core.models.model import Model
from explorer_core.text.languages import english_name
from explorer_core.ui.state import view
from explorer_core.ui.widgets.row import row


def show(model: Model) -> None:
    if not (now := model.tokenizer.languages):
        return
    in_order = sorted(now.codes, key=english_name)
    titles = {code: f"{english_name(code)} ({code})" for code in in_order}

    def choose(source: str = "", target: str = "") -> None:
        """The other language stays as shown, or as an action that is not drawn yet has set it."""
        earlier = view.get().languages
        both = source or earlier[0] or now.source, target or earlier[1] or now.target
        view.change(languages=both, prefix="")  # a forced start may hold the old language's code

    with row("languages") as line:
        line.select("From", titles, now.source, lambda code: choose(source=code))
        line.select("into", titles, now.target, lambda code: choose(target=code))
