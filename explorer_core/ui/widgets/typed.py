"""A page's own text fields. They send through the log, so a click never overtakes the typing."""

from explorer_core.ui import widgets
from explorer_core.ui.glue import components
from explorer_core.ui.markup import tag
from explorer_core.ui.state import view
from explorer_core.ui.widgets import controls


def line(label: str, key: str, default: str) -> str:
    """The link holds it, under ``key``."""
    value = view.focus().get(key, default)
    html = tag("label", label, controls.text(value, "typed"), classes="own-line")
    components.live(f"own-{key}", html, typed=lambda sent: widgets.remember(key, sent[1]))
    return value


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
