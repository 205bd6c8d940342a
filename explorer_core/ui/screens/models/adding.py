"""The host's form for adding a hub id or a folder to the list, with no restart."""

from collections.abc import Mapping

from explorer_core.errors import InputError
from explorer_core.ui.state import hosting, library, view
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import row


def _may_add() -> bool:
    return hosting.is_host() and not hosting.is_public()


def _add(filled: Mapping[str, str]) -> None:
    if not _may_add():  # the server may have been opened to others since the form was drawn
        view.notify("Only this server's host can add a model.")
        return
    try:
        name = library.add(filled["name"])
    except InputError as error:
        view.notify(f"Nothing was added. {error}")
        return
    view.choose_model(name)
    view.notify(f"{name} is listed for every visitor, until the server stops.")


def show() -> None:
    if _may_add():
        hint = "a hub id, or a folder on this computer"
        field = controls.field("Add a model", "name", placeholder=hint, size=34, maxlength=1000)
        with row("add-model") as line:
            line.add(controls.form("add", field, submit="Add"), add=_add)
