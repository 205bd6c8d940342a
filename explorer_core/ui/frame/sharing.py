"""Taking a view away: as a link, as a page that plays offline, or as a trace."""

from collections.abc import Mapping

from explorer_core.errors import InputError
from explorer_core.figures.player import saving
from explorer_core.trace import size_in_bytes
from explorer_core.ui.glue import files
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import library, results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import controls, player

LARGEST_JSON = 40_000_000  # bytes of trace; as text it takes about three times that
_DOWNLOADS = {
    "html": ("Download the player", "One HTML file, which works offline"),
    "json": ("Download the trace", "JSON, which ex.load_trace opens in Python"),
}


def _copy_button(*note: str) -> Html:
    button = tag("button", "Copy link", *note, type="button", data_copy=True)
    result = tag("div", classes="copied", role="status", hidden=True, data_own=True)
    return Html(button + result)


def link_button() -> Html:
    """For a page with no frame."""
    return tag("div", _copy_button(), classes="lone-link")


def menu() -> Html:
    downloads = (
        controls.button(title, tag("small", note), send="download", value=kind, data_standing=True)
        for kind, (title, note) in _DOWNLOADS.items()
    )
    copy = _copy_button(tag("small", "To this page, input, model and edits"))
    return controls.menu("Share", copy, *downloads, classes="share")


def download(kind: str, standing: Mapping[str, object]) -> None:
    """Of the view as it is after every earlier action, whether or not that is drawn yet."""
    now = view.get()
    try:
        model = library.in_languages(library.model(now.model), now.languages)
        run = Run(model, [model], now, results.trace(model, now))
        name = f"{model.name.rpartition('/')[2]}.{kind}"
        content = _json(run) if kind == "json" else player.offline(run, standing).html()
        files.save(name, content.encode())
    except InputError as error:
        view.notify(f"Nothing was downloaded. {error}")


def _json(run: Run) -> str:
    if size_in_bytes(run.trace) > LARGEST_JSON:
        raise InputError(
            f"This trace is over {LARGEST_JSON // 10**6} MB: use ex.save_trace in Python."
        )
    return saving.as_json(run.trace)
