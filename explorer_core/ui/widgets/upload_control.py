"""The control that takes a file, and asks whatever is needed to read it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import streamlit as st

from explorer_core import tasks
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.tasks import task_prefix
from explorer_core.text.tables.table import Table
from explorer_core.text.words import shortened
from explorer_core.ui import markup
from explorer_core.ui.widgets.row import Row, row
from explorer_core.ui.widgets.upload import WHOLE_LINES, Purpose, Upload

NO_COLUMN = -2
ENCODINGS = {
    "": "Automatic",
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16, unmarked",
    "windows-1252": "Western (1252)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (1250)",
    "cp1257": "Baltic (1257)",
    "cp1251": "Cyrillic (1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1258": "Vietnamese (1258)",
    "cp874": "Thai (874)",
    "gb18030": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}


def show(purpose: Purpose, models: list[Model]) -> tuple[Upload, Table] | None:
    """The file and the rows that the models can read, or None while a question is open.

    Raises InputError for a file that cannot be read, after drawing the controls that may mend it.
    """
    if not (upload := st.session_state.get(purpose.key)):
        forms = f"CSV, TSV, .xlsx, JSON Lines or Parquet, of up to {purpose.most_rows:,} rows."
        keep = partial(_keep, purpose)
        st.file_uploader(f"{purpose.label} {forms}", key=f"{purpose.key}-picker", on_change=keep)
        return None
    _controls(upload, models[0])
    if _asks_for_columns(upload):
        return None
    table = upload.table(models)
    question = task_prefix.question(models[0], table, purpose.both_are_inputs)
    if question and upload.task_prefix is None:
        prefixes = {one.strip(): one.strip() for one in models[0].task_prefixes} | {"No task": ""}
        answers = {title: partial(upload.set_task_prefix, one) for title, one in prefixes.items()}
        _ask(f"{question} Choose one, or type it above.", answers)
        return None
    return upload, table


def account(table: Table) -> None:
    """How the file was read, and each row that was left out."""
    kind = "notice" if table.encoding_guessed else "hint"
    markup.notices(table.account("choose another encoding above"), f"{kind} account")
    markup.notices(table.problems, "notice list")


def _keep(purpose: Purpose) -> None:
    if file := st.session_state[f"{purpose.key}-picker"]:
        st.session_state[purpose.key] = Upload(file.name, file.getvalue(), purpose)


def _ask(question: str, answers: Mapping[str, Callable[[], None]]) -> None:
    markup.notices([question])
    with row("upload-question") as line:
        for title, answer in answers.items():
            line.button(title, answer)


def _asks_for_columns(upload: Upload) -> bool:
    layout = upload.layout()
    lacks_target = upload.purpose.needs_target and layout.chosen and not layout.targets
    if layout.source is not None and not lacks_target:
        return False
    if layout.doubt and not (layout.has_header or layout.chosen) and len(layout.filled) == 2:
        choose = partial(upload.choose, source=layout.filled[0], targets=layout.filled[1:])
        answers = {
            "It is a header": partial(choose, has_header=True),
            "It is a pair": partial(choose, has_header=False),
        }
        _ask(f"Is line {layout.top.line} of {upload.name} a header or a pair?", answers)
    else:
        cause = f": {layout.doubt}" if layout.doubt else ""
        markup.notices([f"Choose the columns of {upload.name} above{cause}."])
    st.html(markup.table(upload.preview()))
    return True


def _controls(upload: Upload, model: Model) -> None:
    key = upload.purpose.key
    with row(f"{key}-controls", "upload") as line:
        line.button(f"✕ Remove {shortened(upload.name, 16)}", lambda: st.session_state.pop(key, 0))
        is_text = True
        with suppress(InputError):  # the page shows it, and another encoding may mend it
            is_text = bool(upload.sheet().encoding)
            if upload.layout().top.cells:
                _column_controls(line, upload)
        if is_text:
            line.select("Encoding", ENCODINGS, upload.encoding, upload.set_encoding)
        if tasks.of(model).instruction:
            prefix = upload.task_prefix or ""
            line.text("Task before each input", prefix, upload.set_task_prefix, maxlength=200)


def _column_controls(line: Row, upload: Upload) -> None:
    sheet, layout, purpose = upload.sheet(), upload.layout(), upload.purpose
    columns = {column: layout.label(column, 8) for column in layout.filled}
    sources = {NO_COLUMN: "choose a column"} if layout.source is None else {}
    sources |= columns
    if sheet.separator and not purpose.needs_target:
        sources[WHOLE_LINES] = "whole lines"
    source, target = purpose.titles
    line.select(
        source,
        sources,
        NO_COLUMN if layout.source is None else layout.source,
        lambda column: upload.choose(source=None if column == NO_COLUMN else column),
    )
    if layout.source == WHOLE_LINES:
        return
    line.select(
        target,
        {NO_COLUMN: "none"} | columns,
        layout.targets[0] if layout.targets else NO_COLUMN,
        lambda column: upload.choose(targets=() if column == NO_COLUMN else (column,)),
    )
    if not sheet.has_keys:
        label = f"Line {layout.top.line} is a header"
        line.checkbox(label, layout.has_header, lambda on: upload.choose(has_header=on))
