"""A box of typed lines, which the browser keeps as a draft."""

from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import view
from explorer_core.ui.state.visitor import Handler


def lines(label: str, key: str, default: str) -> tuple[Html, str, Handler]:
    """Give the box, its text, and the handler of its event "typed".

    No link holds the lines, but they outlive a change of page, a reload and the tab.
    """
    value = default if (draft := view.draft(key)) is None else draft
    # HTML drops a newline that opens a textarea.
    box = tag("textarea", "\n", value, data_send="typed", data_draft=key, data_key=key, rows=10)
    html = tag("label", label, box, classes="own-lines")
    return html, value, lambda sent: view.keep_draft(key, sent[1])
