"""The texts that Length compares: the shared input, and lines that the visitor may rewrite."""

from contextlib import suppress
from dataclasses import dataclass

from explorer_core.analysis import growing
from explorer_core.decoding.inputs import read_source
from explorer_core.errors import InputError
from explorer_core.limits import MAX_CHARACTERS
from explorer_core.text.normalize import normalize
from explorer_core.ui.state.run import Run
from explorer_core.ui.widgets import controls, typed
from explorer_core.ui.widgets.row import Row

MOST_LINES = 40
BAR = "|"  # between a text and its twin


@dataclass(frozen=True)
class Texts:
    numbers: tuple[int, ...]  # of their lines in the box. The shared input is 0
    lines: tuple[str, ...]
    twins: tuple[str, ...] = ()


def _suggested_twin(run: Run, text: str) -> str:
    return run.task.contrasting(run.model.tokenizer, text) or text


def box(line: Row, run: Run, of_twins: bool) -> str:
    """Offer the box in a menu, and give what it holds."""
    lines, kind = run.task.lines, "lines with a task" if run.task.instruction else "lines"
    label = f"One text a line, up to {MOST_LINES}. Text 0 is the input above."
    if of_twins:
        lines = tuple(f"{text} {BAR} {_suggested_twin(run, text)}" for text in lines)
        kind, label = f"twin {kind}", f"{label} Put its twin after {BAR}, or one is suggested."
    field, value, keep = typed.lines(label, f"{kind} {run.model.task}", "\n".join(lines))
    line.add(controls.menu("Your own lines", field, classes="lines"), typed=keep)
    return value


def _checked(run: Run, number: int, text: str) -> str:
    try:
        read_source(run.model, text)
    except InputError as error:
        raise InputError(f"Line {number}: {error}") from None
    return text


def read(run: Run, text: str, of_twins: bool) -> Texts:
    """Read the box's ``text``. A line that the model cannot read raises InputError."""
    if len(text) > MOST_LINES * MAX_CHARACTERS:
        raise InputError(f"The limit is {MOST_LINES} lines of {MAX_CHARACTERS:,} characters.")
    rows = {
        number: [part.strip() for part in (line.split(BAR) if of_twins else [line])]
        for number, line in enumerate(text.splitlines(), 1)
        if normalize(line)
    }
    if len(rows) > MOST_LINES:
        raise InputError(f"There are {len(rows):,} lines. The limit is {MOST_LINES}.")
    if all(parts[0] != run.trace.source for parts in rows.values()):
        rows = {0: [run.trace.source]} | rows
    lines, twins = [], []
    for number, (first, *rest) in rows.items():
        if len(rest) > 1:
            raise InputError(f"Line {number} has more than one {BAR}. A text has one twin.")
        lines.append(_checked(run, number, first))
        if of_twins:
            twin = run.task.instructed_like(first, "".join(rest)) or _suggested_twin(run, first)
            twins.append(_checked(run, number, twin))
    return Texts(tuple(rows), tuple(lines), tuple(twins))


def room(run: Run, texts: Texts) -> int:
    """Count the sentences that the texts can gain, before the longest passes a model's limit."""
    for added in range(growing.most_added(len(texts.lines)), 0, -1):
        longer = growing.all_grown(texts.lines, added) + growing.all_grown(texts.twins, added)
        with suppress(InputError):
            for model in run.family:
                read_source(model, max(longer, key=len))
            return added
    return 0
