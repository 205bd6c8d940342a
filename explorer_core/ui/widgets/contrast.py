"""The box for a second input, which a tab compares with the shared one."""

from explorer_core.ui.markup import tag
from explorer_core.ui.state import view
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import Row


def other_input() -> Choice[str]:
    """Declare a tab's second input. It is half of a pair, and so goes when the first one does."""
    return Choice("other", "", belongs_to=("text",))


def box(line: Row, choice: Choice[str], suggested: str | None) -> None:
    """An empty box goes back to the suggestion."""
    other = view.typed(choice, suggested)
    field = controls.text_with_breaks if "\n" in other + view.get().text else controls.text
    typed = field(other, "other", placeholder="Type one that differs in a word")
    line.add(
        tag("label", "The other input:", typed, classes="grows"),
        other=lambda sent: view.choose(choice, sent[1] if sent[1].strip() else None),
    )
    if suggested and other != suggested:
        line.button("Suggest one", lambda: view.choose(choice, None))
