"""The tab on length, whose modes compare our texts, the visitor's own, or twins."""

from explorer_core.ui import frame
from explorer_core.ui.screens.context import bottleneck, one_change, own_lines
from explorer_core.ui.state import view
from explorer_core.ui.state.site import Choice, Tab

_MODES = {
    "curves": ("By length", bottleneck.show),
    "lines": ("Your own lines", own_lines.show),
    "change": ("Change one part", one_change.show),
}
MODE = Choice("mode", "curves", {name: title for name, (title, _) in _MODES.items()})


def _draw() -> None:
    _, show = _MODES[view.chosen(MODE)]
    show(frame.current())


TAB = Tab("length", "Length", _draw, (MODE, bottleneck.ADDED, bottleneck.CURVE), mode=MODE)
