"""A visitor's file, and their word on how to read it."""

from dataclasses import dataclass, field, replace
from itertools import islice

from explorer_core import tasks
from explorer_core.analysis import ranking
from explorer_core.errors import InputError
from explorer_core.limits import MAX_UPLOAD_BYTES, UPLOAD_LIMITS
from explorer_core.models.model import Model
from explorer_core.tasks import task_prefix
from explorer_core.text.normalize import as_written
from explorer_core.text.tables import files
from explorer_core.text.tables.columns import Layout, Want, find_layout
from explorer_core.text.tables.lines import Sheet
from explorer_core.text.tables.sheets import open_sheet
from explorer_core.text.tables.table import Table

WHOLE_LINES = -1  # in place of the source's column
PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Purpose:
    """What a page reads a file for."""

    key: str  # of the visitor's upload, and of its controls
    label: str
    want: Want
    most_rows: int
    titles: tuple[str, str]  # of the source's column and the target's
    both_are_inputs: bool = False

    @property
    def needs_target(self) -> bool:
        return self.want in files.NEED_TARGETS


@dataclass
class Upload:
    """Kept by the visitor, not the widget, so that it is still here after a look at the player."""

    name: str
    content: bytes
    purpose: Purpose
    encoding: str = ""
    task_prefix: str | None = None  # until the visitor gives one, or says that there is none
    results: dict[tuple[Model, int, float], list[ranking.Result]] = field(default_factory=dict)
    _sheet: Sheet | None = None
    _layout: Layout | None = None
    _table: tuple[list[Model], Table] | None = None

    def sheet(self) -> Sheet:
        if len(self.content) > MAX_UPLOAD_BYTES:
            raise InputError(f"{self.name} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB.")
        if not self._sheet:
            is_table = self.purpose.needs_target
            self._sheet = open_sheet(
                self.content, self.name, is_table, self.encoding, UPLOAD_LIMITS
            )
        return self._sheet

    def layout(self) -> Layout:
        self._layout = self._layout or find_layout(self.sheet(), self.purpose.want)
        return self._layout

    def preview(self) -> list[list[str]]:
        """The columns' numbers, then the start of the first few rows."""
        layout = self.layout()
        records = (r for r in self.sheet().records() if r.line >= layout.top.line and r.cells)
        rows = (dict(enumerate(record.cells)) for record in islice(records, PREVIEW_ROWS))
        return [
            [f"Column {column + 1}" for column in layout.filled],
            *([as_written(row.get(column, "")[:80]) for column in layout.filled] for row in rows),
        ]

    def table(self, models: list[Model]) -> Table:
        """The rows that all these models can read."""
        if not self._table or self._table[0] != models:
            sheet, layout = self.sheet(), self.layout()
            if layout.source == WHOLE_LINES and sheet.lines:
                sheet = sheet.as_plain_lines()
                layout = find_layout(sheet, "any")
            table = files.read_rows(
                sheet, layout, self.purpose.needs_target, self.purpose.most_rows
            )
            if self.task_prefix and tasks.of(models[0]).instruction:
                table = task_prefix.added(table, self.task_prefix, self.purpose.both_are_inputs)
            self._table, self.results = (models, ranking.usable_rows(table, models)), {}
        return self._table[1]

    def set_encoding(self, encoding: str) -> None:
        """The visitor's choice of columns stays, under the headings as they now read."""
        before = self._layout
        self.encoding, self._sheet, self._layout, self._table = encoding, None, None, None
        if before and before.chosen:
            try:
                self.choose(
                    source=before.source, targets=before.targets, has_header=before.has_header
                )
            except InputError:
                return  # the page meets the same fault, and shows it

    def set_task_prefix(self, prefix: str) -> None:
        self.task_prefix, self._table = prefix, None

    def choose(self, **changes: object) -> None:
        """Any of ``source``, ``targets`` and ``has_header``."""
        self._layout = replace(self.layout(), chosen=True, **changes)  # type: ignore[arg-type]
        self._table = None
