"""The opening words that tell T5 its task, for the rows of a file that lack them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explorer_core import tasks
from explorer_core.models.model import Model
from explorer_core.text.tables.table import Row, Table, quoted


def listed_in(config: Mapping[str, Any]) -> tuple[str, ...]:
    """The prefixes that a pretrained model's config names."""
    settings = config.get("task_specific_params")
    each = settings.values() if isinstance(settings, dict) else ()
    prefixes = (one.get("prefix") for one in each if isinstance(one, dict))
    return tuple(prefix for prefix in prefixes if isinstance(prefix, str) and prefix.strip())


def is_missing(model: Model, text: str) -> bool:
    """Whether this model expects a task's prefix, and the text seems to have none."""
    task = tasks.of(model)
    return bool(model.task_prefixes and task.instruction and task.notices(text))


def question(model: Model, table: Table, both: bool = False) -> str:
    """Why a prefix must be chosen, or nothing. With ``both``, the targets are inputs too."""
    for row in table.rows if model.task_prefixes else ():
        for text in (row.source, row.target) if both else (row.source,):
            if is_missing(model, text):
                return f"{model.name} needs a task before each input, and {quoted(text)} has none."
    return ""


def added(table: Table, prefix: str, both: bool = False) -> Table:
    """A copy with ``prefix`` and a space before each input that does not open with it already."""
    if not (prefix := prefix.strip()):
        return table

    def opened(text: str) -> str:
        return text if text.lstrip().startswith(prefix) else f"{prefix} {text}"

    def changed(row: Row) -> Row:
        target = opened(row.target) if both else row.target
        return replace(row, source=opened(row.source), target=target)

    notes = [*table.notes, f"Each input opens with {quoted(prefix)}."]
    return replace(table, rows=list(map(changed, table.rows)), notes=notes)
