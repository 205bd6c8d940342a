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
from explorer_core.ui import markup
from explorer_core.ui.markup import Html, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.run import Run
from explorer_core.ui.state.site import Choice
from explorer_core.ui.widgets import contrast, controls, upload_control
from explorer_core.ui.widgets.row import row
from explorer_core.ui.widgets.upload import Purpose

OTHER = contrast.other_input()
BY_FILE = Choice("pairs", False, {False: "Two inputs", True: "A file of pairs"})
NAMED = {
    Choice("wanted", "", belongs_to=(OTHER, BY_FILE)): "The other input's token",
    Choice("instead", "", belongs_to=(OTHER, BY_FILE)): "Your input's token",
    Choice("after", "", belongs_to=(OTHER, BY_FILE)): "After",
}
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


def _other(run: Run) -> str:
    """The other input. Typed without the task's prefix, it gets that of the first."""
    return run.task.instructed_like(run.trace.source, view.typed(OTHER, suggested(run)))


def _name_tokens(fields: Mapping[str, str] | None) -> None:
    for choice in NAMED:
        view.choose(choice, (fields or {}).get(choice.name, "").strip() or None)


def _token_menu(named: Mapping[str, str]) -> Html:
    fields = (controls.field(label, one.name, named[one.name]) for one, label in NAMED.items())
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
    named = {choice.name: view.typed(choice) for choice in NAMED}
    with row("trace-controls") as line:
        if by_file := line.pick("What to trace", BY_FILE):
            line.caption("")
        else:
            contrast.box(line, OTHER, suggested(run))
        line.add(_token_menu(named), tokens=_name_tokens)
    if bool(named["wanted"]) != bool(named["instead"]):
        raise InputError("Name both tokens, or neither.")
    tokens = (named["wanted"], named["instead"]) if named["wanted"] else None
    if by_file:
        return _from_file(run.model, tokens, named["after"])
    if not (donor := _other(run)):
        raise InputError("Type another input, which differs from yours in one word.")
    if added := donor.removesuffix(view.typed(OTHER, suggested(run))).strip():
        markup.notices([f"The other input is read after “{added}”, as yours is."], "hint")
    noted = about_source(run.model, as_read(run.model, donor), read_source(run.model, donor))
    markup.notices([f"The other input: {one}" for one in noted if one not in run.trace.notices])
    return Pairs((prepare(run.model, (donor, run.trace.source), tokens, named["after"]),))
