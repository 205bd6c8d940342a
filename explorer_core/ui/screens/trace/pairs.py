"""What is traced: two inputs or a file of pairs, and the two tokens that are compared."""

from collections.abc import Mapping
from dataclasses import dataclass

from explorer_core.analysis import cases
from explorer_core.analysis.cases import Case
from explorer_core.decoding.inputs import as_read, read_source
from explorer_core.decoding.notices import about_source
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.tables.table import Table
from explorer_core.ui import markup, widgets
from explorer_core.ui.glue import components
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import contrast, controls, upload_control
from explorer_core.ui.widgets.upload import Purpose

_NAMED = {"wanted": "The other input's token", "instead": "Your input's token", "after": "After"}
_PURPOSE = Purpose(
    "pairs-upload",
    "Values from the first input's run are patched into the second's. Links hold no file.",
    "pairs",
    cases.MOST_PAIRS,
    ("First", "Second"),
    both_are_inputs=True,
)
Tokens = tuple[str, str] | None
prepare = results.shared(64)(cases.prepare)
_of_rows = results.shared(8, keyed=4)(cases.of_rows)


@dataclass(frozen=True)
class Pairs:
    cases: tuple[Case, ...]
    table: Table | None = None  # of a file, without the rows that could not be compared


def suggested(run: Run) -> str | None:
    return run.task.contrasting(run.model.tokenizer, run.trace.source)


def other(run: Run) -> str:
    """The other input. Typed without the task's prefix, it gets that of the first."""
    return run.task.instructed_like(run.trace.source, contrast.other(suggested(run)))


def _name_tokens(fields: Mapping[str, str] | None) -> None:
    for key in _NAMED:
        if text := (fields or {}).get(key, "").strip():
            widgets.remember(key, text)
        else:
            widgets.forget(key)


def _token_menu(named: Mapping[str, str]) -> Html:
    fields = (controls.field(label, key, named[key]) for key, label in _NAMED.items())
    form = controls.form("tokens", *fields, submit="Compare these")
    note = tag("small", "“After” is the start of the output, before the two tokens.")
    if not any(named.values()):
        return controls.menu("Name the two tokens", form, note, classes="choice")
    title = f"“{named['wanted'][:12]}” against “{named['instead'][:12]}”"
    reset = controls.button("Use the first difference", send="tokens")
    return Html(controls.menu(title, form, note, classes="choice") + reset)


def _from_file(model: Model, tokens: Tokens, after: str) -> Pairs | None:
    if not (read := upload_control.show(_PURPOSE, [model])):
        return None
    _, table = read
    if not table.rows:
        upload_control.account(table)
        return None
    with markup.progress("Finding where each pair's outputs differ.") as report:
        found, faults = _of_rows(model, tuple(table.rows), tokens, after, report)
    return Pairs(tuple(found), table.without(faults))


def choose(run: Run) -> Pairs | None:
    """Draws the controls. Raises InputError where the pair cannot be traced."""
    named = {key: view.focus().get(key, "") for key in _NAMED}
    by_file = widgets.remembered("pairs", (False, True), False)
    sources = {"0": "Two inputs", "1": "A file of pairs"}
    parts = (
        controls.one_of("What to trace", sources, str(int(by_file)), "source"),
        tag("span", classes="grows") if by_file else contrast.box(suggested(run)),
        _token_menu(named),
    )
    components.live(
        "trace-controls",
        tag("div", *parts, classes="line"),
        other=contrast.keep,
        tokens=_name_tokens,
        source=lambda which: widgets.remember("pairs", which),
    )
    if bool(named["wanted"]) != bool(named["instead"]):
        raise InputError("Name both tokens, or neither.")
    tokens = (named["wanted"], named["instead"]) if named["wanted"] else None
    if by_file:
        return _from_file(run.model, tokens, named["after"])
    if not (donor := other(run)):
        raise InputError("Type another input, which differs from yours in one word.")
    if added := donor.removesuffix(contrast.other(suggested(run))).strip():
        markup.notices([f"The other input is read after “{added}”, as yours is."], "hint")
    noted = about_source(run.model, as_read(run.model, donor), read_source(run.model, donor))
    markup.notices([f"The other input: {one}" for one in noted if one not in run.trace.notices])
    return Pairs((prepare(run.model, (donor, run.trace.source), tokens, named["after"]),))
