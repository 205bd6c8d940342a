"""A box of typed lines, which the browser keeps as a draft."""

from explorer_core.ui.glue import components
from explorer_core.ui.markup import tag
from explorer_core.ui.state import view


def lines(label: str, key: str, default: str, height: int) -> str:
    """No link holds them, but they outlive a change of page, a reload and the tab."""
    value = default if (draft := view.draft(key)) is None else draft
    # HTML drops a newline that opens a textarea.
    box = tag(
        "textarea", "\n", value, data_send="typed", data_draft=key, style=f"height: {height}px"
    )
    html = tag("label", label, box, classes="own-lines")
    components.live(key, html, typed=lambda sent: view.keep_draft(key, sent[1]))
    return value
