"""The box for a second input, which several pages compare with the shared one."""

from collections.abc import Sequence

from explorer_core.ui import widgets
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import view
from explorer_core.ui.widgets import controls


def other(suggested: str | None) -> str:
    """What the visitor typed, or else the suggestion."""
    return view.focus().get("other", suggested or "")


def box(suggested: str | None, label: str = "The other input:") -> Html:
    """It sends "other", for ``keep``."""
    field = (
        controls.text_with_breaks if "\n" in other(suggested) + view.get().text else controls.text
    )
    typed = field(other(suggested), "other", placeholder="Type one that differs in a word")
    stale = suggested and other(suggested) != suggested
    reset = controls.button("Suggest one", send="other", value=[None, ""]) if stale else ""
    return Html(tag("label", label, typed, classes="grows") + reset)


def keep(sent: Sequence[str]) -> None:
    """An empty box goes back to the suggestion."""
    if sent[1].strip():
        widgets.remember("other", sent[1])
    else:
        widgets.forget("other")
    forget_places()


def forget_places() -> None:
    """What was picked among the other input's tokens."""
    widgets.forget("shut")
    widgets.forget("inside")
